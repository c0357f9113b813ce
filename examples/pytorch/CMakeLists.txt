# The library of the Python package weft_ops. This is a whole project, which pip builds.
cmake_minimum_required(VERSION 3.25)
project(weft_ops LANGUAGES CXX)

# In a project of your own, use find_package(weft) or FetchContent.
set(WEFT_INSTALL OFF)
add_subdirectory(../.. weft EXCLUDE_FROM_ALL)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
# Sets `result` to the value of a Python expression.
function(ask_torch result expression)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c "import torch, torch.utils.cpp_extension as e; print(${expression})"
    OUTPUT_VARIABLE value OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${value}" PARENT_SCOPE)
endfunction()
ask_torch(torch_headers "';'.join(e.include_paths())")
ask_torch(torch_folders "';'.join(e.library_paths())")
ask_torch(torch_has_cuda "torch.version.cuda is not None")

add_library(operators MODULE operators.cpp)
set_target_properties(operators PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_include_directories(operators SYSTEM PRIVATE ${torch_headers})
target_link_directories(operators PRIVATE ${torch_folders})
target_link_libraries(operators PRIVATE weft::weft c10 torch_cpu)
# A wheel may run on another machine, so the kernels are built for each kind of CPU.
weft_add_dispatched(operators SOURCES cpu_kernels.cpp
                    FUNCTIONS weft_ops::bias_gelu_on_cpu weft_ops::gradients_on_cpu)

include(CheckLanguage)
if(torch_has_cuda AND TARGET weft::cuda)
  check_language(CUDA)
endif()
if(CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING "The GPUs to build for")
  enable_language(CUDA)
  target_sources(operators PRIVATE cuda_operators.cu)
  target_link_libraries(operators PRIVATE weft::cuda c10_cuda)
endif()

install(TARGETS operators DESTINATION weft_ops)

# The tests in test/cuda, where there is an nvcc that knows C++20. They need no GPU.

file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cu)
if(NOT cuda_sources)
  return()
endif()

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
endif()
if(NOT CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA" OR CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(STATUS "weft: leaving out the CUDA tests, which need nvcc 12 or later")
  return()
endif()

add_executable(weft_test_cuda ${cuda_sources})
target_link_libraries(weft_test_cuda PRIVATE weft_test_main)
set_target_properties(weft_test_cuda PROPERTIES CUDA_ARCHITECTURES "80-real;90")
add_test(NAME cuda COMMAND weft_test_cuda)

add_library(weft_test_ptx OBJECT ${cuda_sources})
set_target_properties(weft_test_ptx PROPERTIES
  CUDA_ARCHITECTURES 80-virtual
  CUDA_PTX_COMPILATION ON)
add_test(NAME cuda_ptx
  COMMAND "${PYTHON_WITH_NUMPY}" "${PROJECT_SOURCE_DIR}/tools/check_ptx.py"
          "$<TARGET_OBJECTS:weft_test_ptx>"
  COMMAND_EXPAND_LISTS)

# CMake 3.25.1 cannot ask nvcc for C++20, hence the flag. Warnings are errors in every build,
# because a warning is all that nvcc gives for host code in a kernel, which it then leaves empty.
foreach(target IN ITEMS weft_test_cuda weft_test_ptx)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${target} PRIVATE weft::weft doctest::doctest)
  target_compile_options(${target} PRIVATE
    -std=c++20 --expt-relaxed-constexpr "SHELL:-Werror all-warnings")
endforeach()

# The tests that need other libraries. `./dev test interop` installs those in WEFT_INTEROP_PREFIX.

set_property(DIRECTORY PROPERTY LABELS interop)

find_package(doctest CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_library(WEFT_CBLAS NAMES cblas blas openblas REQUIRED)

add_library(weft_interop INTERFACE)
target_include_directories(weft_interop SYSTEM INTERFACE "${WEFT_INTEROP_PREFIX}/include")
target_link_libraries(weft_interop INTERFACE weft::weft Eigen3::Eigen "${WEFT_CBLAS}")
target_compile_definitions(weft_interop INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# These test no vector code, and the portable pack at -O0 compiles fastest.
target_compile_options(weft_interop INTERFACE -UWEFT_USE_VC -O0)

add_executable(weft_test_interop dlpack.cpp eigen.cpp mdspan.cpp)
target_link_libraries(weft_test_interop PRIVATE weft_test_main weft_interop)
add_test(NAME interop/host COMMAND weft_test_interop)

if(TARGET weft_test_cuda_emulated)
  set(emulator fibers.cpp memory.cpp runtime.cpp)
  list(TRANSFORM emulator PREPEND ../cuda/emulator/)
  add_executable(weft_test_interop_cuda cuda.cpp ${emulator})
  target_include_directories(weft_test_interop_cuda PRIVATE ..)
  target_link_libraries(weft_test_interop_cuda PRIVATE weft_test_main weft_interop weft::cuda)
  add_test(NAME interop/cuda_emulated COMMAND weft_test_interop_cuda)
  # For cuda::std::mdspan.
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE cccl)
  target_include_directories(weft_test_interop SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${cccl})
endif()

if(COMMAND weft_add_docs)
  weft_add_docs(interop LIBRARIES weft_interop)
endif()

# Misuse. Every case is parsed after the one precompiled header.
get_target_property(boost_include_dirs Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
get_target_property(eigen_include_dirs Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
set(folders ${weft_include_dirs} ${boost_include_dirs} ${eigen_include_dirs}
            "${WEFT_INTEROP_PREFIX}/include")
list(REMOVE_ITEM folders ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(TRANSFORM folders PREPEND -I)
set(compiler "${CMAKE_CXX_COMPILER}" -std=c++20 ${folders})
set(harness "${PYTHON_WITH_NUMPY}" "${PROJECT_SOURCE_DIR}/tools/compile_fail.py"
  --header "${CMAKE_CURRENT_BINARY_DIR}/compile_fail/precompiled.hpp")
add_test(NAME interop/compile_fail_header COMMAND ${harness} -- ${compiler})
add_test(NAME interop/compile_fail
  COMMAND ${harness} --cases "${CMAKE_CURRENT_SOURCE_DIR}/compile_fail.cpp" -- ${compiler})
set_tests_properties(interop/compile_fail_header PROPERTIES FIXTURES_SETUP interop_header)
set_tests_properties(interop/compile_fail PROPERTIES FIXTURES_REQUIRED interop_header)

# Python. The example is built as a user would build it, with Vc and optimised.
set(Python_EXECUTABLE "${WEFT_INTEROP_PREFIX}/bin/python")
add_subdirectory("${PROJECT_SOURCE_DIR}/examples/python" example)
target_compile_options(nanobind-static PRIVATE -w -O0)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
nanobind_add_module(exchange NOMINSIZE NB_SUPPRESS_WARNINGS exchange.cpp)
target_link_libraries(exchange PRIVATE weft_interop weft::archives)

# PyTorch's C++ library.
file(GLOB torch_folder "${WEFT_INTEROP_PREFIX}/lib/python3.??/site-packages/torch")
add_library(weft_interop_torch INTERFACE)
target_include_directories(weft_interop_torch SYSTEM INTERFACE "${torch_folder}/include")
target_link_directories(weft_interop_torch INTERFACE "${WEFT_INTEROP_PREFIX}/lib")
target_link_libraries(weft_interop_torch INTERFACE weft_interop c10 torch_cpu)
add_executable(weft_test_torch torch.cpp)
target_link_libraries(weft_test_torch PRIVATE weft_test_main weft_interop_torch)
add_test(NAME interop/torch COMMAND weft_test_torch)
if(COMMAND weft_add_docs)
  weft_add_docs(torch LIBRARIES weft_interop_torch)
endif()

# This PyTorch has no CUDA, so the operator's file for the GPU is only compiled.
if(weft_has_nvcc)
  add_library(weft_test_torch_cuda OBJECT "${PROJECT_SOURCE_DIR}/examples/pytorch/cuda_operators.cu")
  target_link_libraries(weft_test_torch_cuda PRIVATE weft::cuda)
  target_include_directories(weft_test_torch_cuda SYSTEM PRIVATE
    "${WEFT_INTEROP_PREFIX}/include" "${torch_folder}/include")
  target_compile_definitions(weft_test_torch_cuda PRIVATE C10_CUDA_NO_CMAKE_CONFIGURE_FILE)
  set_target_properties(weft_test_torch_cuda PROPERTIES CUDA_ARCHITECTURES 80-virtual)
endif()

# The operator is installed as a user would install it.
set(installed "${CMAKE_CURRENT_BINARY_DIR}/installed")
add_test(NAME interop/pip_install
  COMMAND "${Python_EXECUTABLE}" -m pip install --no-build-isolation --no-deps --upgrade
          --target "${installed}" "${PROJECT_SOURCE_DIR}/examples/pytorch")
set_tests_properties(interop/pip_install PROPERTIES FIXTURES_SETUP torch_operator)

add_test(NAME interop/python
  COMMAND "${Python_EXECUTABLE}" -B -m unittest discover --pattern "*_test.py"
          --start-directory "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(interop/python PROPERTIES FIXTURES_REQUIRED torch_operator
  ENVIRONMENT "PYTHONPATH=${installed}:$<TARGET_FILE_DIR:fused>:$<TARGET_FILE_DIR:exchange>")

# Random trees, whose gradients are held against PyTorch's.
set(WEFT_GRADIENT_TREES "--first;0;--trees;24" CACHE STRING "The seeds of the gradients' trees")
set(trees "${Python_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/gradient_trees.py"
          ${WEFT_GRADIENT_TREES})
add_custom_command(OUTPUT trees.cpp COMMAND ${trees} write trees.cpp DEPENDS gradient_trees.py)
add_executable(weft_gradient_trees gradient_trees.cpp "${CMAKE_CURRENT_BINARY_DIR}/trees.cpp")
target_include_directories(weft_gradient_trees PRIVATE .)
target_compile_definitions(weft_gradient_trees PRIVATE WEFT_NEST=1)
target_link_libraries(weft_gradient_trees PRIVATE weft_interop)
add_test(NAME interop/gradients COMMAND ${trees} check $<TARGET_FILE:weft_gradient_trees>)

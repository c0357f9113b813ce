# The target weft::cuda, where there is a CUDA Toolkit. Its own files hold no kernel, so the host
# compiler builds them, and a user's .cu files choose the architectures.

option(WEFT_USE_CUDA "Define weft::cuda, where the CUDA Toolkit is installed" ON)
if(NOT WEFT_USE_CUDA)
  return()
endif()

# nvcc 12.4 and earlier cannot parse the headers. tools/check_toolkits.sh tries this one.
find_package(CUDAToolkit 12.6 QUIET)
if(NOT CUDAToolkit_FOUND)
  message(STATUS "weft: leaving out weft::cuda, which needs the CUDA Toolkit 12.6 or later")
  return()
endif()
message(STATUS "weft: weft::cuda uses the CUDA Toolkit ${CUDAToolkit_VERSION}")

file(GLOB_RECURSE weft_cuda_sources CONFIGURE_DEPENDS engine/cuda/*.cpp)
# Static, so that it launches kernels through the very runtime that its user's files register them
# with. CMake links that runtime into whatever has a .cu file.
add_library(weft_cuda STATIC ${weft_cuda_sources})
add_library(weft::cuda ALIAS weft_cuda)
set_target_properties(weft_cuda PROPERTIES EXPORT_NAME cuda POSITION_INDEPENDENT_CODE ON)
# That runtime is private to each shared library, so this code must be too. They share only the
# registry of allocations, which a program exports for the sake of its plugins.
set_target_properties(weft_cuda PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
set(weft_cuda_export --export-dynamic-symbol=weft_cuda_registry_2)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(weft_cuda INTERFACE "$<HOST_LINK:LINKER:${weft_cuda_export}>")
endif()
if(NOT PROJECT_IS_TOP_LEVEL)
  # It is built only for a project that links it.
  set_target_properties(weft_cuda PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# Only weft::weft's users hold vector loops, so these files too are spared the cost of parsing Vc.
target_compile_options(weft_cuda PRIVATE -UWEFT_USE_VC)
target_include_directories(weft_cuda SYSTEM PUBLIC "$<BUILD_INTERFACE:${CUDAToolkit_INCLUDE_DIRS}>")
target_link_libraries(weft_cuda PUBLIC weft)
# cuBLAS is not linked. The first large product loads it, from here if the loader does not find it.
target_compile_definitions(weft_cuda PRIVATE "WEFT_CUDA_LIBRARY_DIR=\"${CUDAToolkit_LIBRARY_DIR}\"")
target_link_libraries(weft_cuda PRIVATE ${CMAKE_DL_LIBS})
# Where a kernel calls host code, nvcc would only warn, and leave the kernel empty.
set(weft_nvcc_flags --expt-relaxed-constexpr --extended-lambda --diag-error=20011,20014
                    -DWEFT_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR})
# CMake 3.25.1 cannot ask nvcc for C++20, hence that flag.
target_compile_options(weft_cuda INTERFACE
  "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;${weft_nvcc_flags}>")

# A user's project: it takes weft from an installation, or from WEFT_SOURCE as a subfolder.
cmake_minimum_required(VERSION 3.25)
project(weft_user LANGUAGES CXX)

include(CTest)

set(flags_before "${CMAKE_CXX_FLAGS};${CMAKE_BUILD_TYPE};${CMAKE_CXX_COMPILER_LAUNCHER}")
if(WEFT_SOURCE)
  add_subdirectory("${WEFT_SOURCE}" weft)
  get_directory_property(targets DIRECTORY "${WEFT_SOURCE}" BUILDSYSTEM_TARGETS)
  get_directory_property(folders DIRECTORY "${WEFT_SOURCE}" SUBDIRECTORIES)
  list(REMOVE_ITEM targets weft_cuda)
  if(folders OR NOT targets STREQUAL "weft")
    message(FATAL_ERROR "As a subfolder, weft builds more than its library: ${targets} ${folders}")
  endif()
else()
  find_package(weft 0.2 QUIET)
  if(weft_FOUND)
    message(FATAL_ERROR "weft ${weft_VERSION} was taken for version 0.2")
  endif()
  find_package(weft 0.1 REQUIRED)
endif()
if(NOT flags_before STREQUAL "${CMAKE_CXX_FLAGS};${CMAKE_BUILD_TYPE};${CMAKE_CXX_COMPILER_LAUNCHER}")
  message(FATAL_ERROR "weft changed its user's build settings")
endif()

# A shared library, since that needs weft's code to be position-independent.
add_library(scale SHARED scale.cpp)
target_link_libraries(scale PRIVATE weft::weft)

add_executable(user main.cpp)
target_link_libraries(user PRIVATE scale)

# A .cu file and a .cpp file, whose packs differ, in one program.
if(TARGET weft::cuda AND NOT WEFT_SOURCE)
  set(CMAKE_CUDA_ARCHITECTURES 80)
  enable_language(CUDA)
  add_executable(gpu_user gpu.cu scale.cpp)
  target_link_libraries(gpu_user PRIVATE weft::cuda)
endif()

# The GPU's test cases, which are the .cpp files here. They are built twice: by the host compiler
# for the emulator, and by nvcc for a GPU.

file(GLOB cases CONFIGURE_DEPENDS *.cpp)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT WEFT_GPU_CHECK)
  file(GLOB emulator_sources CONFIGURE_DEPENDS emulator/*.cpp)
  add_executable(weft_test_cuda_emulated ${cases} ${emulator_sources})
  target_link_libraries(weft_test_cuda_emulated PRIVATE weft_test_main weft::cuda)
  target_compile_definitions(weft_test_cuda_emulated PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
  # As in a .cu file, the CPU's side has the portable pack.
  target_compile_options(weft_test_cuda_emulated PRIVATE -UWEFT_USE_VC)
  target_precompile_headers(weft_test_cuda_emulated PRIVATE support.hpp)
  add_test(NAME cuda_emulated COMMAND weft_test_cuda_emulated)
endif()

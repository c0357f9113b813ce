# Settings for a build of weft itself. None of them reaches a project that adds weft as a subfolder.

option(BUILD_TESTING "Build weft's tests, and the demo that they run" ON)
option(WEFT_BUILD_EXAMPLES "Build weft's examples" OFF)
option(WEFT_BUILD_BENCHMARKS "Build weft's benchmarks" OFF)
option(WEFT_BUILD_GPU_CHECK "Build the GPU's tests and benchmark even without the tests" OFF)
option(WEFT_TEST_PACK_ONLY "Build only the tests that depend most on the instruction set" OFF)
option(WEFT_TEST_QUICKLY "Leave most suites unoptimised, and the slowest tests out" OFF)
option(WEFT_TEST_DOCS "Build and run the manual's code with the tests" OFF)
option(WEFT_BUILD_FUZZER "Build the fuzzers of files, which need clang" OFF)
option(WEFT_STOP_AT_AVX2 "Leave AVX-512 out of -march=native, so that Vc is what is tested" OFF)

get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(NOT multi_config AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wconversion>")
# doctest's CHECK_THROWS drops the value of its expression, which weft's types would warn of.
add_compile_definitions(DOCTEST_CONFIG_VOID_CAST_EXPRESSIONS)
# At -O3, g++ 12 sees overlapping copies in a harmless `"(" + std::string(...)`.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>")
endif()
# A sanitizer's checks keep loops scalar, and clang would warn of each one that is marked `omp simd`.
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-pass-failed>")
endif()
if(WEFT_STOP_AT_AVX2 AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-mno-avx512f>")
endif()

# ccache passes over files that use a precompiled header unless it gets these settings and flags.
find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_SLOPPINESS=pch_defines,time_macros "${CCACHE_PROGRAM}")
  add_compile_options(
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fpch-preprocess>"
    "$<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

# weft_bench: the harness, and one folder for each group of workloads.

find_package(benchmark REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
include("${PROJECT_SOURCE_DIR}/cmake/openmp.cmake")
find_package(xsimd REQUIRED)
find_package(xtensor REQUIRED)

# The heap meter is also a library, which the Python peers preload. It leaves the choice of
# libstdc++ to them.
add_library(weft_bench_heap OBJECT harness/heap.cpp)
target_include_directories(weft_bench_heap PRIVATE .)
target_compile_features(weft_bench_heap PRIVATE cxx_std_20)
target_compile_options(weft_bench_heap PRIVATE -fPIC -fno-exceptions)
add_library(weft_heap_meter MODULE $<TARGET_OBJECTS:weft_bench_heap>)
target_link_options(weft_heap_meter PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--as-needed>)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/(harness/heap|dispatch/levels)\\.cpp$")
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(FILTER sources EXCLUDE REGEX "/(contended|gradients)/[^/]*$")
endif()
if(NOT weft_has_blas)
  list(FILTER sources EXCLUDE REGEX "/arrays/blas\\.cpp$")
endif()
# PyPI's MKL has only the names with a version.
find_library(WEFT_BENCH_MKL NAMES mkl_rt libmkl_rt.so.3 libmkl_rt.so.2)
find_path(WEFT_BENCH_MKL_HEADERS mkl_vsl.h PATH_SUFFIXES mkl)
if(NOT (WEFT_BENCH_MKL AND WEFT_BENCH_MKL_HEADERS))
  list(FILTER sources EXCLUDE REGEX "/sampling/mkl\\.cpp$")
endif()
add_executable(weft_bench ${sources})
weft_add_dispatched(weft_bench SOURCES dispatch/levels.cpp)
if(weft_has_blas)
  target_link_libraries(weft_bench PRIVATE "${WEFT_BLAS_LIBRARY}")
endif()
# After OpenBLAS, whose `cblas_sgemm` the product is held against.
if(WEFT_BENCH_MKL AND WEFT_BENCH_MKL_HEADERS)
  target_link_libraries(weft_bench PRIVATE "${WEFT_BENCH_MKL}")
  set_property(SOURCE sampling/mkl.cpp PROPERTY COMPILE_OPTIONS
    -idirafter "${WEFT_BENCH_MKL_HEADERS}")
endif()
target_include_directories(weft_bench PRIVATE .)
target_link_libraries(weft_bench PRIVATE
  weft_bench_heap weft::weft benchmark::benchmark Eigen3::Eigen xtensor xsimd OpenMP::OpenMP_CXX)
target_compile_definitions(weft_bench PRIVATE XTENSOR_USE_XSIMD)
add_dependencies(weft_bench weft_heap_meter)
# g++ 12 warns of its own AVX-512 intrinsics wherever Eigen uses them.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  target_compile_options(weft_bench PRIVATE -Wno-maybe-uninitialized -Wno-uninitialized)
endif()

# Only for those files: linking with it would flush everyone's subnormals. They call none of the
# harness's checks for NaN, of which clang would warn.
set_property(SOURCE everyday/loops.cpp tokens/loops.cpp PROPERTY COMPILE_OPTIONS
  -ffast-math $<$<CXX_COMPILER_ID:Clang>:-Wno-nan-infinity-disabled>)
set_property(SOURCE harness/main.cpp PROPERTY COMPILE_DEFINITIONS
  WEFT_BENCH_EIGEN="${Eigen3_VERSION}"
  WEFT_BENCH_WORKER="${CMAKE_CURRENT_SOURCE_DIR}/python/worker.py"
  WEFT_BENCH_HEAP_METER="$<TARGET_FILE:weft_heap_meter>"
  WEFT_BENCH_CACHE="${CMAKE_CURRENT_BINARY_DIR}/torch_cache")

if(benchmark_VERSION VERSION_GREATER_EQUAL 1.8)
  set_property(SOURCE harness/options.cpp PROPERTY COMPILE_DEFINITIONS WEFT_MIN_TIME_HAS_UNIT)
endif()

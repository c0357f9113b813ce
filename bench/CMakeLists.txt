# weft_bench: the harness, and one folder for each group of workloads.

find_package(benchmark REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(xsimd REQUIRED)
find_package(xtensor REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_executable(weft_bench ${sources})
target_include_directories(weft_bench PRIVATE .)
target_link_libraries(weft_bench PRIVATE
  weft::weft benchmark::benchmark Eigen3::Eigen xtensor xsimd OpenMP::OpenMP_CXX)
target_compile_definitions(weft_bench PRIVATE XTENSOR_USE_XSIMD)

if(benchmark_VERSION VERSION_GREATER_EQUAL 1.8)
  set_property(SOURCE harness/options.cpp PROPERTY COMPILE_DEFINITIONS WEFT_MIN_TIME_HAS_UNIT)
endif()

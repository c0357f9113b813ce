# Tests are found by their place in this folder, so adding one needs no change here.

find_package(doctest CONFIG)
if(NOT doctest_FOUND)
  message(FATAL_ERROR "The tests need doctest. Run ./dev test, which installs what they need, or "
                      "pass -DBUILD_TESTING=OFF to build the library alone.")
endif()

include("${PROJECT_SOURCE_DIR}/cmake/openmp.cmake")

function(weft_has_numpy result python)
  execute_process(COMMAND "${python}" -c "import ml_dtypes, numpy, safetensors, scipy" RESULT_VARIABLE status
                  OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
# ./dev fills that virtual environment. Without it, any Python that has the packages will do.
find_program(PYTHON_WITH_NUMPY python3 HINTS "${PROJECT_SOURCE_DIR}/build/venv-test/bin"
             VALIDATOR weft_has_numpy REQUIRED)

add_library(weft_test_main OBJECT main.cpp)
target_compile_features(weft_test_main PRIVATE cxx_std_20)
target_link_libraries(weft_test_main PUBLIC doctest::doctest)

# What every suite is built with. OpenMP is here for the tests that open a region of their own.
add_library(weft_test_settings INTERFACE)
target_include_directories(weft_test_settings INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(weft_test_settings INTERFACE
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  WEFT_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
  WEFT_TEST_PYTHON="${PYTHON_WITH_NUMPY}")
target_link_libraries(weft_test_settings INTERFACE
  weft::weft doctest::doctest OpenMP::OpenMP_CXX Threads::Threads)

# The support code that is not a template.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(weft_test_support STATIC ${support_sources})
target_link_libraries(weft_test_support PUBLIC weft_test_settings)

# The precompiled header, which has the level of optimisation that most suites have.
set(quick_flags "$<$<BOOL:${WEFT_TEST_QUICKLY}>:-O0>")
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(weft_test_header OBJECT "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
target_link_libraries(weft_test_header PRIVATE weft_test_settings)
target_compile_options(weft_test_header PRIVATE ${quick_flags})
target_precompile_headers(weft_test_header PRIVATE <weft/weft.hpp> <doctest/doctest.h>)

function(weft_use_test_header target)
  target_compile_options(${target} PRIVATE ${quick_flags})
  target_precompile_headers(${target} REUSE_FROM weft_test_header)
endfunction()

# These gain more from being optimised than it costs to do so.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  set(optimised_suites sampling)
  target_compile_options(weft PRIVATE -O1)
  target_compile_options(weft_test_support PRIVATE -O1)
elseif(WEFT_TEST_QUICKLY)
  set(optimised_suites sampling)
endif()

# Builds the sources that follow `name` into weft_test_<name>, which is run as the test `name`.
function(weft_add_suite name)
  add_executable(weft_test_${name} ${ARGN})
  target_link_libraries(weft_test_${name} PRIVATE weft_test_main weft_test_support)
  if(name IN_LIST optimised_suites)
    # Many draws go to the planner, so compiling nests would be a waste.
    target_compile_options(weft_test_${name} PRIVATE -O1 -DWEFT_NEST=0)
  elseif(name STREQUAL "nest")
    # Without optimisation no other suite has nests.
    target_compile_options(weft_test_${name} PRIVATE ${quick_flags} -DWEFT_NEST=1)
  elseif(name STREQUAL "gradients" AND NOT WEFT_TEST_QUICKLY
         AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    # Optimised, or as one file, these would take very long.
    target_compile_options(weft_test_${name} PRIVATE -O0 -DWEFT_NEST=1)
    set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  else()
    weft_use_test_header(weft_test_${name})
  endif()
  add_test(NAME ${name} COMMAND weft_test_${name})
  set_property(GLOBAL APPEND PROPERTY weft_suites weft_test_${name})
endfunction()

# One suite for each folder, and one for each file that lies directly here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
set(built_apart assembly catalogue compile_fail cuda fit flags fuzz instructions interop mixed models
                mpi package processes properties support)
list(JOIN built_apart "|" built_apart)
list(FILTER sources EXCLUDE REGEX "^(main\\.cpp$|(${built_apart})/)")
if(WEFT_TEST_PACK_ONLY)
  # The others are mostly of the planner and the interface, which are the same on every target.
  set(pack_tests targets math/ operations/ halves/conversions quantized/codes sampling/values
                 distributions/truncation reductions/edges reductions/range nest/
                 layouts/streaming)
  list(JOIN pack_tests "|" pack_tests)
  list(FILTER sources INCLUDE REGEX "^(${pack_tests})")
endif()
if(WEFT_TEST_QUICKLY OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  # Billions of elements would take too long.
  list(FILTER sources EXCLUDE REGEX "^huge/")
endif()
if(WEFT_TEST_QUICKLY)
  # Sweeps over many sizes and scales, of what `reductions` tries at a few.
  list(FILTER sources EXCLUDE REGEX "^(accuracy/|nest/(pair|row)_sums)")
  # Each of these takes about a minute to compile.
  list(FILTER sources EXCLUDE REGEX "^gradients/(distributions|gamma_family|passes|rearranging)")
endif()
if(NOT TARGET weft_archives)
  list(FILTER sources EXCLUDE REGEX "^archives/")
endif()
list(TRANSFORM sources REPLACE "(/.*|\\.cpp)$" "" OUTPUT_VARIABLE suites)
list(REMOVE_DUPLICATES suites)
foreach(suite IN LISTS suites)
  set(suite_sources ${sources})
  list(FILTER suite_sources INCLUDE REGEX "^${suite}(/|\\.cpp$)")
  weft_add_suite(${suite} ${suite_sources})
endforeach()

if("accuracy" IN_LIST suites)
  include("${PROJECT_SOURCE_DIR}/cmake/test_mpfr.cmake")
  target_link_libraries(weft_test_accuracy PRIVATE weft_mpfr)
endif()
if("archives" IN_LIST suites)
  target_link_libraries(weft_test_archives PRIVATE weft::archives)
endif()
# The library has its copy loops for each level, and picks at run time.
if("layouts" IN_LIST suites AND NOT WEFT_TEST_QUICKLY)
  foreach(level IN ITEMS SSE2 AVX2)
    add_test(NAME layouts/${level} COMMAND weft_test_layouts)
    set_tests_properties(layouts/${level} PROPERTIES ENVIRONMENT WEFT_MAX_CPU_LEVEL=${level})
  endforeach()
endif()
# With no timings yet, ctest would start a long test late, and leave the other cores idle.
if("reductions" IN_LIST suites)
  set_tests_properties(reductions PROPERTIES COST 2)
endif()
if("matmul" IN_LIST suites AND weft_has_blas)
  target_compile_definitions(weft_test_matmul PRIVATE "WEFT_TEST_BLAS=\"${WEFT_BLAS_LIBRARY}\"")
  target_link_libraries(weft_test_matmul PRIVATE ${CMAKE_DL_LIBS})
endif()
if("huge" IN_LIST suites)
  set_tests_properties(huge PROPERTIES LABELS huge)
endif()
if("faults" IN_LIST suites)
  include("${PROJECT_SOURCE_DIR}/cmake/test_catalogue.cmake")
  include("${PROJECT_SOURCE_DIR}/cmake/test_locks.cmake")
endif()

add_subdirectory(models)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT WEFT_TEST_PACK_ONLY)
  add_subdirectory(properties)
  # Sanitizers survive neither a limit on the address space nor the unloading of a library.
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize" AND NOT BUILD_SHARED_LIBS)
    add_subdirectory(processes)
  endif()
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" AND NOT WEFT_TEST_PACK_ONLY
   AND NOT WEFT_TEST_QUICKLY AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_subdirectory(mixed)
endif()
if(NOT WEFT_TEST_PACK_ONLY AND NOT WEFT_TEST_QUICKLY AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_subdirectory(fit)
endif()
if(TARGET weft_mpi AND NOT WEFT_TEST_PACK_ONLY)
  add_subdirectory(mpi)
endif()

add_test(NAME includes COMMAND "${PYTHON_WITH_NUMPY}" "${PROJECT_SOURCE_DIR}/tools/check_includes.py"
                               "${PROJECT_SOURCE_DIR}")

set(WEFT_TEST_PARTS "compile_fail;flags;headers;instructions;ulp" CACHE STRING
    "The tests besides the suites: any of assembly, compile_fail, flags, headers, instructions and ulp")
foreach(part IN LISTS WEFT_TEST_PARTS)
  include("${PROJECT_SOURCE_DIR}/cmake/test_${part}.cmake")
endforeach()

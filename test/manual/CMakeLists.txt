# The manual's code, links and reference, and the tests of the tool that checks them.

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(weft_docs_header OBJECT "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
target_link_libraries(weft_docs_header PRIVATE weft_docs_settings)
target_precompile_headers(weft_docs_header PRIVATE <iostream> <vector> <weft/weft.hpp>)
weft_add_docs(weft PRECOMPILED weft_docs_header)

find_package(doctest CONFIG REQUIRED)
add_library(weft_docs_test_headers INTERFACE)
target_include_directories(weft_docs_test_headers INTERFACE "${PROJECT_SOURCE_DIR}/test")
target_link_libraries(weft_docs_test_headers INTERFACE doctest::doctest)
weft_add_docs(tests PRECOMPILED weft_docs_header LIBRARIES weft_docs_test_headers)

if(TARGET weft_archives)
  weft_add_docs(archives PRECOMPILED weft_docs_header LIBRARIES weft::archives)
endif()

if(weft_has_nvcc AND NOT WEFT_TEST_QUICKLY)
  weft_add_docs(cuda LIBRARIES weft::cuda)
else()
  message(STATUS "weft: leaving out the manual's CUDA code, which needs nvcc and the preset full")
endif()

if(TARGET weft_mpi)
  weft_add_docs(mpi LIBRARIES weft::mpi
    LAUNCHER env ${weft_mpi_environment} "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} 2)
else()
  message(STATUS "weft: leaving out the manual's MPI code, which needs weft::mpi")
endif()

add_test(NAME docs/text COMMAND ${weft_check_docs} text)
add_test(NAME docs/tool
         COMMAND "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/tool_test.py")
set_tests_properties(docs/tool PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")

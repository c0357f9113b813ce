# Tests that need a process of their own: one that loads weft as a plugin, one that has no OpenMP
# runtime, and ./dev on a mock machine.

add_library(weft_test_statements OBJECT statements.cpp)
set_target_properties(weft_test_statements PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(weft_test_statements PRIVATE ..)
target_compile_options(weft_test_statements PRIVATE -UWEFT_USE_VC -O0)
target_link_libraries(weft_test_statements PUBLIC weft::weft)

# A library that exports the statics of inline functions is never unloaded.
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: weft_test_*; local: *; };\n")
add_library(weft_test_plugin MODULE)
target_link_libraries(weft_test_plugin PRIVATE weft_test_statements)
target_link_options(weft_test_plugin PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map")

add_executable(weft_test_processes host.cpp)
target_include_directories(weft_test_processes PRIVATE ..)
target_compile_features(weft_test_processes PRIVATE cxx_std_20)
target_compile_definitions(weft_test_processes PRIVATE
  WEFT_TEST_PLUGIN="$<TARGET_FILE:weft_test_plugin>"
  WEFT_TEST_PRINTER="$<TARGET_FILE:weft_test_print_threads>")
target_link_libraries(weft_test_processes PRIVATE
  weft_test_main OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})
add_test(NAME processes COMMAND weft_test_processes)

add_executable(weft_test_print_threads print_threads.cpp)
target_link_libraries(weft_test_print_threads PRIVATE weft_test_statements)
add_dependencies(weft_test_processes weft_test_plugin weft_test_print_threads)

add_test(NAME setup COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_setup.sh" "${PROJECT_SOURCE_DIR}")

if(weft_has_blas)
  add_executable(weft_test_blas_process products.cpp)
  target_compile_options(weft_test_blas_process PRIVATE -UWEFT_USE_VC -O0)
  target_link_libraries(weft_test_blas_process PRIVATE weft::weft ${CMAKE_DL_LIBS})
  add_test(NAME blas_process COMMAND weft_test_blas_process "${WEFT_BLAS_LIBRARY}")
  add_test(NAME blas_limited COMMAND weft_test_blas_process "${WEFT_BLAS_LIBRARY}" limited)
  add_test(NAME blas_choice COMMAND weft_test_blas_process "${WEFT_BLAS_LIBRARY}" choice)
endif()

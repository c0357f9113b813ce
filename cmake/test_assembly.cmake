# The test `assembly`, which reads the vector loops that the compiler makes of some statements.

add_library(weft_test_assembly OBJECT assembly/kernels.cpp)
target_link_libraries(weft_test_assembly PRIVATE weft::weft)
# The object file then holds assembly text. The planner's kernels have each operation in a function
# of its own; the test `instructions` watches over nests.
target_compile_options(weft_test_assembly PRIVATE -O2 -S -DWEFT_NEST=0)
set_target_properties(weft_test_assembly PROPERTIES CXX_COMPILER_LAUNCHER "")
add_test(NAME assembly
  COMMAND "${PYTHON_WITH_NUMPY}" "${PROJECT_SOURCE_DIR}/tools/check_assembly.py"
          $<TARGET_OBJECTS:weft_test_assembly> "${CMAKE_CURRENT_SOURCE_DIR}/assembly/kernels.cpp")
set_tests_properties(assembly PROPERTIES LABELS assembly)

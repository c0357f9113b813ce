# Many draws of the samplers that retry, against SciPy's distributions.

add_executable(weft_test_fit draws.cpp)
target_link_libraries(weft_test_fit PRIVATE weft::weft)
target_compile_definitions(weft_test_fit PRIVATE WEFT_NEST=0)
add_test(NAME fit
  COMMAND "${PYTHON_WITH_NUMPY}" "${CMAKE_CURRENT_SOURCE_DIR}/check_fit.py"
          "$<TARGET_FILE:weft_test_fit>")

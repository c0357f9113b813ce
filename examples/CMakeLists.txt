# Each .cpp file here is one program, weft_<name>.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(weft_${name} "${source}")
  target_link_libraries(weft_${name} PRIVATE weft::weft)
endforeach()

if(BUILD_TESTING)
  add_test(NAME demo
    COMMAND "${PYTHON_WITH_NUMPY}" "${PROJECT_SOURCE_DIR}/test/demo/check.py"
            $<TARGET_FILE:weft_demo>)
endif()

# Each source file here is one program, weft_<name>. Every build with tests has the demo; the others
# need WEFT_BUILD_EXAMPLES.

add_executable(weft_demo demo.cpp)
target_link_libraries(weft_demo PRIVATE weft::weft)
if(BUILD_TESTING)
  add_test(NAME demo
    COMMAND "${PYTHON_WITH_NUMPY}" "${PROJECT_SOURCE_DIR}/test/demo/check.py"
            $<TARGET_FILE:weft_demo>)
endif()

if(NOT WEFT_BUILD_EXAMPLES)
  return()
endif()
if(NOT DEFINED weft_has_nvcc)
  include("${PROJECT_SOURCE_DIR}/cmake/gpu_programs.cmake")
endif()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp *.cu)
list(REMOVE_ITEM sources demo.cpp gpt2.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  if(source MATCHES "\\.cpp$")
    add_executable(weft_${name} "${source}")
    target_link_libraries(weft_${name} PRIVATE weft::weft)
  elseif(weft_has_nvcc)
    weft_add_gpu_program(weft_${name} "${source}")
    target_compile_options(weft_${name} PRIVATE -O1)
  else()
    continue()
  endif()
  if(BUILD_TESTING)
    add_test(NAME example/${name}
      COMMAND "${PYTHON_WITH_NUMPY}" "${PROJECT_SOURCE_DIR}/test/examples/check_output.py" ${name}
              $<TARGET_FILE:weft_${name}>)
  endif()
endforeach()

# `./dev check models` runs it, since it needs a model.
if(TARGET weft_archives)
  add_executable(weft_gpt2 gpt2.cpp)
  target_link_libraries(weft_gpt2 PRIVATE weft::archives)
endif()

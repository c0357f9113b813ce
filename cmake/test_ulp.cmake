# weft_ulp, which measures each function's error against MPFR and fails past its stated bound.

find_path(MPFR_INCLUDE_DIR mpfr.h REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)

file(GLOB ulp_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tools/ulp/*.cpp")
if(ulp_sources)
  add_executable(weft_ulp ${ulp_sources})
  set_target_properties(weft_ulp PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  target_include_directories(weft_ulp SYSTEM PRIVATE "${MPFR_INCLUDE_DIR}")
  target_link_libraries(weft_ulp PRIVATE
    weft::weft Threads::Threads "${MPFR_LIBRARY}" "${GMP_LIBRARY}")
  add_test(NAME ulp COMMAND weft_ulp)
endif()

# weft_header_check, which compiles each header alone: the precompiled header would otherwise hide a
# missing #include. It is built only when asked for by name.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  "${PROJECT_SOURCE_DIR}/include/*.hpp"
  "${PROJECT_SOURCE_DIR}/engine/*.hpp"
  "${PROJECT_SOURCE_DIR}/kernels/*.hpp")
list(TRANSFORM headers REPLACE "^include/weft/" "")
if(NOT weft_has_vc)
  list(FILTER headers EXCLUDE REGEX "/vc_")
endif()

add_library(weft_header_check OBJECT EXCLUDE_FROM_ALL)
# Some headers serve only the library's own files, which are built with OpenMP.
target_link_libraries(weft_header_check PRIVATE weft::weft OpenMP::OpenMP_CXX)
foreach(header IN LISTS headers)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "#include <weft/${header}>\n")
  target_sources(weft_header_check PRIVATE "${source}")
endforeach()

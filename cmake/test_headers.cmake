# weft_header_check, which compiles each header alone: the precompiled header would otherwise hide a
# missing #include. It is built only when asked for by name.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  "${PROJECT_SOURCE_DIR}/include/*.hpp"
  "${PROJECT_SOURCE_DIR}/engine/*.hpp"
  "${PROJECT_SOURCE_DIR}/kernels/*.hpp")
list(TRANSFORM headers REPLACE "^include/weft/" "")
# These need other libraries' headers, so it is a file of test/interop that includes each first.
list(REMOVE_ITEM headers dlpack.hpp nanobind.hpp torch.hpp)
if(NOT TARGET weft_archives)
  list(FILTER headers EXCLUDE REGEX "/zip_")
endif()
if(NOT weft_has_vc)
  list(FILTER headers EXCLUDE REGEX "/vc_")
endif()
if(NOT TARGET weft_mpi)
  list(FILTER headers EXCLUDE REGEX "^(mpi\\.hpp$|engine/mpi/)")
endif()

add_library(weft_header_check OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(weft_header_check PRIVATE weft::weft $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
# Some headers serve only the library's own files, and have its `omp simd` loops.
target_compile_options(weft_header_check PRIVATE -O0 -fopenmp-simd)
foreach(header IN LISTS headers)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "#include <weft/${header}>\n")
  target_sources(weft_header_check PRIVATE "${source}")
  # Vc would hide a missing #include too, and is slow to parse.
  if(NOT header MATCHES "/vc_|^weft\\.hpp$")
    set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS -UWEFT_USE_VC)
  endif()
endforeach()

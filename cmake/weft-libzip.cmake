# Defines libzip::zip if libzip is installed; CMAKE_PREFIX_PATH or libzip_ROOT can say where.
#
# libzip's own package is not used: Debian's fails unless three of its programs are installed too.
function(weft_import_libzip)
  if(TARGET libzip::zip)
    return()
  endif()
  find_library(weft_zip_library zip HINTS ${libzip_ROOT} ENV libzip_ROOT
               PATH_SUFFIXES lib lib64 NO_CACHE)
  find_path(weft_zip_headers zip.h HINTS ${libzip_ROOT} ENV libzip_ROOT
            PATH_SUFFIXES include NO_CACHE)
  if(weft_zip_library AND weft_zip_headers)
    add_library(libzip::zip UNKNOWN IMPORTED)
    set_target_properties(libzip::zip PROPERTIES
      IMPORTED_LOCATION "${weft_zip_library}" INTERFACE_INCLUDE_DIRECTORIES "${weft_zip_headers}")
  endif()
endfunction()

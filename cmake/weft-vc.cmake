# Defines Vc::Vc if Vc 1.4 is installed; CMAKE_PREFIX_PATH, Vc_ROOT or Vc_DIR can say where.
#
# This reads Vc's own targets file rather than call find_package(Vc), which spends seconds probing
# for compiler flags that weft does not use and leaves its choices in the caller's cache.
function(weft_import_vc)
  if(TARGET Vc::Vc)
    return()
  endif()
  find_library(weft_vc_library Vc HINTS ${Vc_ROOT} ENV Vc_ROOT PATH_SUFFIXES lib lib64 NO_CACHE)
  cmake_path(GET weft_vc_library PARENT_PATH library_dir)
  foreach(folder IN ITEMS ${Vc_DIR} "${library_dir}/cmake/Vc")
    if(EXISTS "${folder}/VcTargets.cmake")
      file(STRINGS "${folder}/VcConfigVersion.cmake" version REGEX "PACKAGE_VERSION \"?1\\.4")
      if(version)
        include("${folder}/VcTargets.cmake")
        return()
      endif()
    endif()
  endforeach()
endfunction()

# Defines hwy::hwy_contrib if Highway 1.0.3 or later is installed; CMAKE_PREFIX_PATH, hwy_ROOT or
# hwy_DIR can say where.
#
# The package is looked for beside the library, since only that search keeps to the target's
# architecture where a cross build shares the host's packages of headers.
function(weft_import_highway)
  if(TARGET hwy::hwy_contrib)
    return()
  endif()
  find_library(weft_highway_library hwy_contrib HINTS ${hwy_ROOT} ENV hwy_ROOT
               PATH_SUFFIXES lib lib64 NO_CACHE)
  cmake_path(GET weft_highway_library PARENT_PATH library_dir)
  find_package(hwy 1.0.3 CONFIG QUIET PATHS "${library_dir}/cmake/hwy" NO_DEFAULT_PATH)
endfunction()

# What `cpack` makes of a build: an archive that works wherever it is unpacked, or a .deb.

# Sets `result` to the Debian packages that a program needs to compile and link with this build.
function(weft_debian_depends result)
  # Versions of Boost exclude each other, so one that is installed must be enough.
  set(boosts 1.81 1.83 1.88 "${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}")
  list(REMOVE_DUPLICATES boosts)
  list(TRANSFORM boosts REPLACE ".+" "libboost\\0-dev")
  list(JOIN boosts " | " boosts)
  set(packages "libboost-dev (>= 1.74) | ${boosts}")
  if(weft_has_vc)
    list(APPEND packages "vc-dev (>= 1.4)")
  endif()
  if(weft_has_highway)
    list(APPEND packages "libhwy-dev (>= 1.0.3)")
  endif()
  if(CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES MATCHES "/c\\+\\+/([0-9]+)")
    list(APPEND packages "libstdc++-${CMAKE_MATCH_1}-dev")
  endif()
  list(JOIN packages ", " packages)
  set(${result} "${packages}" PARENT_SCOPE)
endfunction()

# Whoever packages weft may give any of these with -D.
macro(weft_package_default name)
  if(NOT DEFINED CPACK_${name})
    set(CPACK_${name} ${ARGN})
  endif()
endmacro()

weft_package_default(GENERATOR TGZ)
weft_package_default(PACKAGE_CONTACT "weft maintainers")
weft_package_default(PACKAGE_VENDOR weft)
weft_package_default(PACKAGE_FILE_NAME
                     "weft-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
weft_package_default(PACKAGE_DESCRIPTION
  "NumPy-style expressions, each run as one SIMD, threaded pass over memory.")
# Whatever the packager's umask.
weft_package_default(INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

weft_debian_depends(weft_depends)
weft_package_default(DEBIAN_PACKAGE_DEPENDS "${weft_depends}")
set(weft_recommends "")
if(weft_has_blas)
  list(APPEND weft_recommends libopenblas0)
endif()
if(TARGET weft_archives)
  list(APPEND weft_recommends libzip-dev)
endif()
list(JOIN weft_recommends ", " weft_recommends)
weft_package_default(DEBIAN_PACKAGE_RECOMMENDS "${weft_recommends}")
weft_package_default(DEBIAN_PACKAGE_NAME libweft-dev)
weft_package_default(DEBIAN_FILE_NAME DEB-DEFAULT)
weft_package_default(DEBIAN_PACKAGE_SECTION libdevel)
weft_package_default(DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.25), pkgconf")
if(weft_library_type STREQUAL "SHARED_LIBRARY")
  weft_package_default(DEBIAN_PACKAGE_SHLIBDEPS ON)
  weft_package_default(DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
endif()

weft_package_default(SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git(/|$)" "/\\.carried/" "_cache/" "/__pycache__/")
foreach(folder IN ITEMS "${PROJECT_SOURCE_DIR}/build" "${PROJECT_BINARY_DIR}")
  string(REGEX REPLACE "[][.+*?()^$|]" "\\\\\\0" pattern "${folder}")
  list(APPEND CPACK_SOURCE_IGNORE_FILES "^${pattern}/")
endforeach()

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)

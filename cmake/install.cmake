# Installs the libraries, their headers and the files that find_package(weft) and pkg-config read.

option(WEFT_INSTALL "Define weft's install rules, which a parent that exports a user of weft needs" ON)
if(NOT WEFT_INSTALL)
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/weft")
get_target_property(weft_library_type weft TYPE)

# Installs `target` and <target>-targets.cmake, which defines it. Further arguments go to install().
function(weft_install_library target)
  install(TARGETS ${target} EXPORT ${target} ${ARGN}
          INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT ${target} NAMESPACE weft:: FILE ${target}-targets.cmake
          DESTINATION "${package_dir}")
  # Without this, a parent could not export() a target that links it.
  export(EXPORT ${target} NAMESPACE weft:: FILE "${PROJECT_BINARY_DIR}/${target}-targets.cmake")
endfunction()

weft_install_library(weft)
foreach(part IN ITEMS weft_archives weft_cuda weft_mpi)
  if(TARGET ${part} AND PROJECT_IS_TOP_LEVEL)
    weft_install_library(${part})
  elseif(TARGET ${part})
    # It has been built only if the parent links it.
    weft_install_library(${part} OPTIONAL)
  endif()
endforeach()
install(DIRECTORY include/weft/ engine kernels DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/weft"
        FILES_MATCHING PATTERN "*.hpp" PATTERN "*.cuh")

configure_file(cmake/weft-config.cmake.in package/weft-config.cmake @ONLY)
# A program's source keeps working with every later release.
write_basic_package_version_file(package/weft-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/weft-config.cmake"
              "${PROJECT_BINARY_DIR}/package/weft-config-version.cmake"
              cmake/weft-dispatch.cmake cmake/weft-dispatch-link.cmake cmake/weft-dispatcher.cpp.in
              cmake/weft-highway.cmake cmake/weft-libzip.cmake cmake/weft-vc.cmake
        DESTINATION "${package_dir}")

include(cmake/pkg_config.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/cpack.cmake)
endif()

# Installs the library, its headers and the files that find_package(weft) reads.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/weft")

install(TARGETS weft EXPORT weft INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
if(TARGET weft_cuda AND PROJECT_IS_TOP_LEVEL)
  install(TARGETS weft_cuda EXPORT weft)
endif()
install(DIRECTORY include/weft/ engine kernels DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/weft"
        FILES_MATCHING PATTERN "*.hpp" PATTERN "*.cuh")
install(EXPORT weft NAMESPACE weft:: FILE weft-targets.cmake DESTINATION "${package_dir}")

get_target_property(weft_library_type weft TYPE)
configure_file(cmake/weft-config.cmake.in weft-config.cmake @ONLY)
write_basic_package_version_file(weft-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/weft-config.cmake"
              "${PROJECT_BINARY_DIR}/weft-config-version.cmake"
              cmake/weft-vc.cmake
        DESTINATION "${package_dir}")

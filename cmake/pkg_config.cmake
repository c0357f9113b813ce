# The files that pkg-config reads. They find the prefix from their own place, so it can be moved.

# Installs <name>.pc for `target`, with a DESCRIPTION and lists of REQUIRES, CFLAGS and LIBS.
function(weft_install_pkg_config name target)
  cmake_parse_arguments(PARSE_ARGV 2 pc "" DESCRIPTION "REQUIRES;CFLAGS;LIBS")
  list(PREPEND pc_LIBS [[-L${libdir}]] "-l$<TARGET_FILE_BASE_NAME:${target}>")
  foreach(field IN ITEMS REQUIRES CFLAGS LIBS)
    list(JOIN pc_${field} " " pc_${field})
  endforeach()

  if(IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}")
    set(pc_prefix "${CMAKE_INSTALL_PREFIX}")
  else()
    file(RELATIVE_PATH up "/prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig" /prefix)
    string(REGEX REPLACE "/$" "" pc_prefix "\${pcfiledir}/${up}")
  endif()
  # An absolute folder replaces what it is appended to.
  cmake_path(APPEND pc_includedir [[${prefix}]] "${CMAKE_INSTALL_INCLUDEDIR}")
  cmake_path(APPEND pc_libdir [[${prefix}]] "${CMAKE_INSTALL_LIBDIR}")

  file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/weft.pc.in" text)
  string(CONFIGURE "${text}" text @ONLY)
  set(file "${PROJECT_BINARY_DIR}/package/$<CONFIG>/${name}.pc")
  file(GENERATE OUTPUT "${file}" CONTENT "${text}")
  install(FILES "${file}" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

# Appends `flag` with each folder that follows to the list `flags`, unless it is searched anyway.
function(weft_append_folders flags flag)
  foreach(folder IN LISTS ARGN)
    if(NOT folder IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES AND
       NOT folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
      string(REPLACE " " "\\ " folder "${folder}")
      list(APPEND ${flags} "${flag}${folder}")
    endif()
  endforeach()
  set(${flags} "${${flags}}" PARENT_SCOPE)
endfunction()

# The same with -L and the folder of `target`, unless a parent project builds that.
function(weft_append_library_folder flags target)
  get_target_property(imported ${target} IMPORTED)
  if(imported)
    get_target_property(library ${target} LOCATION)
    cmake_path(GET library PARENT_PATH folder)
    weft_append_folders(${flags} -L "${folder}")
    set(${flags} "${${flags}}" PARENT_SCOPE)
  endif()
endfunction()

block()
  set(cflags -std=c++20 [[-I${includedir}]])
  set(libs "")
  # Neither Boost nor Vc has a .pc file to require.
  get_target_property(folders Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
  weft_append_folders(cflags -isystem ${folders})
  if(weft_has_vc)
    list(APPEND cflags -DWEFT_USE_VC)
    get_target_property(imported Vc::Vc IMPORTED)
  endif()
  # A Vc that a parent project builds has no place yet, and is taken to be installed beside weft.
  if(weft_has_vc AND imported)
    get_target_property(folders Vc::Vc INTERFACE_INCLUDE_DIRECTORIES)
    weft_append_folders(cflags -isystem ${folders})
  endif()
  if(weft_has_vc)
    weft_append_library_folder(libs Vc::Vc)
    list(APPEND libs -lVc)
  endif()

  # These are not in Libs.private: with no shared library to choose, every link needs them.
  if(weft_library_type STREQUAL "STATIC_LIBRARY")
    if(weft_has_highway)
      weft_append_library_folder(libs hwy::hwy_contrib)
      list(APPEND libs -lhwy_contrib -lhwy)
    endif()
    if(CMAKE_DL_LIBS)
      list(APPEND libs -l${CMAKE_DL_LIBS})
    endif()
    list(APPEND libs -pthread)
  endif()
  weft_install_pkg_config(weft weft DESCRIPTION "${PROJECT_DESCRIPTION}"
                          CFLAGS ${cflags} LIBS ${libs})
endblock()

if(TARGET weft_archives AND PROJECT_IS_TOP_LEVEL)
  block()
    weft_append_library_folder(libs libzip::zip)
    weft_install_pkg_config(weft-archives weft_archives DESCRIPTION ".npz and safetensors for weft"
                            REQUIRES "weft = ${PROJECT_VERSION}" LIBS ${libs} -lzip)
  endblock()
endif()
if(TARGET weft_cuda AND PROJECT_IS_TOP_LEVEL)
  weft_install_pkg_config(weft-cuda weft_cuda DESCRIPTION "weft on a GPU, with flags for nvcc"
                          REQUIRES "weft = ${PROJECT_VERSION}" CFLAGS ${weft_nvcc_flags}
                          LIBS --forward-unknown-to-host-compiler -Xlinker=${weft_cuda_export})
endif()
if(TARGET weft_mpi AND PROJECT_IS_TOP_LEVEL)
  weft_install_pkg_config(weft-mpi weft_mpi DESCRIPTION "weft on several machines, for mpicxx"
                          REQUIRES "weft = ${PROJECT_VERSION}")
endif()

# What makes weft::weft faster where it is installed: Highway for sorts, and a CBLAS for products.
# Only the library's own files know of them, by the macros WEFT_USE_HIGHWAY and WEFT_USE_BLAS.

option(WEFT_USE_HIGHWAY "Sort with Highway's vqsort, where it is installed" ON)
option(WEFT_USE_BLAS "Multiply large matrices with OpenBLAS, where it is installed" ON)

include(cmake/weft-highway.cmake)

# Links Highway, or says why not. Sets `weft_has_highway`.
function(weft_use_highway)
  set(weft_has_highway FALSE PARENT_SCOPE)
  if(NOT WEFT_USE_HIGHWAY)
    message(STATUS "weft: using its own sort, since WEFT_USE_HIGHWAY is OFF")
    return()
  endif()
  weft_import_highway()
  if(NOT TARGET hwy::hwy_contrib)
    message(STATUS "weft: using its own sort, since Highway was not found (Debian: libhwy-dev)")
    return()
  endif()
  message(STATUS "weft: using Highway's vqsort")
  target_compile_definitions(weft PRIVATE WEFT_USE_HIGHWAY)
  target_link_libraries(weft PRIVATE hwy::hwy_contrib)
  set(weft_has_highway TRUE PARENT_SCOPE)
endfunction()

# Tells the library which CBLAS to load, or says why none. Sets `weft_has_blas`.
#
# It is not linked: OpenBLAS starts threads and maps memory as it is loaded, which only a program
# that multiplies should pay for.
function(weft_use_blas)
  set(weft_has_blas FALSE PARENT_SCOPE)
  if(NOT WEFT_USE_BLAS)
    message(STATUS "weft: using its own matrix product, since WEFT_USE_BLAS is OFF")
    return()
  endif()
  set(CMAKE_FIND_LIBRARY_SUFFIXES "${CMAKE_SHARED_LIBRARY_SUFFIX}")
  find_library(WEFT_BLAS_LIBRARY openblas DOC "The shared CBLAS that weft loads for large products")
  if(NOT WEFT_BLAS_LIBRARY)
    message(STATUS "weft: using its own matrix product, since OpenBLAS was not found "
                   "(Debian: libopenblas-dev)")
    return()
  endif()
  # A machine that only runs programs lacks the name without a version.
  set(library "${WEFT_BLAS_LIBRARY}")
  if(EXISTS "${library}.0")
    string(APPEND library .0)
  endif()
  message(STATUS "weft: using ${library} for large matrix products")
  target_compile_definitions(weft PRIVATE "WEFT_USE_BLAS=\"${library}\"")
  set(weft_has_blas TRUE PARENT_SCOPE)
endfunction()

weft_use_highway()
weft_use_blas()

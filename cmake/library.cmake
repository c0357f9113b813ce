# The target weft::weft.

option(WEFT_USE_VC "Build floating-point packs on Vc, on x86 and where it is installed" ON)

include(cmake/weft-vc.cmake)

# Sets `found` to whether Vc::Vc is to be used, and says why not.
function(weft_find_vc found)
  set(${found} FALSE PARENT_SCOPE)
  if(NOT WEFT_USE_VC)
    message(STATUS "weft: using the portable pack, since WEFT_USE_VC is OFF")
  elseif(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64|i.86)$")
    message(STATUS "weft: using the portable pack, since Vc has no vectors for this processor")
  else()
    weft_import_vc()
    if(TARGET Vc::Vc)
      message(STATUS "weft: using the Vc pack")
      set(${found} TRUE PARENT_SCOPE)
    else()
      message(NOTICE "weft: using the portable pack, since Vc 1.4 was not found (Debian: vc-dev)")
    endif()
  endif()
endfunction()

find_package(Boost 1.74 CONFIG REQUIRED)
find_package(Threads REQUIRED)
weft_find_vc(weft_has_vc)

# Installed, engine/ and kernels/ lie inside weft/. Links give the build tree the same paths.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include/weft")
foreach(layer IN ITEMS engine kernels)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${layer}" "${PROJECT_BINARY_DIR}/include/weft/${layer}"
       SYMBOLIC)
endforeach()
set(weft_include_dirs "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include")

file(GLOB_RECURSE weft_sources CONFIGURE_DEPENDS engine/*.cpp kernels/*.cpp)
list(FILTER weft_sources EXCLUDE REGEX "/engine/(cuda|cuda/[a-z]+|io/archives|mpi)/[^/]*$")
add_library(weft ${weft_sources})
add_library(weft::weft ALIAS weft)
set_target_properties(weft PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(weft PUBLIC cxx_std_20)
# The library's own checks need NaN and its sums their order, whatever CMAKE_CXX_FLAGS allows.
target_compile_options(weft PRIVATE -fno-fast-math)
target_include_directories(weft PUBLIC "$<BUILD_INTERFACE:${weft_include_dirs}>")
target_link_libraries(weft PUBLIC Boost::headers)
target_link_libraries(weft PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# This lets `#pragma omp simd` vectorise the loops that copy. It links no runtime.
target_compile_options(weft PRIVATE -fopenmp-simd)
# Headers call the library's inner functions, so a parent's -fvisibility=hidden must not hide them.
if(BUILD_SHARED_LIBS)
  target_compile_options(weft PRIVATE -fvisibility=default)
endif()

# Only users' files hold vector loops, so the library's own are spared the cost of parsing Vc.
if(weft_has_vc)
  target_compile_definitions(weft INTERFACE WEFT_USE_VC)
  target_link_libraries(weft INTERFACE Vc::Vc)
endif()

# The target weft::archives, where libzip and nlohmann's JSON library are installed.

option(WEFT_USE_ARCHIVES "Define weft::archives, where its libraries are installed" ON)
if(NOT WEFT_USE_ARCHIVES)
  return()
endif()

include(cmake/weft-libzip.cmake)
weft_import_libzip()
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.10 CONFIG QUIET)
endif()
if(NOT (TARGET libzip::zip AND TARGET nlohmann_json::nlohmann_json))
  message(STATUS "weft: leaving out weft::archives, which needs libzip and nlohmann's JSON library "
                 "(Debian: libzip-dev nlohmann-json3-dev)")
  return()
endif()
message(STATUS "weft: weft::archives reads and writes .npz and safetensors files")

file(GLOB weft_archives_sources CONFIGURE_DEPENDS engine/io/archives/*.cpp)
# Static, so that no installed shared library depends on libzip.
add_library(weft_archives STATIC ${weft_archives_sources})
add_library(weft::archives ALIAS weft_archives)
set_target_properties(weft_archives PROPERTIES EXPORT_NAME archives POSITION_INDEPENDENT_CODE ON)
if(NOT PROJECT_IS_TOP_LEVEL)
  # It is built only for a project that links it.
  set_target_properties(weft_archives PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

target_link_libraries(weft_archives PUBLIC weft PRIVATE libzip::zip)
# The JSON library is all headers, so an installed weft has no need of it.
target_link_libraries(weft_archives PRIVATE "$<BUILD_INTERFACE:nlohmann_json::nlohmann_json>")

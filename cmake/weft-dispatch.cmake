# weft_add_dispatched(<target> SOURCES <file>... [FUNCTIONS <name>...])
#
# Compiles the files for SSE2, AVX2 and AVX-512 and adds them to <target>, which becomes a static
# library if there is none. A call of one of their functions goes to the best level that the CPU has.
# On other processors they are compiled once.

# Defines the object library `name`, which compiles the files that follow `level` as `target` would.
function(_weft_add_level name target level)
  # A flag such as -mavx2 outlasts a later -march, so each level also takes away the next one's.
  set(flags_sse2 -march=x86-64 -mno-sse3 -mno-bmi -mno-bmi2 -mno-lzcnt -mno-movbe -mno-popcnt)
  set(flags_avx2 -march=x86-64-v3 -mno-avx512f)
  set(flags_avx512 -march=x86-64-v4)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12.3)
    # GCC bug 108599 would change constants in these files.
    list(APPEND flags_avx512 -mmove-max=128 -mstore-max=128)
  endif()

  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  foreach(property IN ITEMS INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_FEATURES)
    set_property(TARGET ${name} PROPERTY ${property} "$<TARGET_PROPERTY:${target},${property}>")
  endforeach()
  # Their code must be machine code, and their inline variables weak, for the levels to be joined.
  set_property(TARGET ${name} PROPERTY COMPILE_OPTIONS "$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>"
               ${flags_${level}} -fno-lto "$<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>")
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _weft_copy_settings ${target} ${name})")
endfunction()

# These may be set after the call of weft_add_dispatched(), and take no generator expressions.
function(_weft_copy_settings from to)
  foreach(property IN ITEMS CXX_STANDARD CXX_EXTENSIONS CXX_VISIBILITY_PRESET
                            VISIBILITY_INLINES_HIDDEN COMPILE_WARNING_AS_ERROR)
    get_property(value TARGET ${from} PROPERTY ${property})
    set_property(TARGET ${to} PROPERTY ${property} ${value})
  endforeach()
  # Linking tells CMake which folders are the system's, and which targets generate headers.
  get_property(libraries TARGET ${from} PROPERTY LINK_LIBRARIES)
  set_property(TARGET ${to} PROPERTY LINK_LIBRARIES ${libraries})
  get_property(earlier TARGET ${from} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  list(FILTER earlier EXCLUDE REGEX "^${from}_dispatched")
  if(earlier)
    add_dependencies(${to} ${earlier})
  endif()
endfunction()

# Adds one object to `target` that has all levels of `sources`, and the code that picks one.
function(_weft_add_levels target sources functions)
  set(name ${target}_dispatched)
  if(TARGET ${name})
    message(FATAL_ERROR "weft_add_dispatched: name all the files of ${target} in one call")
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.dir/$<CONFIG>")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/weft-dispatch-link.cmake")
  set(inputs "${script}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/weft-dispatcher.cpp.in")
  set(settings "")
  foreach(level IN ITEMS sse2 avx2 avx512)
    _weft_add_level(${name}_${level} ${target} ${level} ${sources})
    list(APPEND inputs ${name}_${level} "$<TARGET_OBJECTS:${name}_${level}>")
    list(APPEND settings "-Dobjects_${level}=$<TARGET_OBJECTS:${name}_${level}>")
  endforeach()
  add_custom_command(OUTPUT "${folder}/${name}.o" DEPENDS ${inputs} VERBATIM
    COMMENT "Joining the CPU levels of ${target}"
    COMMAND "${CMAKE_COMMAND}" ${settings} "-Dfunctions=${functions}" "-Dfolder=${folder}"
            "-Doutput=${name}.o" "-Dcompiler=${CMAKE_CXX_COMPILER}" -P "${script}")
  # The rule has a target of its own, since `target` may be from another folder.
  add_custom_target(${name} DEPENDS "${folder}/${name}.o")
  add_dependencies(${target} ${name})
  target_sources(${target} PRIVATE "${folder}/${name}.o")
  get_property(language TARGET ${target} PROPERTY LINKER_LANGUAGE)
  if(NOT language)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  endif()
endfunction()

function(weft_add_dispatched target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;FUNCTIONS")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: weft_add_dispatched(<target> SOURCES <file>... [FUNCTIONS <name>...])")
  endif()
  if(NOT TARGET ${target})
    add_library(${target} STATIC)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_link_libraries(${target} PUBLIC weft::weft)
  else()
    # target_link_libraries() would have to be in the form, with or without keywords, of other calls.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES weft::weft)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "STATIC_LIBRARY")
      set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:weft::weft>)
    elseif(type STREQUAL "OBJECT_LIBRARY" OR type STREQUAL "INTERFACE_LIBRARY")
      message(FATAL_ERROR "weft_add_dispatched: ${target} must be a program, or a library that is a file")
    endif()
  endif()

  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    target_sources(${target} PRIVATE ${arg_SOURCES})
  elseif(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    _weft_add_levels(${target} "${arg_SOURCES}" "${arg_FUNCTIONS}")
  else()
    message(FATAL_ERROR "weft_add_dispatched: on x86-64 it needs ELF objects, as Linux has")
  endif()
endfunction()

# The build step of weft_add_dispatched(): it joins the objects of three CPU levels into one.
#
# A linker keeps one copy of each inline function, which could be one for a CPU that is not there. So
# each level is first linked alone, and its symbols are then treated by kind:
#
#   an entry, which is a function that other files call   gets the level's name, behind a stub
#   any other function, a vtable or a constant            is the level's own; SSE2's stay visible
#   a variable, or a type's identity                      stays one for the whole program
#
# The constructors of global objects are code too, so only those of the chosen level are run.
cmake_minimum_required(VERSION 3.25)

set(levels sse2 avx2 avx512)

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${folder}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(write_lines file)
  list(JOIN ARGN "\n" text)
  file(WRITE "${folder}/${file}" "${text}\n")
endfunction()

# Sets `result` to the names in the level's symbol table whose line matches `pattern`. A line has an
# address, seven flags, a section, a tab, a size, perhaps `.hidden`, and a name.
function(find_symbols result level pattern)
  file(STRINGS "${folder}/${level}.symbols" lines REGEX "^[0-9a-f]+ ${pattern}" ENCODING UTF-8)
  list(TRANSFORM lines REPLACE "^.* " "")
  set(${result} ${lines} PARENT_SCOPE)
endfunction()

# Sets `result` to a pattern for the symbols of all overloads and instances of a function.
function(pattern_of_function result name)
  string(REGEX MATCHALL "[^:]+" words "${name}")
  set(mangled "")
  foreach(word IN LISTS words)
    string(LENGTH "${word}" length)
    string(APPEND mangled "${length}${word}")
  endforeach()
  set(${result} "(_Z${mangled}|_ZN[KRO]*${mangled}[BEI]|${name}$)" PARENT_SCOPE)
endfunction()

# Sets `result` to the level's entries: each function that is neither inline nor local, and each
# instance of a template that FUNCTIONS names.
function(find_entries result level)
  find_symbols(entries ${level} "g.....F ")
  foreach(name IN LISTS functions)
    pattern_of_function(pattern "${name}")
    find_symbols(named ${level} "(g.|.w)....F .* ${pattern}")
    if(NOT named)
      message(FATAL_ERROR "weft_add_dispatched: no file of SOURCES defines the function ${name} for "
                          "other files to call. Give its namespace too, as in app::blur")
    endif()
    list(APPEND entries ${named})
  endforeach()
  list(REMOVE_DUPLICATES entries)
  set(${result} ${entries} PARENT_SCOPE)
endfunction()

# Links the level's objects, with its constructors and destructors in lists that no loader runs.
function(link_level level)
  file(WRITE "${folder}/${level}.ld" "SECTIONS {
    .data.rel.ro.weft_${level} 0 : ALIGN(8) {
      weft_init_${level} = .; *(SORT_BY_INIT_PRIORITY(.init_array.*)) *(.init_array)
      weft_fini_${level} = .; *(SORT_BY_INIT_PRIORITY(.fini_array.*)) *(.fini_array)
      weft_end_${level} = .;
    }
  }")
  run("${linker}" -r --force-group-allocation -T ${level}.ld -o ${level}.o ${objects_${level}})
  run("${objdump}" -t ${level}.o OUTPUT_FILE "${folder}/${level}.symbols")
endfunction()

# Renames the level's entries, and hides what is its own. Adds to `own` what only the stubs need.
function(isolate_level level)
  set(renames ${entries})
  list(TRANSFORM renames REPLACE ".+" "\\0 \\0.${level}")
  write_lines(${level}.renames ${renames})
  list(TRANSFORM entries APPEND .${level} OUTPUT_VARIABLE renamed)
  list(APPEND renamed weft_init_${level} weft_fini_${level} weft_end_${level})
  set(own ${own} ${renamed} PARENT_SCOPE)
  run("${objcopy}" --redefine-syms=${level}.renames ${level}.o)
  if(level STREQUAL "sse2")
    return()
  endif()

  find_symbols(variables ${level} "(g.|.w)..... \\.[lt]?(bss|data)")
  find_symbols(constants ${level} "(g.|.w)..... \\.l?data\\.rel\\.ro")
  find_symbols(types ${level} ".w....O [^*].* _ZT[IS]")
  list(REMOVE_ITEM variables ${constants})
  write_lines(${level}.shared ${variables} ${types} ${renamed})
  run("${objcopy}" --keep-global-symbols=${level}.shared ${level}.o)
  run("${objcopy}" --weaken-symbols=${level}.shared ${level}.o)
endfunction()

function(compile_dispatcher)
  find_symbols(hidden sse2 "(g.|.w)....F .* \\.hidden ")
  set(stubs "")
  foreach(entry IN LISTS entries)
    string(APPEND stubs "  weft_stub ${entry}\n")
    if(entry IN_LIST hidden)
      string(APPEND stubs "  .hidden ${entry}\n")
    endif()
  endforeach()
  configure_file("${CMAKE_CURRENT_LIST_DIR}/weft-dispatcher.cpp.in" "${folder}/dispatcher.cpp" @ONLY)
  run("${compiler}" -std=c++20 -O1 -march=x86-64 -fPIC -fcf-protection -c dispatcher.cpp)
endfunction()

file(MAKE_DIRECTORY "${folder}")
foreach(level IN LISTS levels)
  link_level(${level})
  find_entries(entries_${level} ${level})
endforeach()

# A function that some level lacks, as one under `#ifdef __AVX2__`, is no entry.
set(entries "")
foreach(entry IN LISTS entries_sse2)
  if(entry IN_LIST entries_avx2 AND entry IN_LIST entries_avx512)
    list(APPEND entries ${entry})
  endif()
endforeach()
if(NOT entries)
  message(FATAL_ERROR "weft_add_dispatched: the files of SOURCES define no function for other files "
                      "to call. Name explicit instances of templates in FUNCTIONS")
endif()

foreach(level IN LISTS levels)
  isolate_level(${level})
endforeach()
compile_dispatcher()
# Of several weak definitions the first is kept, so each variable starts with SSE2's value.
run("${linker}" -r -o joined.o sse2.o avx2.o avx512.o dispatcher.o)
write_lines(own.symbols ${own})
run("${objcopy}" --localize-symbols=own.symbols joined.o "${output}")

# The build step of weft_add_dispatched(): it joins the objects of three CPU levels into one.
#
# A linker keeps one copy of each inline function, which could be one for a CPU that is not there. So
# each level is first linked alone, and its symbols are then treated by kind:
#
#   an entry, which is a function that other files call   gives way to a stub, and gets the level's name
#   any other function                                    is the level's own
#   a vtable or a constant                                is too, but other files see SSE2's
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
  run("${ld}" -r --force-group-allocation -T ${level}.ld -o ${level}.o ${objects_${level}})
  run("${objdump}" -t ${level}.o OUTPUT_FILE "${folder}/${level}.symbols")
endfunction()

# Sets `result` to what other files see of the level, besides its entries.
function(find_shared result level)
  if(level STREQUAL "sse2")
    find_symbols(shared ${level} "(g.|.w)....[ O] [^*]")
  else()
    find_symbols(shared ${level} "(g.|.w)..... \\.[lt]?(bss|data)")
    find_symbols(constants ${level} "(g.|.w)..... \\.l?data\\.rel\\.ro")
    list(REMOVE_ITEM shared ${constants})
    find_symbols(types ${level} "(g.|.w)....O [^*].* _ZT[IS]")
    list(APPEND shared ${types})
  endif()
  set(${result} ${shared} PARENT_SCOPE)
endfunction()

# Gives the level's entries second names, and hides what is its own. Their first names become weak, so
# that every use of one reaches its stub. Adds to `own` what only the stubs need.
function(isolate_level level)
  list(TRANSFORM entries REPLACE ".+" "--defsym=\\0.${level}=\\0" OUTPUT_VARIABLE aliases)
  write_lines(${level}.aliases ${aliases})
  run("${ld}" -r @${level}.aliases -o ${level}.isolated.o ${level}.o)
  list(TRANSFORM entries APPEND .${level} OUTPUT_VARIABLE renamed)
  list(APPEND renamed weft_init_${level} weft_fini_${level} weft_end_${level})
  set(own ${own} ${renamed} PARENT_SCOPE)

  find_shared(shared ${level})
  write_lines(${level}.shared ${shared} ${entries} ${renamed})
  run("${objcopy}" --keep-global-symbols=${level}.shared ${level}.isolated.o)
  if(level STREQUAL "sse2")
    set(shared "")
  endif()
  write_lines(${level}.weak ${shared} ${entries})
  run("${objcopy}" --weaken-symbols=${level}.weak ${level}.isolated.o)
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
# For clang CMake would choose LLVM's tools, whose options differ. The compiler knows where GNU's are.
set(tools ld objcopy objdump)
set(programs ld.bfd objcopy objdump)
foreach(tool program IN ZIP_LISTS tools programs)
  execute_process(COMMAND "${compiler}" -print-prog-name=${program} OUTPUT_VARIABLE path
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_program(${tool} NAMES "${path}" NO_CACHE)
  if(NOT ${tool})
    message(FATAL_ERROR "weft_add_dispatched: it needs ${program}, of GNU binutils")
  endif()
endforeach()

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
run("${ld}" -r -o joined.o sse2.isolated.o avx2.isolated.o avx512.isolated.o dispatcher.o)
write_lines(own.symbols ${own})
run("${objcopy}" --localize-symbols=own.symbols joined.o "${output}")

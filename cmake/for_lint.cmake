# The preset lint has weft's project() include this. CMake marks a precompiled header as a system
# header, and clang-tidy would then pass over all that it includes.
set(CMAKE_PCH_PROLOGUE "")

# tools/lint.py takes the files of each target that as_one_file.cmake joins in one run.
function(weft_list_joinable_targets)
  get_property(suites GLOBAL PROPERTY weft_suites)
  file(WRITE "${PROJECT_BINARY_DIR}/joinable_targets.txt"
       "weft;weft_archives;weft_cuda;weft_mpi;${suites}")
endfunction()
cmake_language(DEFER CALL weft_list_joinable_targets)

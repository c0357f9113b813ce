# Most presets, and the package check, have weft's project() include this. It compiles each library
# and each test suite as one file, so that a template is instantiated once. If two files
# come to use one local name, rename one of them.
function(weft_build_as_one_file)
  get_property(suites GLOBAL PROPERTY weft_suites)
  foreach(target IN ITEMS weft weft_archives weft_cuda weft_mpi ${suites})
    if(TARGET ${target})
      set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL weft_build_as_one_file)

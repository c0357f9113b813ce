# The property tests. laws.py generates statements and compiles them itself, so this builds only what
# they are linked with, and tells it how.

# What a program needs for statements on the host.
add_library(weft_properties_host STATIC runner.cpp host_memory.cpp)
target_link_libraries(weft_properties_host PRIVATE weft::weft)
target_compile_options(weft_properties_host PRIVATE -UWEFT_USE_VC -O0)
add_custom_target(weft_properties)
add_dependencies(weft_properties weft_properties_host weft)
set(host $<TARGET_FILE:weft_properties_host> $<TARGET_LINKER_FILE:weft>
         "-Wl,-rpath,$<TARGET_FILE_DIR:weft>" -pthread)
if(weft_has_highway)
  list(APPEND host $<TARGET_LINKER_FILE:hwy::hwy_contrib> $<TARGET_LINKER_FILE:hwy::hwy>)
endif()
if(CMAKE_DL_LIBS)
  list(APPEND host -l${CMAKE_DL_LIBS})
endif()
get_target_property(includes Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
set(pack portable)
if(weft_has_vc)
  list(APPEND host $<TARGET_FILE:Vc::Vc>)
  list(APPEND includes $<TARGET_PROPERTY:Vc::Vc,INTERFACE_INCLUDE_DIRECTORIES>)
  set(pack vc)
endif()

# And for those on the emulated GPU.
if(TARGET weft_cuda)
  file(GLOB emulator CONFIGURE_DEPENDS ../cuda/emulator/*.cpp)
  list(FILTER emulator EXCLUDE REGEX "_test\\.cpp$")
  add_library(weft_properties_cuda STATIC EXCLUDE_FROM_ALL cuda_memory.cpp ${emulator})
  target_include_directories(weft_properties_cuda PRIVATE ..)
  target_link_libraries(weft_properties_cuda PRIVATE weft::cuda)
  target_compile_options(weft_properties_cuda PRIVATE -UWEFT_USE_VC -O0)
  add_dependencies(weft_properties weft_properties_cuda weft_cuda)
  # All of it, so that its memory takes the place of the host's.
  set(device -Wl,--whole-archive $<TARGET_FILE:weft_properties_cuda> -Wl,--no-whole-archive
             $<TARGET_FILE:weft_cuda> ${host})
endif()

string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
set(flags "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${configuration}}")
if(WEFT_STOP_AT_AVX2 AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  string(APPEND flags " -mno-avx512f")
endif()
set(settings "${CMAKE_CURRENT_BINARY_DIR}/settings.txt")
file(GENERATE OUTPUT "${settings}" CONTENT "compiler=${CMAKE_CXX_COMPILER}
flags=${flags}
includes=${weft_include_dirs};${includes};${CUDAToolkit_INCLUDE_DIRS}
sources=${weft_sources}
host=${host}
device=${device}
")

add_test(NAME properties_cap
  COMMAND "${PYTHON_WITH_NUMPY}" "${CMAKE_CURRENT_SOURCE_DIR}/coverage_cap_test.py")

# An optimised build has time for few trees but many cases, and leaves the GPU to the others.
set(laws "${PYTHON_WITH_NUMPY}" "${CMAKE_CURRENT_SOURCE_DIR}/laws.py" "${settings}")
if(flags MATCHES "-O[1-3s]")
  add_test(NAME properties COMMAND ${laws} --back-end ${pack} --trees 16 --cases 200)
  set_tests_properties(properties PROPERTIES COST 2)
  return()
endif()
add_test(NAME properties
  COMMAND ${laws} --back-end ${pack} --first 16 --trees 24 --cases 30 --most-elements 60000)
if(TARGET weft_cuda)
  set_target_properties(weft_properties_cuda PROPERTIES EXCLUDE_FROM_ALL OFF)
  add_test(NAME properties_cuda
    COMMAND ${laws} --back-end cuda --first 40 --trees 6 --cases 20 --most-elements 8000)
  set_tests_properties(properties_cuda PROPERTIES COST 2)
endif()

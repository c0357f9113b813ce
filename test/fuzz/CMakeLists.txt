# The fuzzers take only the library's files that read and write, which keeps their build short.

file(GLOB io_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/engine/io/*/*.cpp")
add_library(weft_fuzzed STATIC ${io_sources} "${PROJECT_SOURCE_DIR}/engine/shape/shape.cpp"
            "${PROJECT_SOURCE_DIR}/engine/tree/storage.cpp")
set_target_properties(weft_fuzzed PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_features(weft_fuzzed PUBLIC cxx_std_20)
target_include_directories(weft_fuzzed PUBLIC
  "$<TARGET_PROPERTY:weft,INTERFACE_INCLUDE_DIRECTORIES>")
target_link_libraries(weft_fuzzed PRIVATE libzip::zip nlohmann_json::nlohmann_json)
target_link_options(weft_fuzzed INTERFACE -fsanitize=fuzzer)

foreach(format IN ITEMS npy archives)
  add_executable(weft_fuzz_${format} ${format}.cpp)
  target_link_libraries(weft_fuzz_${format} PRIVATE weft_fuzzed)
endforeach()

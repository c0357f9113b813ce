# The programs that `./dev check models` compares with Hugging Face's transformers.

add_executable(weft_truncate EXCLUDE_FROM_ALL truncate.cpp)
target_link_libraries(weft_truncate PRIVATE weft::weft)

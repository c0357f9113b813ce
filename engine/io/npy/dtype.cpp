#include <array>
#include <cstdint>

#include <weft/engine/io/npy/dtype.hpp>

namespace weft::detail::io::npy {
namespace {

struct Spellings {
  ElementType type;
  std::array<std::string_view, 7> words;
};

// As in NumPy, the names of C's types have the sizes of the machine that reads the file.
constexpr auto known_types = std::to_array<Spellings>({
    {element_type_of<bool>, {"b1", "?", "bool", "bool_", "bool8"}},
    {element_type_of<std::int8_t>, {"i1", "b", "int8", "byte"}},
    {element_type_of<std::int16_t>, {"i2", "h", "int16", "short"}},
    {element_type_of<std::int32_t>, {"i4", "i", "int32", "intc"}},
    {element_type_of<std::int64_t>, {"i8", "q", "int64", "longlong"}},
    {element_type_of<long>, {"l", "long"}},
    {element_type_of<std::intptr_t>, {"p", "n", "int", "int_", "intp", "int0"}},
    {element_type_of<std::uint8_t>, {"u1", "B", "uint8", "ubyte"}},
    {element_type_of<std::uint16_t>, {"u2", "H", "uint16", "ushort"}},
    {element_type_of<std::uint32_t>, {"u4", "I", "uint32", "uintc"}},
    {element_type_of<std::uint64_t>, {"u8", "Q", "uint64", "ulonglong"}},
    {element_type_of<unsigned long>, {"L", "ulong"}},
    {element_type_of<std::uintptr_t>, {"P", "N", "uint", "uintp", "uint0"}},
    {element_type_of<float16>, {"f2", "e", "float16", "half"}},
    {element_type_of<bfloat16>, {"bfloat16"}},
    {element_type_of<float>, {"f4", "f", "float32", "single"}},
    {element_type_of<double>, {"f8", "d", "float64", "double", "float", "float_"}},
});

}  // namespace

std::optional<ElementType> type_spelled(std::string_view spelling) {
  if (spelling.empty()) return std::nullopt;
  for (const auto& [type, words] : known_types) {
    for (const std::string_view word : words) {
      if (word == spelling) return type;
    }
  }
  return std::nullopt;
}

const char* describe_unsupported(std::string_view spelling) {
  const auto starts = [=](auto... prefix) { return (spelling.starts_with(prefix) || ...); };
  if (starts("O", "object")) return "pickled Python objects";
  if (starts("c8", "c16", "c32", "complex", "F", "D", "G")) return "complex numbers";
  if (starts("S", "U", "str", "bytes")) return "strings";
  if (starts("M", "m", "datetime", "timedelta")) return "dates or durations";
  return "elements of an unsupported type";
}

}  // namespace weft::detail::io::npy

#include <array>
#include <bit>

#include <weft/kernels/element.hpp>

namespace weft::detail {

const char* ElementType::name() const {
  static constexpr std::array signed_names{"int8", "int16", "int32", "int64"};
  static constexpr std::array unsigned_names{"uint8", "uint16", "uint32", "uint64"};
  static constexpr std::array float_names{"float8", "float16", "float32", "float64"};
  const auto size_class = static_cast<std::size_t>(std::countr_zero(bytes));
  switch (kind) {
    case Kind::signed_int:
      return signed_names.at(size_class);
    case Kind::unsigned_int:
      return unsigned_names.at(size_class);
    case Kind::floating:
      return float_names.at(size_class);
    case Kind::boolean:
      break;
  }
  return "bool";
}

}  // namespace weft::detail

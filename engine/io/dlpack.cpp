#include <algorithm>
#include <cstddef>
#include <limits>
#include <new>
#include <string>

#include <weft/engine/io/dlpack.hpp>

namespace weft::detail::dlpack {
namespace {

/// A producer's tensor.
class Adopted final : public Owned {
 public:
  Adopted(void* managed, void (*release)(void*)) : managed_(managed), release_(release) {}
  ~Adopted() override { release_(managed_); }

 private:
  void* managed_;
  void (*release_)(void*);
};

template <class Exception = ValueError>
[[noreturn]] void refuse(const Request& request, const std::string& cause) {
  throw Exception(request.names.into(request.place) + (": " + cause));
}

std::string scalar_text(DataType type) {
  const std::string bits = std::to_string(type.bits);
  switch (type.code) {
    case TypeCode::signed_int:
      return "int" + bits;
    case TypeCode::unsigned_int:
      return "uint" + bits;
    case TypeCode::floating:
      return "float" + bits;
    case TypeCode::brain_floating:
      return "bfloat" + bits;
    case TypeCode::complex:
      return "complex" + bits;
    case TypeCode::boolean:
      return type.bits == 8 ? "bool" : "bool" + bits;
  }
  return bits + "-bit elements of type code " + std::to_string(static_cast<int>(type.code));
}

void check_type(DataType type, const Request& request) {
  if (type == data_type_of(request.type)) return;
  const std::string vectors =
      type.lanes == 1 ? "" : "vectors of " + std::to_string(type.lanes) + " ";
  refuse(request,
         "the tensor holds " + vectors + scalar_text(type) + ", not " + request.type.name());
}

void check_device(DeviceType type, const Request& request) {
  const bool is_for_host = request.place == Residence::host;
  switch (type) {
    case DeviceType::cuda_host:
    case DeviceType::cuda_managed:
      return;
    case DeviceType::cpu:
    case DeviceType::rocm_host:
      if (is_for_host) return;
      refuse(request, std::string("the tensor is on the host; use ") + request.names.host);
    case DeviceType::cuda:
      if (!is_for_host) return;
      refuse(request, std::string("the tensor is on a CUDA device; use ") + request.names.device);
  }
  refuse(request, "the tensor has device type " + std::to_string(static_cast<int>(type)) +
                      ", which is neither the host nor CUDA");
}

std::string pattern_text(Extents static_extents) {
  std::string text = "(";
  for (const index_t extent : static_extents) {
    if (text.size() > 1) text += ", ";
    text += extent == dyn ? "dyn" : std::to_string(extent);
  }
  return text + ')';
}

Extents checked_extents(const Offer& offer, const Request& request) {
  const Extents wanted = request.static_extents;
  if (offer.rank != std::ssize(wanted)) {
    refuse<ShapeError>(request, "the tensor has rank " + std::to_string(offer.rank) + ", not the " +
                                    std::to_string(wanted.size()) + " of " + pattern_text(wanted));
  }
  if (offer.rank != 0 && offer.extents == nullptr) {
    refuse(request, "the tensor's shape is a null pointer");
  }
  const Extents extents(offer.extents, wanted.size());
  const auto refuse_shape = [&](const std::string& cause) {
    refuse<ShapeError>(request, "the tensor has shape " + shape_text(extents) + cause);
  };
  if (!are_valid_extents(extents)) refuse_shape(": an extent is negative, or the size overflows");
  const auto fits = [](index_t extent, index_t fixed) { return fixed == dyn || extent == fixed; };
  if (!std::ranges::equal(extents, wanted, fits)) refuse_shape(", not " + pattern_text(wanted));
  return extents;
}

void* first_element(const Offer& offer, const Request& request) {
  if (offer.byte_offset > std::uint64_t{std::numeric_limits<std::ptrdiff_t>::max()}) {
    refuse(request, "a byte offset of " + std::to_string(offer.byte_offset) + " is too large");
  }
  return offer.data == nullptr ? nullptr : static_cast<std::byte*>(offer.data) + offer.byte_offset;
}

}  // namespace

DataType data_type_of(ElementType type) {
  const auto with_code = [type](TypeCode code) {
    return DataType{code, static_cast<std::uint8_t>(8 * type.bytes), 1};
  };
  switch (type.kind) {
    case ElementType::Kind::signed_int:
      return with_code(TypeCode::signed_int);
    case ElementType::Kind::unsigned_int:
      return with_code(TypeCode::unsigned_int);
    case ElementType::Kind::floating:
      return with_code(TypeCode::floating);
    case ElementType::Kind::brain_floating:
      return with_code(TypeCode::brain_floating);
    case ElementType::Kind::boolean:
      break;
  }
  return with_code(TypeCode::boolean);
}

Owner adopt(void* managed, void (*release)(void*)) {
  try {
    return Owner(new Adopted(managed, release));
  } catch (const std::bad_alloc&) {
    release(managed);
    throw;
  }
}

void* accept(const Offer& offer, const Request& request, std::span<index_t> extents,
             std::span<index_t> strides) {
  check_device(offer.device.type, request);
  check_type(offer.type, request);
  std::ranges::copy(checked_extents(offer, request), extents.begin());
  if (offer.is_read_only && request.is_writable) {
    refuse(request, "the tensor is read-only; ask for const elements");
  }

  // A stride that is never taken may be any number, and so may the address of no elements.
  write_dense_strides(extents, strides);
  if (element_count(extents) == 0) return nullptr;
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    if (offer.strides != nullptr && extents[axis] != 1) strides[axis] = offer.strides[axis];
  }
  void* const data = first_element(offer, request);
  check_borrowed(data, extents, strides, request.type.bytes, request.names.into(request.place));
  return data;
}

void throw_null(Residence place) {
  throw ValueError(dlpack_imports.into(place) + std::string(": the tensor is a null pointer"));
}

void throw_version(Residence place, std::uint32_t major, std::uint32_t minor) {
  throw ValueError(dlpack_imports.into(place) + std::string(": the tensor has DLPack version ") +
                   std::to_string(major) + "." + std::to_string(minor) + ", not 1.x");
}

}  // namespace weft::detail::dlpack

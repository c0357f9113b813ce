// The compiled part of the exchanges with DLPack, PyTorch and nanobind, all in DLPack's terms. The
// library is built without its header, so this has the few numbers of its ABI that weft reads;
// <weft/dlpack.hpp> checks them against the real ones.
#pragma once

#include <cstdint>
#include <span>

#include <weft/engine/tree/residence.hpp>
#include <weft/engine/tree/storage.hpp>

namespace weft {

struct Cuda;

namespace detail::dlpack {

enum class DeviceType : std::int32_t {
  cpu = 1,
  cuda = 2,
  cuda_host = 3,
  rocm_host = 11,
  cuda_managed = 13
};

enum class TypeCode : std::uint8_t {
  signed_int = 0,
  unsigned_int = 1,
  floating = 2,
  brain_floating = 4,
  complex = 5,
  boolean = 6
};

struct Device {
  DeviceType type = DeviceType::cpu;
  std::int32_t id = 0;
};

struct DataType {
  TypeCode code;
  std::uint8_t bits;
  std::uint16_t lanes;

  friend bool operator==(DataType, DataType) = default;
};

/// What a producer says of its tensor. None of it has been checked.
struct Offer {
  void* data;
  Device device;
  std::int32_t rank;
  DataType type;
  const index_t* extents;
  const index_t* strides;
  std::uint64_t byte_offset;
  bool is_read_only;
};

/// The public names of a pair of imports, for messages.
struct ImportNames {
  const char* host;
  const char* device;

  [[nodiscard]] constexpr const char* into(Residence place) const {
    return place == Residence::device ? device : host;
  }
};

inline constexpr ImportNames dlpack_imports{"from_dlpack", "device_from_dlpack"};
inline constexpr ImportNames view_imports{"view", "device_view"};

/// The view that a consumer asks for.
struct Request {
  ImportNames names;
  Residence place;
  ElementType type;
  Extents static_extents;
  bool is_writable;
};

DataType data_type_of(ElementType type);

/// The owner whose last copy calls `release(managed)`. If there is no memory for one, this calls
/// it.
Owner adopt(void* managed, void (*release)(void*));

/// Throws unless `offer` can be viewed as `request` asks. Writes the view's extents and strides,
/// and returns its first element.
void* accept(const Offer& offer, const Request& request, std::span<index_t> extents,
             std::span<index_t> strides);

[[noreturn]] void throw_null(Residence place);
[[noreturn]] void throw_version(Residence place, std::uint32_t major, std::uint32_t minor);

// The rest is part of `weft::cuda`, as every program that needs it is.

/// Throws `ValueError` unless the current GPU can use memory of `device` at `data`, which is null
/// if there are no elements.
void check_reachable(Device device, const void* data, const char* operation);

/// Where the memory of a `DeviceView` lies; `data` is null if there are no elements.
Device device_holding(const void* data);

/// Has a consumer wait until weft's queued work lets it read `data`, or write it. The consumer is a
/// stream or, if that is null, the host.
void hand_over(const void* data, bool is_writable, const Cuda* consumer);

/// An owner that lets go of `owner` only once the current GPU has ended its work. Neither side of
/// an exchange knows on which streams the other has used the memory.
Owner outlasting_work(Owner owner);

}  // namespace detail::dlpack
}  // namespace weft

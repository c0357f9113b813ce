// Host and device data that meet without a copy, and host addresses on the device.
#include <functional>

#include <weft/device.cuh>
#include <weft/npy.hpp>

namespace weft::test {

// A kernel is only declared here, so its type may not be local to the file.
// NOLINTBEGIN(misc-use-internal-linkage)
constexpr float halved(float v) { return v / 2; }

struct Halved {
  constexpr float operator()(float v) const { return halved(v); }
};
// NOLINTEND(misc-use-internal-linkage)

namespace {

using Host = Tensor<float, dyn>;
using Device = DeviceTensor<float, dyn>;

void mixed_operands(const Host& host, const Device& device) {
#ifdef FAIL_MIXED_OPERANDS
  // error: host and device data in one expression; use to_device
  // max-lines: 20
  (void)eval((host + device) * 2);
#else
  (void)eval((to_device(host) + device) * 2);
#endif
}

void mixed_pieces(const Host& host, const Device& device) {
#ifdef FAIL_MIXED_PIECES
  // error: host and device data in one expression; use to_device
  (void)concat(host, device);
#else
  (void)concat(to_device(host), device);
#endif
}

void mixed_search(const Host& host, const Device& device) {
#ifdef FAIL_MIXED_SEARCH
  // error: host and device data in one expression; use to_device
  (void)searchsorted(host, device);
#else
  (void)searchsorted(to_device(host), device);
#endif
}

void mixed_assignment(Host& host, const Device& device) {
#ifdef FAIL_MIXED_ASSIGNMENT
  // error: host and device data in one statement; use to_device
  host = device;
#else
  host = to_host(device);
#endif
}

void wrong_executor(const Host& host) {
#ifdef FAIL_WRONG_EXECUTOR
  // error: Cpu runs host data and Cuda device data
  (void)eval(host * 2, Cuda{});
#else
  (void)eval(host * 2, Cpu{});
#endif
}

void saved_from_device(const Device& device) {
#ifdef FAIL_SAVED_FROM_DEVICE
  // error: use to_host
  save_npy("x.npy", device);
#else
  save_npy("x.npy", to_host(device));
#endif
}

void wrong_rank(const Device& device) {
#ifdef FAIL_WRONG_RANK
  // error: the ranks and static extents must agree
  // shows: cuda\.cpp:\d+:\d+: +(required from here|note: in instantiation)
  const DeviceTensor<float, dyn, dyn> result = device * 2;
#else
  const Device result = device * 2;
#endif
}

void function_pointer(const Device& device) {
#ifdef FAIL_FUNCTION_POINTER
  // error: a GPU cannot call a host's function pointer
  (void)eval(elementwise(halved, device) + elementwise(halved, device + 1));
#else
  (void)eval(elementwise(Halved{}, device));
#endif
}

void function_pointer_without_stored_operand() {
#ifdef FAIL_FUNCTION_POINTER_WITHOUT_STORED_OPERAND
  // error: a GPU cannot call a host's function pointer
  (void)eval(elementwise(halved, arange<float>(3)), Cuda{});
#else
  (void)eval(elementwise(halved, arange<float>(3)), Cpu{});
#endif
}

using detail::cuda::holds_host_address;
static_assert(holds_host_address<std::reference_wrapper<Halved>>);
static_assert(holds_host_address<decltype(std::not_fn(halved))>);
static_assert(holds_host_address<decltype(std::bind_front(halved, 1.F))>);
// NOLINTNEXTLINE(modernize-avoid-bind)
static_assert(holds_host_address<decltype(std::bind(halved, std::placeholders::_1))>);
static_assert(!holds_host_address<decltype(std::bind_front(std::plus<>{}, 1.F))>);

static_assert(std::is_convertible_v<Device&, DeviceView<const float, dyn>>);
static_assert(!std::is_constructible_v<View<float, dyn>, Device&>);
static_assert(!std::is_constructible_v<DeviceView<float, dyn>, Host&>);

}  // namespace
}  // namespace weft::test

// Host and device data that meet without a copy.
#include <weft/device.cuh>
#include <weft/npy.hpp>

namespace weft::test {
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

static_assert(std::is_convertible_v<Device&, DeviceView<const float, dyn>>);
static_assert(!std::is_constructible_v<View<float, dyn>, Device&>);
static_assert(!std::is_constructible_v<DeviceView<float, dyn>, Host&>);

}  // namespace
}  // namespace weft::test

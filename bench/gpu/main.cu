// weft_gpu_bench [FACTOR] prints the cost of a launch, and then a line for a device-to-device copy
// and for each workload.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>

#include "workload.cuh"

namespace bench {
namespace {

weft::Generator generator(1);

__global__ void do_nothing() {}

/// The least time that the host takes to queue `work`, in microseconds.
double queueing_time(const std::function<void()>& work) {
  using Clock = std::chrono::steady_clock;
  constexpr int batch = 200;  // Few enough for the driver's queue.
  std::array<double, 20> times{};
  for (double& time : times) {
    weft::synchronize();
    const Clock::time_point start = Clock::now();
    for (int i = 0; i != batch; ++i) work();
    time = std::chrono::duration<double, std::micro>(Clock::now() - start).count() / batch;
  }
  return std::ranges::min(times);
}

void measure_launches() {
  auto a = weft::device_zeros<float>(1024);
  const auto b = weft::device_zeros<float>(1024);
  const double own = queueing_time([&] { a = a + 3 * b; });
  const double bare = queueing_time([] { do_nothing<<<1, 32, 0, cudaStreamPerThread>>>(); });
  std::printf("launch: %.2f us of host time for a statement, %.2f for an empty kernel\n", own,
              bare);
}

void measure_copy(index_t count) {
  const auto from = weft::to_device(normal_values(count));
  auto to = weft::device_empty<float>(count);
  const std::size_t size = static_cast<std::size_t>(count) * sizeof(float);
  report("copy", 2 * static_cast<index_t>(size), [&] {
    const cudaError_t status =
        cudaMemcpyAsync(to.data(), from.data(), size, cudaMemcpyDefault, cudaStreamPerThread);
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
  });
}

}  // namespace

weft::Tensor<float, weft::dyn> normal_values(index_t count) {
  return weft::normal(generator, weft::shape(count));
}

weft::Tensor<std::uint8_t, weft::dyn> byte_values(index_t count) {
  return weft::randint<std::uint8_t>(generator, 0, 256, weft::shape(count));
}

void report(const char* name, index_t least_bytes, const std::function<void()>& work) {
  using Clock = std::chrono::steady_clock;
  constexpr int batch = 10;
  std::array<double, 5> times{};
  for (double& time : times) {
    weft::synchronize();
    const Clock::time_point start = Clock::now();
    for (int i = 0; i != batch; ++i) work();
    weft::synchronize();
    time = std::chrono::duration<double, std::milli>(Clock::now() - start).count() / batch;
  }
  std::ranges::sort(times);
  std::printf("%s %g %s\n", name, times[times.size() / 2], std::to_string(least_bytes).c_str());
  std::fflush(stdout);
}

void require_agreement(const char* name, double share_that_differs) {
  if (share_that_differs <= 1e-4) return;
  throw std::runtime_error(std::string(name) + ": a share of " +
                           std::to_string(share_that_differs) +
                           " of the result differs from the CPU's");
}

}  // namespace bench

int main(int count, char** arguments) {
  try {
    bench::Sizes sizes;
    if (count > 1) sizes.factor = std::stod(arguments[1]);
    bench::measure_launches();
    bench::measure_copy(sizes.n());
    bench::run_elementwise(sizes);
    bench::run_reductions(sizes);
    bench::run_distributions(sizes);
    bench::run_everyday(sizes);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weft_gpu_bench: %s\n", error.what());
    return 1;
  }
}

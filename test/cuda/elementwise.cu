// The GPU's kernel is built from the same formulas as the CPU's loop, and gives the same bits. Its
// body always runs on the host; the kernel itself runs where there is a GPU.
#include <cstdint>
#include <cstring>
#include <random>

#include <cuda_runtime.h>
#include <doctest/doctest.h>

#include <weft/engine/cuda_launch.cuh>
#include <weft/weft.hpp>

namespace {

using namespace weft;

bool has_gpu() {
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
}

/// Memory that the host can read, and the GPU too if `on_gpu`.
class SharedMemory {
 public:
  explicit SharedMemory(bool on_gpu) : on_gpu_(on_gpu) {
    if (on_gpu) REQUIRE(cudaMallocManaged(&start_, bytes) == cudaSuccess);
    if (!on_gpu) start_ = ::operator new(bytes);
    next_ = static_cast<std::byte*>(start_);
  }
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory() { on_gpu_ ? static_cast<void>(cudaFree(start_)) : ::operator delete(start_); }

  /// Seeded values between -100 and 100.
  template <element T, detail::any_shape S>
  auto random(const S& shape) {
    auto* data = reinterpret_cast<T*>(next_);
    next_ += detail::round_up(shape.size() * index_t{sizeof(T)}, detail::cache_line);
    std::uniform_real_distribution<double> values(std::is_signed_v<T> ? -100 : 0, 100);
    for (index_t i = 0; i != shape.size(); ++i) data[i] = static_cast<T>(values(engine_));
    return view(data, shape);
  }

  /// Checks that the kernel and the CPU agree on `e`.
  template <expression E>
  void check(const E& e) {
    using T = typename E::value_type;
    const auto result = random<T>(e.shape());
    const auto launch = detail::cuda::map_launch(detail::node_of(result), detail::node_of(e));
    if (on_gpu_) {
      detail::cuda::map_elements<<<7, 128>>>(launch);
      REQUIRE(cudaGetLastError() == cudaSuccess);
      REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    } else {
      for (index_t i = 0; i != launch.size; ++i) detail::cuda::map_element(launch, i);
    }
    const auto expected = eval(e);
    CHECK(std::memcmp(result.data(), expected.data(),
                      static_cast<std::size_t>(e.size()) * sizeof(T)) == 0);
  }

 private:
  static constexpr std::size_t bytes = std::size_t{1} << 20U;
  bool on_gpu_;
  void* start_ = nullptr;
  std::byte* next_;
  std::mt19937 engine_{1};
};

void check_trees(bool on_gpu) {
  SharedMemory memory(on_gpu);
  const auto x = memory.random<float>(shape(37, 53));
  const auto row = memory.random<float>(shape(53));
  const auto column = memory.random<double>(shape(37, dim<1>));
  const auto pixels = memory.random<std::uint8_t>(shape(53, 37));
  const auto counts = memory.random<std::int32_t>(shape(37, 53));

  memory.check((transpose(pixels) / 255.F - row) * x + 0.5);
  memory.check(where(x > row && counts != 3, maximum(x, row), sqrt(abs(x)))(range({}, {}, -2)));
  memory.check(((counts / 7) << (counts & 3)) + cast<std::int8_t>(x * 3) + arange<int>(53));
  Generator gen(1);
  memory.check(transpose(x * bernoulli(gen, 0.9, x.shape()) + uniform(gen, -1, 2, row.shape())));
  memory.check(randint(gen, -5, 3'000'000'000, x.shape()) + uniform<double>(gen, x.shape()));
  // The check of a tensor parameter is left out, since it is a stage that only the CPU has.
  memory.check(detail::sample_discrete<bool, detail::BelowProbability>(
      gen, x.shape(), detail::node_of(abs(x) / 100)));
  // A CPU without FMA rounds these differently from a GPU.
  if (!on_gpu || detail::has_fma) {
    memory.check(
        let(gelu(x / 20 + row), [&](auto v) { return v * v + sin(column) * exp(row / 9); }));
    const auto draws = shape(20'000);
    memory.check(normal(gen, 1, 2, draws) * exponential(gen, draws) + gumbel(gen, draws));
    memory.check(normal<double>(gen, draws) + gumbel<double>(gen, draws));
  }
}

}  // namespace

TEST_CASE("the kernel's body, run on the host, gives the bits of the CPU loop") {
  check_trees(false);
}

TEST_CASE("the kernel, run on a GPU, gives the bits of the CPU loop" * doctest::skip(!has_gpu())) {
  check_trees(true);
}

// Checks a workload against the CPU, and times it on the GPU.
#pragma once

#include <cstdint>
#include <functional>

#include <weft/cuda.cuh>

namespace bench {

using weft::index_t;

/// The sizes of the CPU's benchmark, with sixteen times the leading extent unless that is changed.
struct Sizes {
  double factor = 16;

  [[nodiscard]] index_t times(index_t extent) const {
    return static_cast<index_t>(factor * static_cast<double>(extent)) + (factor < 1 ? 3 : 0);
  }
  [[nodiscard]] index_t n() const { return times(index_t{1} << 24U); }
  [[nodiscard]] index_t rows() const { return times(r); }

  static constexpr index_t r = 4096;
};

/// The same elements on both sides.
template <class Host>
struct Operand {
  explicit Operand(Host values) : host(std::move(values)), device(weft::to_device(host)) {}

  [[nodiscard]] index_t bytes() const {
    return host.size() * index_t{sizeof(typename Host::value_type)};
  }

  Host host;
  decltype(weft::to_device(host)) device;
};

/// Seeded standard normal values, and bytes.
weft::Tensor<float, weft::dyn> normal_values(index_t count);
weft::Tensor<std::uint8_t, weft::dyn> byte_values(index_t count);

template <class... Extents>
auto input(Extents... extents) {
  return Operand(weft::eval(weft::reshape(normal_values((extents * ...)), extents...)));
}

template <class... Extents>
auto bytes(Extents... extents) {
  return Operand(weft::eval(weft::reshape(byte_values((extents * ...)), extents...)));
}

template <class T = float, class... Extents>
auto output(Extents... extents) {
  return Operand(weft::zeros<T>(extents...));
}

/// Prints the name, the median time of `work` in milliseconds, and the least bytes that it moves.
void report(const char* name, index_t least_bytes, const std::function<void()>& work);

/// Throws unless nearly all of a result is the CPU's. A near tie may go either way.
void require_agreement(const char* name, double share_that_differs);

/// Runs `statement(out, inputs...)`, which moves each of them once and `extra_bytes` besides.
template <class Statement, class Out, class... Inputs>
void measure(const char* name, index_t extra_bytes, const Statement& statement, Out out,
             Inputs... inputs) {
  statement(out.host, inputs.host...);
  statement(out.device, inputs.device...);
  const auto actual = weft::to_host(out.device);
  const auto expected = weft::cast<double>(out.host);
  require_agreement(name, mean(!(abs(actual - expected) <= 1e-4 * (1 + abs(expected)))).item());
  report(name, (out.bytes() + ... + inputs.bytes()) + extra_bytes,
         [&] { statement(out.device, inputs.device...); });
}

void run_elementwise(const Sizes& sizes);
void run_reductions(const Sizes& sizes);
void run_distributions(const Sizes& sizes);
void run_everyday(const Sizes& sizes);

}  // namespace bench

#include "kernels.hpp"

namespace app {

std::string level_seen_by_inline() { return level_of_inline(); }

std::unique_ptr<Probe> make_probe() { return std::make_unique<Probe>(); }

std::string plan_of_sum(const Vector& x) { return explain(x + x).description; }

weft::Tensor<float, weft::dyn, weft::dyn> triad(const weft::Ref<float, weft::dyn, weft::dyn>& b,
                                                const weft::Ref<float, weft::dyn, weft::dyn>& c) {
  ++calls;
  ++calls_on_thread;
  if (b.size() == 0) throw Refusal("empty");
  return transpose(b + 3 * c);
}

template <weft::element T>
std::pair<std::string, double> total(const weft::Tensor<T, weft::dyn>& x) {
  return {compiled_level, sum(x).item()};
}
template std::pair<std::string, double> total(const Vector& x);

}  // namespace app

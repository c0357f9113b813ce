// What a user's kernel files give the rest of the program, with each thing that could go wrong when
// they are compiled three times.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <weft/weft.hpp>

namespace app {

using Vector = weft::Tensor<float, weft::dyn>;

/// The level of the file that this is compiled in. It differs on purpose, to show whose copy runs.
constexpr const char* compiled_level =
#if defined(__AVX512F__)
    "AVX-512";
#elif defined(__AVX2__)
    "AVX2";
#else
    "SSE2";
#endif

/// An inline function and a vtable that the kernels and the rest of the program both have.
__attribute__((noinline)) inline std::string level_of_inline() { return compiled_level; }

struct Probe {
  virtual ~Probe() = default;
  [[nodiscard]] virtual std::string level() const { return compiled_level; }
};

/// State in a header, of which a program has one copy.
inline std::vector<std::string>& journal() {
  static std::vector<std::string> entries;
  return entries;
}
inline thread_local int calls_on_thread = 0;
extern int calls;

struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string level_seen_by_inline();
std::unique_ptr<Probe> make_probe();
std::string plan_of_sum(const Vector& x);

/// `b + 3 * c`, transposed. Throws `Refusal` if they are empty.
weft::Tensor<float, weft::dyn, weft::dyn> triad(const weft::Ref<float, weft::dyn, weft::dyn>& b,
                                                const weft::Ref<float, weft::dyn, weft::dyn>& c);

/// An element of a table that is computed before `main`.
float from_table(int index);

/// The same by a vtable that only the kernels' files have, and by a pointer that they set.
struct Table {
  virtual ~Table() = default;
  [[nodiscard]] virtual float at(int index) const;
};
extern float (*const table_reader)(int);

/// The level that ran, and the sum.
template <weft::element T>
std::pair<std::string, double> total(const weft::Tensor<T, weft::dyn>& x);

}  // namespace app

// Short static axes, which a nest takes apart by shuffles.
#include <cstdint>

#include "nest/support.hpp"

namespace weft::test {
namespace {

template <element T, index_t Members>
void check_tuples() {
  CAPTURE(Members);
  for (const index_t n : lengths) {
    check_nest([](const auto& x, const auto& w) { return x * w + max(x, last, keepdims); },
               guarded<T>(shape(n, dim<Members>), 0, 15), guarded<T>(shape(dim<Members>), 0, 15));
  }
}

TEST_CASE("tuples of any length and type come apart and go together again") {
  check_tuples<float, 2>();
  check_tuples<float, 3>();
  check_tuples<float, 4>();
  check_tuples<float, 7>();
  check_tuples<double, 9>();
  check_tuples<std::uint8_t, 3>();
  check_tuples<std::int16_t, 6>();
}

TEST_CASE("short axes may come first, lie between long ones, or be several") {
  for (const index_t n : lengths) {
    check_nest([](const auto& x) { return x - mean(x, axis<0>, keepdims); },
               guarded(shape(dim<3>, n)));
    check_nest([](const auto& x) { return argmax(x, axes<1, 3>); },
               guarded(shape(2, dim<2>, n, dim<3>)));
    check_nest([](const auto& a, const auto& b) { return sum(a * b, axis<2>); },
               guarded(shape(n, dim<2>, dim<3>, dim<1>)),
               guarded(shape(n, dim<1>, dim<3>, dim<2>)));
  }
}

TEST_CASE("a short sum or product that leaves the range of float on its way is right") {
  constexpr float huge = 0x1p127F;
  const auto pairs = tensor<float>({{huge, huge}, {huge, -huge}, {0, -3}});
  CHECK(values(mean(pairs, last)) == Values{huge, 0, -1.5});
  CHECK(values(sum(tensor<float>({{huge, huge, -huge}}), last)) == Values{huge});
  const auto six = tensor<float>(
      {{huge, huge, huge, 0x1p-126F, 0x1p-126F, 0x1p-126F}, {huge, huge, huge, huge, huge, 0}});
  CHECK(values(prod(six, last)) == Values{8, 0});
  const auto three =
      tensor<double>({{0x1p1000, 0x1p1000, 0x1p-1000}, {0x1p-600, 0x1p-600, 0x1p700}});
  CHECK(values(prod(three, last)) == Values{0x1p1000, 0x1p-500});
}

TEST_CASE("a small static statement needs no loop") {
  check_nest([](const auto& a, const auto& v) { return sum(a * v, last) + v; },
             guarded(shape(dim<3>, dim<3>)), guarded(shape(dim<3>)));
}

TEST_CASE("forces between all pairs, whose tree holds one subtree many times") {
  const auto forces = [](const auto& own, const auto& others) {
    const auto d = own - others;
    const auto w = 1 / (sum(square(d), last, keepdims) + 1);
    return sum(w * w * (w - w * w) * d, axis<1>);
  };
  for (const index_t n : {5, 17, 70}) {
    check_nest(forces, guarded(shape(n, dim<1>, dim<3>)), guarded(shape(40, dim<3>)));
  }
}

}  // namespace
}  // namespace weft::test

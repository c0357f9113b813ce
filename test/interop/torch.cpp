// <weft/torch.hpp>, with PyTorch's C++ library.
#include <cstdint>

#include <ATen/Functions.h>

#include <weft/torch.hpp>
// PyTorch has a macro of this name.
#undef CHECK
#include <doctest/doctest.h>

#include <weft/weft.hpp>

namespace weft::test {
namespace {

template <element T>
void check_both_ways(at::ScalarType type) {
  const at::Tensor whole = at::arange(60).reshape({3, 4, 5}).to(type);
  const at::Tensor part = whole.permute({2, 0, 1}).slice(0, 1, 5, 2);
  const View<T, dyn, 3, dyn> seen = view<T, dyn, 3, dyn>(part);
  CHECK(seen(1, 2, 3) == static_cast<T>(58));
  const at::Tensor back = to_torch(seen);
  CHECK((back.scalar_type() == type));
  CHECK(back.data_ptr() == part.data_ptr());
  CHECK(back.strides() == part.strides());
  CHECK(back.equal(part));
}

TEST_CASE("every type passes both ways, with its strides") {
  check_both_ways<bool>(at::kBool);
  check_both_ways<std::int8_t>(at::kChar);
  check_both_ways<std::int16_t>(at::kShort);
  check_both_ways<std::int32_t>(at::kInt);
  check_both_ways<std::int64_t>(at::kLong);
  check_both_ways<std::uint8_t>(at::kByte);
  check_both_ways<std::uint16_t>(at::kUInt16);
  check_both_ways<std::uint32_t>(at::kUInt32);
  check_both_ways<std::uint64_t>(at::kUInt64);
  check_both_ways<float16>(at::kHalf);
  check_both_ways<bfloat16>(at::kBFloat16);
  check_both_ways<float>(at::kFloat);
  check_both_ways<double>(at::kDouble);
}

TEST_CASE("rank 0, no elements and broadcasts pass") {
  CHECK(to_torch(view<const float>(at::full({}, 2.5)) * 2).item<float>() == 5);
  CHECK(to_torch(view<float, dyn, dyn>(at::zeros({0, 3}))).sizes() == at::IntArrayRef{0, 3});
  CHECK(sum(view<const float, dyn, dyn>(at::ones({3}).expand({4, 3}))).item() == 12);
}

TEST_CASE("each side keeps the other's memory alive") {
  at::Tensor given = at::ones({1000});
  const auto seen = view<const float, dyn>(given);
  given.set_(at::zeros({1000}));
  const at::Tensor result = to_torch(seen + 1);
  const auto later = zeros<float>(1000);
  CHECK(result.sum().item<float>() == 2000);
}

TEST_CASE("a write reaches no lazy copy, and mark_written tells autograd of it") {
  const at::Tensor x = at::ones({3});
  const at::Tensor copy = at::_lazy_clone(x);
  view<float, 3>(x) = 7;
  CHECK(copy.sum().item<float>() == 3);

  const at::Tensor weights = at::ones({3}).requires_grad_();
  const at::Tensor loss = (weights * x).sum();
  mark_written(x);
  CHECK_THROWS_WITH(loss.backward(), doctest::Contains("modified by an inplace operation"));
}

TEST_CASE("a tensor that cannot be viewed is refused by its cause") {
  const auto refuses = [](const at::Tensor& tensor, const char* cause) {
    CHECK_THROWS_WITH_AS((view<const float, dyn>(tensor)), doctest::Contains(cause), ValueError);
  };
  refuses({}, "undefined");
  refuses(at::ones({2}, at::kDouble), "view: the tensor holds float64, not float32");
  refuses(at::ones({2}, at::kComplexFloat), "complex64");
  refuses(at::ones({2}).to_sparse(), "to_dense");
  refuses(at::_neg_view(at::ones({2})), "resolve_neg");
  refuses(at::ones({2}, at::kMeta), "meta");
  refuses(at::_efficientzerotensor({2}), "no memory of its own");
  const at::Tensor freed = at::ones({8}).slice(0, 4);
  freed.storage().set_nbytes(0);
  refuses(freed, "outside its storage");
  CHECK_THROWS_AS((view<float, dyn>(at::ones({2, 2}))), ShapeError);
  CHECK_THROWS_AS((view<float, 3>(at::ones({2}))), ShapeError);
  CHECK_THROWS_AS(to_torch(ones<float>(3)(range({}, {}, -1))), ValueError);
}

}  // namespace
}  // namespace weft::test

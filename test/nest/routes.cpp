// What the guard leaves to the planner, and what `explain` says of that.
#include <cfenv>
#include <cstdint>
#include <string>

#include "nest/support.hpp"

namespace weft::test {
namespace {

void check_refused(const Plan& plan, const char* reason) {
  CHECK(plan.route == Route::planner);
  CHECK_MESSAGE(plan.description.find(reason) != std::string::npos, plan.description);
}

TEST_CASE("explain names what the types show") {
  Generator generator(1);
  auto x = zeros<float>(4, 4);
  auto row = zeros<float>(4);
  check_refused(explain(softmax(x)(1)), "a slice");
  check_refused(explain(exp(broadcast_to(-row, x.shape()))), "broadcast_to");
  check_refused(explain(uniform(generator, shape(4, dim<3>))), "a sampler");
  check_refused(explain(store(x, 1), store(row, 2)), "differ in shape");
  check_refused(explain(let(x * 2, [](const auto& v) { return v + transpose(v); })), "two ways");
}

TEST_CASE("explain names what the guard finds") {
  auto x = zeros<float>(40, 40);
  const auto top = x(range(0, 20));
  check_refused(explain(x(range(0, 0)) * top(range(0, 1))), "extent is 0");
  check_refused(explain(x * exp(zeros<float>(40, 1))), "dynamic extent of 1");
  check_refused(explain(exp(broadcast_to(x(0), x.shape()))), "stride of 0");
  check_refused(explain(store(top, top * x(range(1, 21)))), "overlaps");
  check_refused(explain(x * transpose(x)), "not contiguous");
  check_refused(explain(x * x(range({}, {}, -1))), "reversed");
}

TEST_CASE("explain names what the planner does faster") {
  const auto large = [](index_t rows, index_t columns) {
    static const auto memory = empty<float>(index_t{1} << 24U);
    return view(memory.data(), rows, columns);
  };
  Generator generator(1);
  check_refused(explain(uniform(generator, shape(100'000))), "random values");
  check_refused(explain(sum(large(100'000, 3), last)), "very short");
  check_refused(explain(sum(large(1000, 3), last)), "very short");
  check_refused(explain(sum(large(1, 1 << 24), last)), "too few");
  check_refused(explain(sum(large(4096, 4096), axis<0>)), "columns");
  check_refused(explain(large(40, 100'000) * exp(large(1, 100'000)(0))), "between loops");
  check_refused(explain(large(4096, 4096) * large(4096, 4096)), "results outgrow");
}

TEST_CASE("a small static shape takes a nest if it is dense, and is right if it is not") {
  for (const index_t pitch : {4, 5}) {
    auto memory = counting<int>(20);
    auto x = strided_view(memory.data(), Shape<4, 4>{}, {pitch, 1});
    const auto e = x * x + tensor<int>(1);
    CHECK(explain(store(x, e)).route == (pitch == 4 ? Route::nest : Route::planner));
    assign(x, e);
    for (index_t i = 0; i != 20; ++i) {
      CHECK(memory(i) == (i < 4 * pitch && i % pitch < 4 ? i * i + 1 : i));
    }
  }
}

TEST_CASE("a bad index leaves a destination of any size as it was") {
  const auto table = vector_of({5, 6, 7});
  for (const index_t n : {1, 100, 200'000}) {
    auto indices = ones<int>(n);
    auto out = zeros<int>(n);
    CHECK(explain(store(out, take(table, indices))).route == Route::nest);
    indices(-1) = 3;
    CHECK_THROWS_AS(assign(out, take(table, indices)), IndexError);
    CHECK(values(out) == repeated(0, n));
    indices(-1) = -2;
    assign(out, take(table, indices));
    CHECK(values(out) == repeated(6, n));
  }
}

TEST_CASE("the spare lanes after a gather or a user's function raise no trap") {
  const auto x = full<float>(2, 3);
  std::feclearexcept(FE_ALL_EXCEPT);
  const auto gathered = eval(1 / take(x, ones<int>(3)));
  const auto computed = eval(1 / elementwise([](float v) { return v; }, x));
  CHECK(std::fetestexcept(FE_DIVBYZERO | FE_INVALID) == 0);
  CHECK(values(gathered) == repeated(0.5, 3));
  CHECK(values(computed) == repeated(0.5, 3));
}

TEST_CASE("a gather of cheap arithmetic computes only what it reads") {
  const auto images = counting<std::uint8_t>(500, 40);
  const auto means = counting<float>(40);
  const auto batch = take(images / 2.F - means, vector_of({3, -1}));
  CHECK(explain(batch).scratch_bytes < 1000);
  CHECK(batch(0, 5).item() == 125 / 2.F - 5);
  CHECK(batch(1, 39).item() == 19'999 % 256 / 2.F - 39);
  CHECK(take(cast<long long>(means + means), 3).item() == 6);
}

}  // namespace
}  // namespace weft::test

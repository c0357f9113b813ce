// When the BLAS runs, and what that does to the process.
#include <atomic>
#include <cstdlib>
#include <thread>

#include <dlfcn.h>

#include "reference.hpp"

namespace weft::test {

#ifdef WEFT_TEST_BLAS
constexpr const char* large_method = "by CBLAS";
// So that the suite also reaches an OpenBLAS that does not know this CPU.
[[maybe_unused]] const int limited_level = setenv("WEFT_MAX_CPU_LEVEL", "SSE2", 1);
#else
constexpr const char* large_method = "by weft's kernel, since no library for this CPU is available";
#endif

TEST_CASE("explain says which code multiplies") {
  const auto a = filled(200, 200);
  std::string line = "matmul of (200, 200) by (200, 200), ";
  line += large_method;
  CHECK(plan_says(matmul(a, a), line));
  CHECK(plan_says(matmul(a, transpose(a)), large_method));
  CHECK(explain(matmul(a, transpose(a))).scratch_bytes == 0);
  CHECK(plan_says(matmul(filled(3, 2, 50, 200), filled(1, 1, 200, 9)), "(300, 200) by (200, 9)"));
  CHECK(plan_says(matmul(filled(9, 2, 4, 4), filled(9, 2, 4, 4)), "18 times, by weft's kernel"));
  CHECK(plan_says(matmul(filled<int>(50, 50), filled<int>(50, 50)), "by weft's kernel"));
#ifdef WEFT_TEST_BLAS
  CHECK(plan_says(matmul(a, filled(200, 1)), "by CBLAS gemv"));
  CHECK(plan_says(matmul(a, flip(a)), "on copies"));
#endif
}

TEST_CASE("extents and strides that an int does not hold stay away from the BLAS") {
  constexpr index_t huge = index_t{1} << 31;
  const auto a = filled(200, 200);
  const auto deep = broadcast_to(filled(1, 1), shape(200, huge));
  CHECK(plan_says(matmul(deep, transpose(deep)), "for its type, extents or strides"));
  const auto far_apart = strided_view(a.data(), shape(2, 200), {huge, 1});
  CHECK(plan_says(matmul(far_apart, a), "for its type, extents or strides"));
}

TEST_CASE("callers with different thread counts multiply at once") {
#ifdef WEFT_TEST_BLAS
  void* const blas = dlopen(WEFT_TEST_BLAS, RTLD_NOW);
  REQUIRE(blas != nullptr);
  const auto set_count = reinterpret_cast<void (*)(int)>(dlsym(blas, "openblas_set_num_threads"));
  const auto count = reinterpret_cast<int (*)()>(dlsym(blas, "openblas_get_num_threads"));
  if (set_count != nullptr) set_count(2);
#endif
  const auto a = filled(700, 400);
  const auto b = filled(400, 18);
  const Numbers expected = plain_product(numbers_of(a), numbers_of(b));
  std::atomic<int> wrong{0};
  const auto multiply = [&](int threads) {
    for (int turn = 0; turn != 5; ++turn)
      wrong += numbers_of(eval(matmul(a, b), Cpu{.threads = threads})).values != expected.values;
  };
  {
    const std::jthread first(multiply, 1);
    const std::jthread second(multiply, 2);
    multiply(3);
  }
  CHECK(wrong == 0);
#ifdef WEFT_TEST_BLAS
  // The program's own setting is back.
  if (count != nullptr) CHECK(count() == 2);
#endif
}

}  // namespace weft::test

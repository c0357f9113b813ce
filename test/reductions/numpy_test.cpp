// Values, shapes and types of results, as NumPy and SciPy have them.
#include <cstdint>
#include <string>

#include <doctest/doctest.h>

#include <weft/npy.hpp>
#include <weft/weft.hpp>

#include "npy/folder.hpp"
#include "support/trials.hpp"
#include "support/values.hpp"

namespace weft::test {
namespace {

/// Writes an operand, and then results for it, as numpy_side.py expects them.
class Record {
 public:
  /// `axes` has a digit for each reduced axis.
  Record(const Folder& folder, const std::string& name, const Array& x, const std::string& axes,
         bool keeps_axes)
      : stem_((folder / name).string()), suffix_("," + axes + (keeps_axes ? ",1.npy" : ",0.npy")) {
    const Array dense(x.type(), x.extents());
    dense.write(x.read());
    save_as(stem_ + ".npy", x.type(), x.extents(), dense.view<std::uint8_t, 3>().data());
  }

  template <expression E>
  void operator()(const char* function, const E& e) const {
    const auto result = eval(e);
    save(function, type_of<typename E::value_type>, result.shape().extents(), result.data());
  }

 private:
  [[gnu::noinline]] void save(const char* function, Type type, std::span<const index_t> extents,
                              const void* data) const {
    save_as(stem_ + "," + function + suffix_, type, extents, data);
  }

  static void save_as(const std::string& path, Type type, std::span<const index_t> extents,
                      const void* data) {
    detail::io::npy::save(path, {type, {extents.begin(), extents.end()}, {}, data});
  }

  std::string stem_;
  std::string suffix_;
};

/// Operands from `low` up to `high` in several shapes and layouts. For a floating type, the last
/// one has NaN and infinities in it.
std::vector<Array> operands(Type type, Real low, Real high) {
  Random random(static_cast<unsigned>(type.bytes));
  std::vector<Array> arrays;
  for (const Indices& extents :
       std::vector<Indices>{{1, 1, 1}, {2, 33, 3}, {3, 2, 2100}, {70, 9, 1}, {5, 40, 37}}) {
    arrays.push_back(random_array(random, type, extents, random_layout(random, 3), low, high));
  }
  if (type != type_of<float> && type != type_of<double>) return arrays;
  arrays.push_back(random_array(random, type, {3, 12, 19}, {}, low, high));
  std::vector<Real> numbers = arrays.back().read();
  numbers[3] = not_a_number;
  numbers[40] = numbers[100] = infinity;
  numbers[101] = numbers[400] = -infinity;
  arrays.back().write(numbers);
  return arrays;
}

template <expression E, class... Options>
void record_exact(const Record& record, const E& x, Options... options) {
  record("sum", sum(x, options...));
  record("prod", prod(x, options...));
  record("min", min(x, options...));
  record("max", max(x, options...));
  record("argmin", argmin(x, options...));
  record("argmax", argmax(x, options...));
  record("any_of", any_of(x, options...));
  record("all_of", all_of(x, options...));
}

template <expression E, class... Options>
void record_floating(const Record& record, const E& x, Options... options) {
  record("mean", mean(x, options...));
  record("var", var(x, options...));
  record("stddev", stddev(x, options...));
  record("logsumexp", logsumexp(x, options...));
}

/// The reductions that pass over NaN, with no NaN, with many, and with rows of nothing else.
template <element T, class... Options>
void compare_past_nan(const char* axes, bool keeps_axes, Options... options) {
  const Folder folder;
  int count = 0;
  for (const Real cutoff : {0.0L, 1.0L, 1.55L}) {
    for (const Array& array : operands(type_of<T>, 0.5, 1.6L)) {
      const auto x = array.view<T, 3>();
      assign(x, where(x < cutoff, not_a_number, x));
      const Record record(folder, std::to_string(count++), array, axes, keeps_axes);
      record("nansum", nansum(x, options...));
      record("nanmean", nanmean(x, options...));
      record("nanmin", nanmin(x, options...));
      record("nanmax", nanmax(x, options...));
    }
  }
  folder.run_numpy("check_results", "reductions");
}

/// Has NumPy check what `write(record, x)` records for each operand.
template <element T, class Write>
void compare(const char* axes, bool keeps_axes, Real low, Real high, const Write& write) {
  const Folder folder;
  int count = 0;
  for (const Array& x : operands(type_of<T>, low, high)) {
    write(Record(folder, std::to_string(count++), x, axes, keeps_axes), x.view<T, 3>());
  }
  folder.run_numpy("check_results", "reductions");
}

TEST_CASE("float agrees with NumPy over the last axis") {
  compare<float>("2", false, 0.5, 1.6L, [](const Record& record, const auto& x) {
    record_exact(record, x, axis<-1>);
    record_floating(record, x, axis<-1>);
    record("softmax", softmax(x));
    record("log_softmax", log_softmax(x));
    record("layer_norm", layer_norm(x));
    record("rms_norm", rms_norm(x));
    record("sample_var", var(x, axis<-1>, Correction{1}));
    record("corrected_stddev", stddev(x, axis<-1>, Correction{2.5}));
  });
}

TEST_CASE("double agrees with NumPy over two axes that are kept") {
  compare<double>("02", true, 0.5, 1.6L, [](const Record& record, const auto& x) {
    record_exact(record, x, axes<0, 2>, keepdims);
    record_floating(record, x, axes<0, 2>, keepdims);
    record("sample_var", var(x, axes<0, 2>, keepdims, Correction{1}));
    record("softmax", softmax(x, axes<0, 2>));
    record("log_softmax", log_softmax(x, axes<0, 2>));
  });
}

TEST_CASE("NaN is passed over as in NumPy") {
  compare_past_nan<float>("2", false, axis<-1>);
  compare_past_nan<double>("0", true, axis<0>, keepdims);
}

TEST_CASE("uint8 agrees with NumPy over the first axis") {
  compare<std::uint8_t>("0", false, 0, 256, [](const Record& record, const auto& x) {
    record_exact(record, x, axis<0>);
    record_floating(record, x, axis<0>);
    record("count_nonzero", count_nonzero(x, axis<0>));
    record("nansum", nansum(x, axis<0>));
    record("nanmean", nanmean(x, axis<0>));
    record("nanmax", nanmax(x, axis<0>));
  });
}

TEST_CASE("int32 agrees with NumPy over everything") {
  compare<std::int32_t>("012", false, -0x1p31L, 0x1p31L, [](const Record& record, const auto& x) {
    record("sum", sum(x));
    record("min", min(x));
    record("argmax", argmax(x));
    record("var", var(x));
    record("sample_var", var(x, Correction{1}));
  });
}

TEST_CASE("int16 agrees with NumPy over the middle axis") {
  compare<std::int16_t>("1", true, -32768, 32768, [](const Record& record, const auto& x) {
    record("sum", sum(x, axis<1>, keepdims));
    record("max", max(x, axis<1>, keepdims));
  });
}

TEST_CASE("uint64 agrees with NumPy where sums wrap") {
  compare<std::uint64_t>("12", false, 0, 0x1p64L, [](const Record& record, const auto& x) {
    record("sum", sum(x, axes<1, 2>));
    record("mean", mean(x, axes<1, 2>));
    record("argmin", argmin(x, axes<1, 2>));
  });
}

TEST_CASE("bool agrees with NumPy") {
  compare<bool>("2", false, 0, 2, [](const Record& record, const auto& x) {
    record("sum", sum(x, axis<2>));
    record("mean", mean(x, axis<2>));
    record("argmax", argmax(x, axis<2>));
    record("any_of", any_of(x, axis<2>));
    record("all_of", all_of(x, axis<2>));
  });
}

}  // namespace
}  // namespace weft::test

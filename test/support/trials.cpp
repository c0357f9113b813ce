#include <algorithm>
#include <cmath>
#include <sstream>

#include "support/trials.hpp"

namespace weft::test {
namespace {

/// Some trials, with operands of about the same size.
struct Round {
  int trials;
  index_t fewest_elements;
  index_t most_elements;
};

/// Within a tile, past one block, and past one thread's share.
constexpr std::array<Round, 3> rounds{{{16, 1, 5000}, {3, 10000, 50000}, {1, 140000, 300000}}};

Indices random_extents(Random& random, const Round& round, const Needs& needs) {
  const Indices choices{1, 1, 2, 3, 7, 8, 9, 16, 31, 33, 64, 100, 513, 5000, 20011, 270001};
  while (true) {
    Indices extents(3);
    for (index_t& extent : extents) extent = pick_from(random, choices);
    if (needs.is_square) extents[2] = extents[0];
    const index_t size = extents[0] * extents[1] * extents[2];
    if (size >= round.fewest_elements && size <= round.most_elements) return extents;
  }
}

/// Often row-major, where the planner fuses most.
Layout some_layout(Random& random, std::size_t rank) {
  return pick(random, 3) == 0 ? Layout{} : random_layout(random, rank);
}

/// Now and then gives one axis a stride of 0, and says whether it did.
bool repeat_an_axis(Random& random, Layout& layout) {
  if (layout.steps.empty() || pick(random, 4) != 0) return false;
  const auto axis = static_cast<std::size_t>(pick(random, 3));
  layout.steps[axis] = 0;
  layout.padding[axis] = 1;
  return true;
}

/// The first element that is further off than a few roundings in float explain, or else "".
std::string first_mismatch(const std::vector<Real>& found, const plain::Grid& expected, Type type) {
  const Real tolerance = type == type_of<index_t> ? 0 : 2e-6L;
  for (std::size_t i = 0; i != found.size(); ++i) {
    const Real wanted = expected.numbers[i];
    if (std::abs(found[i] - wanted) <= tolerance * (std::abs(wanted) + 1)) continue;
    std::ostringstream text;
    text.precision(9);
    text << "element " << i << " is " << found[i] << ", not " << wanted;
    return text.str();
  }
  return {};
}

Array second_operand(Random& random, Type type, const Indices& extents, const Needs& needs) {
  Layout layout = some_layout(random, 3);
  repeat_an_axis(random, layout);
  if (!needs.indexed_axis) return random_array(random, type, extents, layout, 0.5, 2.5);
  const auto extent = static_cast<Real>(extents[*needs.indexed_axis]);
  return random_array(random, type, extents, layout, -extent - 0.9L, extent);
}

void run_trial(Random& random, const Subject& subject, const Indices& extents, const Needs& needs) {
  Layout layout = some_layout(random, 3);
  const bool repeats = repeat_an_axis(random, layout);
  const Array x = random_array(random, type_of<float>, extents, layout, 0.5, 2.5);
  const Array y = second_operand(random, subject.second_operand, extents, needs);
  const plain::Grid expected = subject.expect(plain::Grid(x), plain::Grid(y));
  const Array out(subject.result, expected.extents, some_layout(random, expected.extents.size()));
  INFO("x: ", x, "; y: ", y, "; out: ", out);

  REQUIRE(subject.run(out, x, y, {.threads = 1}));
  const std::vector<Real> found = out.read();
  CHECK(first_mismatch(found, expected, out.type()) == "");
  for (const int threads : {2, 3, 7}) {
    if (x.size() < rounds[1].fewest_elements) break;
    out.write(std::vector<Real>(found.size(), -1));
    subject.run(out, x, y, {.threads = threads});
    CHECK_MESSAGE((out.read() == found), "at ", threads, " threads");
  }
  CHECK(out.canaries_live());

  if (repeats || out.extents() != extents || out.type() != x.type()) return;
  subject.run(x, x, y, {.threads = 3});
  CHECK_MESSAGE(first_mismatch(x.read(), expected, x.type()) == "", "in place");
}

}  // namespace

void run_trials(const std::string& name, const Subject& subject, const Needs& needs) {
  INFO(name);
  std::vector<unsigned> seeds(name.begin(), name.end());
  seeds.push_back(doctest::getContextOptions()->rand_seed);
  std::seed_seq sequence(seeds.begin(), seeds.end());
  Random random(sequence);
  for (const Round& round : rounds) {
    for (int trial = 0; trial != round.trials; ++trial) {
      run_trial(random, subject, random_extents(random, round, needs), needs);
    }
  }
}

Array random_array(Random& random, Type type, const Indices& extents, const Layout& layout,
                   Real low, Real high) {
  Array array(type, extents, layout);
  std::vector<Real> numbers(static_cast<std::size_t>(array.size()));
  const Real unit = (high - low) * 0x1p-53L;
  for (Real& number : numbers) number = low + static_cast<Real>(random() >> 11U) * unit;
  array.write(numbers);
  return array;
}

}  // namespace weft::test

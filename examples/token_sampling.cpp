// Draws a language model's next token for a batch of requests, each with its own repetition
// penalty, temperature, top-k and top-p, and shows how often each token comes up.
#include <array>
#include <cstdio>
#include <exception>

#include <weft/weft.hpp>

using weft::all, weft::axis, weft::dyn, weft::index_t, weft::newaxis, weft::Tensor;

namespace {

/// One value for each request.
struct Settings {
  Tensor<float, dyn> penalty;
  Tensor<float, dyn> temperature;
  Tensor<int, dyn> top_k;
  Tensor<float, dyn> top_p;
};

/// One token for each row of `scores`. `history` has the tokens of each request so far.
Tensor<index_t, dyn> next_tokens(weft::Generator& gen, const weft::expression auto& scores,
                                 const weft::expression auto& history, const Settings& settings) {
  auto seen = weft::zeros<bool>(scores.shape());
  scatter_max_along(seen, history, true);

  // These three lines are one pass over each row. Nothing is sorted.
  const auto penalty = settings.penalty(all, newaxis);
  const auto z = where(seen, where(scores < 0, scores * penalty, scores / penalty), scores) /
                 settings.temperature(all, newaxis);
  const auto kept = keep_top_p(keep_top_k(z, settings.top_k), settings.top_p);
  return weft::Categorical(logits(kept)).sample(gen);
}

}  // namespace

int main() try {
  constexpr std::array words{"mat", "sofa", "roof", "cat", "moon", "the"};
  const auto scores = weft::tensor<float>({2.0f, 1.5f, 0.5f, 3.0f, -1.0f, -0.5f});
  const auto history = weft::tensor<index_t>({5, 3, 5});

  // Four kinds of request, many times each. All have one prompt, and each gets its own draw.
  static constexpr index_t each = 100'000;
  const auto for_all = [](const auto& kinds) { return eval(repeat(kinds, each, axis<0>)); };
  const Settings settings{.penalty = for_all(weft::tensor<float>({1, 3, 3, 3})),
                          .temperature = for_all(weft::tensor<float>({1, 1, 4, 0.5f})),
                          .top_k = for_all(weft::tensor<int>({6, 6, 3, 5})),
                          .top_p = for_all(weft::tensor<float>({1, 1, 1, 0.8f}))};
  const index_t batch = settings.top_k.size();
  weft::Generator gen(42);
  const Tensor tokens = next_tokens(gen, broadcast_to(scores, weft::shape(batch, words.size())),
                                    broadcast_to(history, weft::shape(batch, 3)), settings);

  std::printf("penalty temperature top-k top-p");
  for (const char* word : words) std::printf("%9s", word);
  for (index_t first = 0; first != batch; first += each) {
    std::printf("\n%7.1f%12.1f%6d%6.1f", settings.penalty(first), settings.temperature(first),
                settings.top_k(first), settings.top_p(first));
    const Tensor counts = bincount(tokens(weft::range(first, first + each)), std::ssize(words));
    for (index_t i = 0; i != counts.size(); ++i)
      std::printf("%9.5f", static_cast<double>(counts(i)) / each);
  }
  std::puts("");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

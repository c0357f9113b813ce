// GPT-2 from its own safetensors file, with a key-value cache and top-p sampling.
//
//   weft_gpt2 FOLDER COUNT [LOGITS.npy] < tokens
//
// It reads a prompt's tokens as numbers, and prints COUNT more. gpt2_text.py does that for a text.
// FOLDER is a model of the family, such as distilbert/distilgpt2 from Hugging Face.
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <iostream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <weft/npy.hpp>
#include <weft/safetensors.hpp>
#include <weft/weft.hpp>

namespace {

using namespace weft;
using Matrix = Tensor<float, dyn, dyn>;

constexpr index_t head_size = 64;  // In every size of GPT-2.
constexpr float temperature = 0.8F;
constexpr float top_p = 0.9F;

/// A weight of the given rank and its bias, as views of the file.
template <index_t... Extents>
struct Affine {
  Affine(const Safetensors& file, const std::string& name)
      : weight(file.view<float, Extents...>(name + ".weight")),
        bias(file.view<float, dyn>(name + ".bias")) {}

  View<const float, Extents...> weight;
  View<const float, dyn> bias;
};

struct Norm : Affine<dyn> {
  using Affine::Affine;
  auto operator()(const Ref<float, dyn, dyn>& x) const { return layer_norm(x) * weight + bias; }
};

struct Linear : Affine<dyn, dyn> {
  using Affine::Affine;
  auto operator()(const Ref<float, dyn, dyn>& x) const { return matmul(x, weight) + bias; }
};

/// One layer, with the keys and values of all the tokens that it has seen.
class Block {
 public:
  Block(const Safetensors& file, const std::string& name, index_t length)
      : norm_1_(file, name + "ln_1"),
        norm_2_(file, name + "ln_2"),
        to_heads_(file, name + "attn.c_attn"),
        from_heads_(file, name + "attn.c_proj"),
        widen_(file, name + "mlp.c_fc"),
        narrow_(file, name + "mlp.c_proj"),
        cache_(empty<float>(dim<2>, norm_1_.bias.size() / head_size, length, dim<head_size>)) {}

  /// Updates `x`, which has a row for each token from position `first` on.
  void apply(Matrix& x, index_t first) {
    x += from_heads_(attend(to_heads_(norm_1_(x)), first));
    x += narrow_(gelu(widen_(norm_2_(x))));
  }

 private:
  Matrix attend(const Matrix& projected, index_t first) {
    const index_t count = projected.shape()[0];
    const index_t end = first + count;
    // Queries, keys and values, each of shape (head, token, channel).
    const auto parts = permute<1, 2, 0, 3>(reshape(projected, count, dim<3>, -1, dim<head_size>));
    cache_(all, all, range(first, end)) = parts(range(1, 3));
    const auto keys = cache_(0, all, range(0, end));
    const auto values = cache_(1, all, range(0, end));

    const auto is_future = arange<index_t>(end) > arange<index_t>(first, end)(all, newaxis);
    const auto scores = matmul(parts(0), permute<0, 2, 1>(keys)) / std::sqrt(float{head_size});
    const auto mixed = matmul(softmax(where(is_future, -INFINITY, scores)), values);
    return reshape(eval(permute<1, 0, 2>(mixed)), count, -1);
  }

  Norm norm_1_, norm_2_;
  Linear to_heads_, from_heads_, widen_, narrow_;
  Tensor<float, 2, dyn, dyn, head_size> cache_;
};

class Gpt2 {
 public:
  /// A model for a text of `length` tokens. Some files have a prefix on each name.
  Gpt2(const Safetensors& file, index_t length)
      : prefix_(file.contains("wte.weight") ? "" : "transformer."),
        words_(file.view<float, dyn, dyn>(prefix_ + "wte.weight")),
        places_(file.view<float, dyn, dyn>(prefix_ + "wpe.weight")),
        last_norm_(file, prefix_ + "ln_f") {
    if (const index_t most = places_.shape()[0]; length > most) {
      throw std::invalid_argument("the model takes at most " + std::to_string(most) + " tokens");
    }
    const auto next_name = [&] { return prefix_ + "h." + std::to_string(blocks_.size()) + "."; };
    while (file.contains(next_name() + "ln_1.weight"))
      blocks_.emplace_back(file, next_name(), length);
  }

  /// Reads more tokens, and gives the logits of the one that follows them.
  Tensor<float, dyn> read(const Ref<index_t, dyn>& tokens) {
    const index_t first = std::exchange(position_, position_ + tokens.size());
    Matrix x = take(words_, tokens, axis<0>) + places_(range(first, position_));
    for (Block& block : blocks_) block.apply(x, first);
    return matmul(words_, last_norm_(x(range(-1, {})))(0));
  }

 private:
  std::string prefix_;
  View<const float, dyn, dyn> words_, places_;
  Norm last_norm_;
  std::vector<Block> blocks_;
  index_t position_ = 0;
};

std::vector<index_t> read_prompt() {
  const std::vector<index_t> tokens(std::istream_iterator<index_t>(std::cin), {});
  if (tokens.empty() || !std::cin.eof() || min(view(tokens)).item() < 0) {
    throw std::invalid_argument("standard input must have the prompt's tokens, as numbers from 0");
  }
  return tokens;
}

/// Prints `count` tokens that follow `prompt`, and gives the logits that each was drawn from.
Matrix generate(const Safetensors& file, const std::vector<index_t>& prompt, index_t count) {
  Gpt2 model(file, std::ssize(prompt) + count - 1);
  Generator generator(42);
  Tensor<float, dyn> next = model.read(view(prompt));
  Matrix history = empty<float>(count, next.size());

  const auto start = std::chrono::steady_clock::now();
  for (index_t step = 0; step != count; ++step) {
    history(step) = next;
    const Tensor token =
        Categorical(logits(keep_top_p(next / temperature, top_p))).sample(generator);
    std::cout << token.item() << '\n' << std::flush;
    if (step + 1 != count) next = model.read(token(newaxis));
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::cerr << static_cast<double>(count - 1) / taken.count() << " tokens a second\n";
  return history;
}

}  // namespace

int main(int argc, char** argv) try {
  const index_t count = argc == 3 || argc == 4 ? std::strtol(argv[2], nullptr, 10) : 0;
  if (count < 1 || count > 1'000'000) {
    throw std::invalid_argument("usage: weft_gpt2 FOLDER COUNT [LOGITS.npy] < tokens");
  }
  const Safetensors file(std::filesystem::path(argv[1]) / "model.safetensors");
  const Matrix history = generate(file, read_prompt(), count);
  if (argc == 4) save_npy(argv[3], history);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

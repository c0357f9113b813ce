// Normalises a batch of images in one fused statement, and times that against one pass per
// operation.
//
//   weft_demo [images.npy]     images.npy holds uint8 of shape (images, height, width, channels)
#include <algorithm>
#include <chrono>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <new>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include <weft/npy.hpp>
#include <weft/weft.hpp>

namespace {

using weft::dyn;
using weft::index_t;
using Pixels = weft::Tensor<std::uint8_t, dyn, dyn, dyn, dyn>;
using Images = weft::Tensor<float, dyn, dyn, dyn, dyn>;

/// The mean and the standard deviation of each channel, on a scale of 0 to 1.
struct Statistics {
  weft::Tensor<float, dyn> mean;
  weft::Tensor<float, dyn> spread;
};

Pixels generate_pixels() {
  Pixels pixels = weft::empty<std::uint8_t>(64, 224, 224, 3);
  std::minstd_rand random;
  std::generate_n(pixels.data(), pixels.size(),
                  [&] { return static_cast<std::uint8_t>(random() >> 8); });
  return pixels;
}

Pixels load_pixels(const std::string& path) {
  Pixels pixels = weft::load_npy<std::uint8_t, dyn, dyn, dyn, dyn>(path);
  if (pixels.size() == 0) throw std::runtime_error("'" + path + "' holds no pixels");
  return pixels;
}

/// Taking the statistics from the batch itself suits any number of channels.
Statistics measure_channels(const Pixels& pixels) {
  const index_t channels = pixels.shape()[3];
  const index_t count = pixels.size() / channels;
  Statistics statistics{weft::empty<float>(channels), weft::empty<float>(channels)};
  for (index_t channel = 0; channel < channels; ++channel) {
    double sum = 0;
    double squares = 0;
    for (index_t i = channel; i < pixels.size(); i += channels) {
      const double value = pixels.data()[i];
      sum += value;
      squares += value * value;
    }
    const double mean = sum / static_cast<double>(count);
    const double variance = squares / static_cast<double>(count) - mean * mean;
    statistics.mean(channel) = static_cast<float>(mean / 255);
    // A constant channel, such as an opaque alpha, is only centred.
    statistics.spread(channel) = variance > 0 ? static_cast<float>(std::sqrt(variance) / 255) : 1;
  }
  return statistics;
}

/// Fusion does not change rounding, so the plain loop must give the very same values.
void check(const Images& images, const Pixels& pixels, const Statistics& statistics) {
  const index_t channels = pixels.shape()[3];
  const float* mean = statistics.mean.data();
  const float* spread = statistics.spread.data();
  for (index_t start = 0; start < pixels.size(); start += channels) {
    for (index_t channel = 0; channel < channels; ++channel) {
      const index_t i = start + channel;
      const float scaled = static_cast<float>(pixels.data()[i]) / 255.f;
      if (images.data()[i] != (scaled - mean[channel]) / spread[channel]) {
        throw std::runtime_error("value " + std::to_string(i) + " differs from a plain loop's");
      }
    }
  }
}

/// The shortest of several runs, which leaves out the page faults of the first.
template <std::invocable Work>
double best_milliseconds(Work work) {
  using Clock = std::chrono::steady_clock;
  auto best = Clock::duration::max();
  for (int run = 0; run < 15; ++run) {
    const auto start = Clock::now();
    work();
    best = std::min(best, Clock::now() - start);
  }
  return std::chrono::duration<double, std::milli>(best).count();
}

/// What an eager library does at its best: a pass for each operation, into memory that is ready.
double time_op_by_op(const Pixels& pixels, const Statistics& statistics, Images& images) {
  Images scaled = weft::empty<float>(pixels.shape());
  Images centred = weft::empty<float>(pixels.shape());
  return best_milliseconds([&] {
    scaled = pixels / 255.f;
    centred = scaled - statistics.mean;
    images = centred / statistics.spread;
  });
}

void run(const Pixels& pixels, std::string_view origin) {
  const Statistics statistics = measure_channels(pixels);
  const auto& [mean, spread] = statistics;
  std::cout << "pixels  uint8 " << pixels.shape() << ", " << origin << "\nmean    " << mean
            << "\nspread  " << spread << "\n\nimages = (pixels / 255.f - mean) / spread;\n\n";

  const auto normalised = (pixels / 255.f - mean) / spread;  // A tree: nothing has run yet.
  std::cout << weft::explain(normalised) << '\n';

  Images images = weft::empty<float>(pixels.shape());
  const double fused = best_milliseconds([&] { images = normalised; });
  check(images, pixels, statistics);
  const double op_by_op = time_op_by_op(pixels, statistics, images);
  check(images, pixels, statistics);

  std::cout << "All " << images.size() << " values equal those of a plain loop.\n\n"
            << std::fixed << std::setprecision(3)                   //
            << "fused     " << std::setw(9) << fused << " ms\n"     //
            << "op by op  " << std::setw(9) << op_by_op << " ms, "  //
            << std::setprecision(1) << op_by_op / fused << " times as long\n";
}

}  // namespace

int main(int argc, char** argv) {
  const std::span arguments(argv + 1, argv + argc);
  if (arguments.size() > 1 || (arguments.size() == 1 && arguments[0][0] == '-')) {
    std::cerr << "usage: weft_demo [images.npy], of uint8 (images, height, width, channels)\n";
    return EXIT_FAILURE;
  }
  try {
    if (arguments.empty()) {
      run(generate_pixels(), "generated");
    } else {
      run(load_pixels(arguments[0]), arguments[0]);
    }
    return EXIT_SUCCESS;
  } catch (const weft::ShapeError& error) {
    std::cerr << "demo: " << error.what() << ": a batch is (images, height, width, channels)\n";
  } catch (const std::bad_alloc&) {
    std::cerr << "demo: there is not enough memory for this batch\n";
  } catch (const std::exception& error) {
    std::cerr << "demo: " << error.what() << '\n';
  }
  return EXIT_FAILURE;
}

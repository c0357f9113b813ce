// draws SAMPLER SEED COUNT PARAMETER... writes that many draws to the standard output, as doubles.
#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <weft/weft.hpp>

int main(int argc, char** argv) {
  using namespace weft;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  Generator gen(std::stoull(arguments.at(1)));
  auto out = empty<double>(std::stoll(arguments.at(2)));
  const auto s = out.shape();
  const double x = std::stod(arguments.at(3));
  const double y = std::stod(arguments.back());
  const std::map<std::string, std::function<void()>> samplers{
      {"gamma32", [&] { out = gamma<float>(gen, x, s); }},
      {"gamma64", [&] { out = gamma<double>(gen, x, s); }},
      {"log_gamma32", [&] { out = detail::log_gamma_draws<float>(gen, x, s); }},
      {"log_gamma64", [&] { out = detail::log_gamma_draws<double>(gen, x, s); }},
      {"beta32", [&] { out = beta<float>(gen, x, y, s); }},
      {"beta64", [&] { out = beta<double>(gen, x, y, s); }},
      {"poisson", [&] { out = poisson(gen, x, s); }},
      {"binomial", [&] { out = binomial(gen, x, y, s); }}};
  samplers.at(arguments.at(0))();
  const auto count = static_cast<std::size_t>(out.size());
  return std::fwrite(out.data(), sizeof(double), count, stdout) == count ? 0 : 1;
}

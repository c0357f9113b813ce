// Two shear layers roll up into vortices in a periodic box, by the lattice-Boltzmann method (D2Q9,
// with one relaxation time). The vorticity at the end goes to the picture vorticity.ppm.
#include <cstdint>
#include <cstdio>
#include <exception>
#include <fstream>
#include <numbers>

#include <weft/weft.hpp>

using weft::all, weft::axis, weft::dyn, weft::newaxis;

namespace {

/// For each of nine velocities, the particles in each cell that have it.
using Populations = weft::Tensor<float, 9, dyn, dyn>;
using Field = weft::Tensor<float, dyn, dyn>;

struct Lattice {
  weft::Tensor<int, 9> x = weft::tensor<int>({0, 1, 0, -1, 0, 1, -1, -1, 1});
  weft::Tensor<int, 9> y = weft::tensor<int>({0, 0, 1, 0, -1, 1, 1, -1, -1});
  weft::Tensor<float, 9> weights = weft::tensor<float>({16, 4, 4, 4, 4, 1, 1, 1, 1}) / 36;
};

struct Flow {
  Field density;
  Field u;
  Field v;
};

/// One value for each velocity, so that it broadcasts over the cells.
auto per_velocity(const weft::expression auto& values) {
  return weft::cast<float>(values)(all, newaxis, newaxis);
}

auto equilibrium(const Lattice& lattice, const Flow& flow) {
  const auto along = 3 * (per_velocity(lattice.x) * flow.u + per_velocity(lattice.y) * flow.v);
  const auto speed_squared = square(flow.u) + square(flow.v);
  return per_velocity(lattice.weights) * flow.density *
         (1 + along + square(along) / 2 - 1.5 * speed_squared);
}

void measure(const Lattice& lattice, const Populations& f, Flow& flow) {
  flow.density = sum(f, axis<0>);
  flow.u = sum(per_velocity(lattice.x) * f, axis<0>) / flow.density;
  flow.v = sum(per_velocity(lattice.y) * f, axis<0>) / flow.density;
}

/// The particles collide, and then each moves on by its velocity. That is one pass over each plane.
void step(const Lattice& lattice, const Flow& flow, const Populations& f, Populations& next) {
  constexpr double relaxation = 1.9;
  const auto collided = f + relaxation * (equilibrium(lattice, flow) - f);
  for (int i = 0; i != 9; ++i) {
    next(i) = roll(roll(collided(i), lattice.y(i), axis<0>), lattice.x(i), axis<1>);
  }
}

auto vorticity(const Flow& flow) {
  return (roll(flow.v, -1, axis<1>) - roll(flow.v, 1, axis<1>) - roll(flow.u, -1, axis<0>) +
          roll(flow.u, 1, axis<0>)) /
         2;
}

/// Red where `values` are positive and blue where they are negative.
void save_picture(const char* path, const Field& values) {
  const weft::Tensor level = values / max(abs(values));
  const auto colours =
      stack(1 + minimum(level, 0), 1 - abs(level), 1 - maximum(level, 0), axis<-1>);
  const weft::Tensor pixels = weft::cast<std::uint8_t>(round(255 * colours));
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path, std::ios::binary);
  file << "P6\n" << values.shape()[1] << ' ' << values.shape()[0] << "\n255\n";
  file.write(reinterpret_cast<const char*>(pixels.data()), pixels.size());
  file.close();
}

}  // namespace

int main() try {
  constexpr int cells = 128;
  const auto x = (weft::arange<float>(cells) + 0.5) / cells;
  const auto box = weft::shape(cells, cells);
  Flow flow{weft::ones<float>(box),
            broadcast_to(0.1 * tanh(30 * (0.25 - abs(x - 0.5)))(all, newaxis), box),
            broadcast_to(0.005 * sin(2 * std::numbers::pi * x), box)};

  const Lattice lattice;
  Populations f = equilibrium(lattice, flow);
  Populations next = f;
  std::puts("step   density      energy   enstrophy");
  for (int time = 0; time <= 1500; ++time) {
    measure(lattice, f, flow);
    if (time % 300 == 0) {
      std::printf("%4d %9.5f %11.4e %11.4e\n", time, mean(flow.density).item(),
                  mean(square(flow.u) + square(flow.v)).item() / 2,
                  mean(square(vorticity(flow))).item() / 2);
    }
    step(lattice, flow, f, next);
    std::swap(f, next);
  }
  save_picture("vorticity.ppm", vorticity(flow));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

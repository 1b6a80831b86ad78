// From the rows of a tile table to the configs of their kernels. For kernel files only.
#pragma once

#include "kernels/common/launch.hpp"
#include "kernels/gemm/plan/kernel_config.hpp"

namespace rook {

// The input types of a row.
namespace in {
inline constexpr int f16 = 1, bf16 = 2, i8 = 4, f32 = 8, f64 = 16, c32 = 32, c64 = 64;
inline constexpr int halves = f16 | bf16, narrow = halves | i8, all = 127;
}  // namespace in

// Calls add.operator()<T, Shape>() for each row and each of its types. `Row` counts through them all.
template <const auto& Table, std::size_t Row = 0> void for_each_row(auto add) {
  using Types = std::tuple<Half, Bfloat16, std::int8_t, float, double, Complex<float>, Complex<double>>;
  constexpr std::size_t type = Row % std::tuple_size_v<Types>, row = Row / std::tuple_size_v<Types>;
  if constexpr (row < std::size(Table)) {
    if constexpr ((Table[row].types >> type & 1) != 0)
      add.template operator()<std::tuple_element_t<type, Types>, Table[row]>();
    for_each_row<Table, Row + 1>(add);
  }
}

// Adds a kernel's config, with what its types and traits tell.
template <class Kernel, class T, class Instruction, class Config = KernelConfig>
Config& add_kernel(Kernels& kernels, const char* mainloop, int id, TileShape tile) {
  auto& config = static_cast<Config&>(*kernels.emplace_back(std::make_unique<Config>()));
  config.id = id;
  config.mainloop = mainloop;
  config.instruction = Instruction::name;
  config.input = type_of<T>;
  config.tile = tile;
  config.occupancy = Kernel::traits.occupancy;
  config.accumulator_bytes = sizeof(typename Instruction::Sum);
  config.uses_fma = Instruction::unit == MatrixUnit::none;
  config.rate = Instruction::rate;
  config.runs_on = is_built_for<Kernel>;
  return config;
}

}  // namespace rook

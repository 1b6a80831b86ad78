#include <algorithm>
#include <bit>

#include "kernels/gemm/plan/kernel_config.hpp"

namespace rook {
namespace {

// Addresses are left to the kernels, so that a solution stays valid for other matrices of the same shape.
int row_alignment_of(const Product& product) {
  const auto bits_of = [&](const Operand& x) { return x.offset | x.step | (product.batch_count > 1 ? x.stride : 0); };
  const Size bits = 8 | product.m | bits_of(product.d) | (product.a.k_major ? 0 : bits_of(product.a.matrix));
  return product.written.is_full() ? 1 << std::countr_zero<std::uint64_t>(bits) : 1;
}

}  // namespace

Problem::Side Problem::Side::of(const Factor& factor, Size batch_count) {
  const Operand& matrix = factor.matrix;
  const Size stride = batch_count > 1 && !matrix.indirect ? matrix.stride : 0;
  const Size address = matrix.indirect ? 0 : std::bit_cast<Size>(matrix.data), size = bytes_of(matrix.type);
  const auto bits_in = [](Size number) { return static_cast<std::uint8_t>(std::bit_width<std::uint64_t>(number)); };
  const bool aligned = ((address + matrix.offset * size) | matrix.step * size | stride * size) % 16 == 0;
  return {factor.k_major, !factor.stored.is_full(), matrix.indirect, aligned, bits_in(matrix.step), bits_in(stride)};
}

Problem Problem::of(const Chip& chip, Size room, bool fma_only, const Product& product) {
  const Operand &x = product.a.matrix, &y = product.b.matrix;
  const Side a = Side::of(product.a, product.batch_count), b = Side::of(product.b, product.batch_count);
  const Type wide = is_complex_type(x.type) ? types::c64 : types::f64;
  const bool widens = real_type(x.type) == types::f32 && real_type(product.alpha.type) == types::f64;
  // A size query may have null for both factors.
  const bool b_is_a = product.m == product.n && !is_complex_type(x.type) && a == b && !a.structured &&
                      x.data != nullptr && x.data == y.data && x.offset == y.offset && x.step == y.step &&
                      x.stride == y.stride;
  Problem problem{ProblemShape::of(product), &chip, std::max(room, Scratch::partial_bytes)};
  problem.stored = x.type;
  problem.input = widens ? wide : x.type;
  problem.output = product.d.type;
  problem.a = a;
  problem.b = b;
  problem.b_is_a = b_is_a;
  problem.row_alignment = row_alignment_of(product);
  problem.fma_only = fma_only;
  return problem;
}

TileShape Plan::tile() const { return {kernel->tile.m * cluster_size, kernel->tile.n, kernel->tile.k}; }

Size Plan::tiles() const {
  const TileGrid grid(panel, tile());
  return grid.down * grid.across * panel.batch_count;
}

Size Plan::items_at_once(const Chip& chip) const {
  return Size{chip.multiprocessors} * kernel->occupancy * kernel->items_in_block / (cluster_size * k_waves);
}

Size Plan::counters() const {
  return split.tiles * kernel->waves / kernel->items_in_block * cluster_size * split.counters_in_tile();
}

StreamKSchedule Plan::schedule(const Chip& chip) const {
  return {{panel, tile(), chip.target->tuning.band_rows}, tiles(), tile_steps(), split, chip.chiplets()};
}

}  // namespace rook

// Adds up the parts of a tile that was cut along k.
#pragma once

#include "kernels/exchange.hpp"
#include "kernels/gemm/schedule.hpp"

namespace rook {

// Each wave stores its sums, and the last of a group to arrive adds the group's in index order and goes on to the next
// level of a tree. Nobody waits, and the result does not depend on who was last.
// `wave` is one of the `waves` that share the piece. True for the one wave that ends up with the whole sums.
template <class Tile>
ROOK_DEVICE bool combine(const Schedule& schedule, const Piece& piece, int wave, int waves, Tile& tile) {
  if (piece.cut_tile < 0) return true;
  using Sum = typename Tile::Sum;
  constexpr int width = lesser<int>(Tile::count, divide_up(exchange_bytes, sizeof(Sum))), runs = Tile::count / width;
  constexpr int together =
      lesser(8, greater<int>(1, 256 / (runs * width * sizeof(Sum))));  // parts whose loads are in flight at once
  using Sums = Run<Sum, width>;
  // These accesses decide which registers hold the sums. Swapping neighbours keeps an FMA's sum off its factor's bank.
  constexpr int swap = requires { requires Tile::adjacent > 1; } ? 1 : 0;

  const int owner = piece.cut_tile * waves + wave;
  Arrivals* counters = schedule.counters + static_cast<Size>(owner) * schedule.counters_in_tile;
  auto* const first = reinterpret_cast<Exchanged<Sums>*>(schedule.partials) +
                      Size{owner} * schedule.parts * runs * Tile::lanes + lane_index();

  int index = piece.part;
  Size spacing = Size{runs} * Tile::lanes;
  for (int count = schedule.parts; count > 1; spacing *= Schedule::fan_in) {
    repeat<runs>([&](int r) {
      Sums run;
      repeat<width>([&](int i) { run[i ^ swap] = tile.sums[r * width + i]; });
      first[index * spacing + r * Tile::lanes].store(run);
    });
    index /= Schedule::fan_in;
    const int begin = index * Schedule::fan_in, end = lesser(count, begin + Schedule::fan_in);
    const Published published = Published::by_wave();
    const bool last = lane_index() == 0 && arrives_last(counters[index], end - begin, published);
    synchronize_wave();
    if (!shuffle(last, 0)) return false;

    repeat<Tile::count>([&](int i) { tile.sums[i] = Sum{}; });
    ROOK_NO_UNROLL
    for (int part = begin; part < end; part += together) {
      repeat<together * runs>([&](int at) {
        const int other = part + at / runs, r = at % runs;
        const Sums run = at < runs || other < end ? first[other * spacing + r * Tile::lanes].load() : Sums{};
        repeat<width>([&](int i) { tile.sums[r * width + i] = sum_of(tile.sums[r * width + i], run[i ^ swap]); });
      });
    }
    count = divide_up(count, Schedule::fan_in);
    counters += count;
  }
  return true;
}

}  // namespace rook

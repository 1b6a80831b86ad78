// The fix-up of split-K and stream-K: adds up the partial sums of a tile that several work items share.
#pragma once

#include "kernels/common/exchange.hpp"
#include "kernels/gemm/schedule/schedule.hpp"

namespace rook {

// Each wave stores its sums, and the last of a group to arrive adds the group's in index order and goes on to the next
// level of a tree. Nobody waits, and the result does not depend on who was last.
// `wave` is one of the `waves` that share the item. True for the one wave that ends up with the whole sums.
template <class Tile>
ROOK_DEVICE bool fix_up(const SplitKSchedule& schedule, const WorkItem& item, int wave, int waves, Tile& tile) {
  if (item.splits <= 1) return item.splits == 1;
  using Sum = typename Tile::Sum;
  constexpr int width = lesser<int>(Tile::count, divide_up(exchange_bytes, sizeof(Sum))), vecs = Tile::count / width;
  constexpr int together =
      lesser(8, greater<int>(1, 256 / (vecs * width * sizeof(Sum))));  // parts whose loads are in flight at once
  using Sums = Vec<Sum, width>;
  // These accesses decide which registers hold the sums. Swapping neighbours keeps an FMA's sum off its factor's bank.
  constexpr int swap = requires { requires Tile::adjacent > 1; } ? 1 : 0;

  Arrivals* counters =
      schedule.counters + static_cast<Size>(item.split_tile * waves + wave) * schedule.counters_in_tile;
  const Size first_slot = Size{item.first_slot} * waves + wave * item.splits;
  auto* const first =
      reinterpret_cast<Exchanged<Sums>*>(schedule.partials) + first_slot * vecs * Tile::lanes + lane_index();

  int index = item.split;
  Size spacing = Size{vecs} * Tile::lanes;
  for (int count = item.splits; count > 1; spacing *= KSplit::fan_in) {
    repeat<vecs>([&](int r) {
      Sums vec;
      repeat<width>([&](int i) { vec[i ^ swap] = tile.accumulators[r * width + i]; });
      first[index * spacing + r * Tile::lanes].store(vec);
    });
    index /= KSplit::fan_in;
    const int begin = index * KSplit::fan_in, end = lesser(count, begin + KSplit::fan_in);
    const Published published = Published::by_wave();
    const bool last = lane_index() == 0 && arrives_last(counters[index], end - begin, published);
    synchronize_wave();
    if (!shuffle(last, 0)) return false;

    repeat<Tile::count>([&](int i) { tile.accumulators[i] = Sum{}; });
    ROOK_NO_UNROLL
    for (int part = begin; part < end; part += together) {
      repeat<together * vecs>([&](int at) {
        const int other = part + at / vecs, r = at % vecs;
        const Sums vec = at < vecs || other < end ? first[other * spacing + r * Tile::lanes].load() : Sums{};
        repeat<width>(
            [&](int i) { tile.accumulators[r * width + i] = sum_of(tile.accumulators[r * width + i], vec[i ^ swap]); });
      });
    }
    count = divide_up(count, KSplit::fan_in);
    counters += count;
  }
  return true;
}

}  // namespace rook

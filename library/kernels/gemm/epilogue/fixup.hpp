// The fix-up of split-K and stream-K: adds up the partial sums of a tile that several work items share.
#pragma once

#include "kernels/common/exchange.hpp"
#include "kernels/gemm/schedule/schedule.hpp"

namespace rook {

// Each wave stores its sums, and the last of a group to arrive adds the group's in index order and goes on to the next
// level of a tree. Nobody waits, and the result does not depend on who was last.
// The wave is one of the `waves` that share the item. True if it ends up with the whole sums in its tile.
template <class Tile>
ROOK_DEVICE bool fix_up(const SplitKSchedule& schedule, const WorkItem& item, int wave, int waves, Tile& tile,
                        int lane = lane_index()) {
  using Sum = typename Tile::Sum;
  constexpr int width = lesser<int>(Tile::count, divide_up(exchange_bytes, sizeof(Sum))), vecs = Tile::count / width;
  using Sums = Vec<Sum, width>;
  // Up to 256 bytes are loaded at once: the sums of several waves, or a part of one's.
  constexpr int together = lesser(8, greater<int>(1, 256 / (vecs * sizeof(Sums))));
  constexpr int in_flight = together * vecs / divide_up(vecs * sizeof(Sums), 256);
  // These accesses decide which registers hold the sums. Swapping neighbours keeps an FMA's sum off its factor's bank.
  constexpr int swap = requires { requires Tile::adjacent > 1; } ? 1 : 0;
  if (item.splits <= 1) return item.splits == 1;

  Size spacing = vecs * Tile::lanes;  // between the sums of one level
  Arrivals* counters =
      schedule.counters + static_cast<Size>(item.split_tile * waves + wave) * schedule.counters_in_tile;
  auto* const first = reinterpret_cast<Exchanged<Sums>*>(schedule.partials) + lane +
                      (Size{item.first_slot} * waves + wave * item.splits) * spacing;
  for (int index = item.split, count = item.splits; count > 1; spacing *= KSplit::fan_in) {
    repeat<vecs>([&](int r) {
      Sums vec;
      repeat<width>([&](int i) { vec[i ^ swap] = tile.accumulators[r * width + i]; });
      first[index * spacing + r * Tile::lanes].store(vec);
    });
    index /= KSplit::fan_in;
    const int group_size = lesser(count - index * KSplit::fan_in, KSplit::fan_in);
    const Published published = Published::by_wave();
    const bool is_last = lane == 0 && arrives_last(counters[index], group_size, published);
    synchronize_wave();
    if (!is_true_in_first_lane(is_last)) return false;

    const Exchanged<Sums>* group = first + index * KSplit::fan_in * spacing;
    repeat<Tile::count>([&](int i) { tile.accumulators[i] = Sum{}; });
    ROOK_NO_UNROLL
    for (int done = 0; done < group_size; done += together) {
      repeat<together * vecs / in_flight>([&](int batch) {
        Sums loaded[in_flight];
        repeat<in_flight>([&](int each) {
          const int at = batch * in_flight + each, other = done + at / vecs;
          loaded[each] =
              at < vecs || other < group_size ? group[other * spacing + at % vecs * Tile::lanes].load() : Sums{};
        });
        keep_order();
        repeat<in_flight * width>([&](int at) {
          Sum& sum = tile.accumulators[(batch * in_flight * width + at) % Tile::count];
          sum = sum_of(sum, loaded[at / width][at % width ^ swap]);
        });
        keep_order();
      });
    }
    count = divide_up(count, KSplit::fan_in);
    counters += count;
  }
  return true;
}

}  // namespace rook

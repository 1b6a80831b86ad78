// The fix-up of split-K and stream-K: adds up the partial sums of a tile that several work items share.
#pragma once

#include "kernels/common/exchange.hpp"
#include "kernels/gemm/schedule/schedule.hpp"

namespace rook {

// Each wave stores its sums, and the last of a group to arrive adds the group's in index order and goes on to the next
// level of a tree. Nobody waits, and the result does not depend on who was last.
// A wave has `Strips` of type Tile, and is one of the `waves` that share the item.
template <class Tile, int Strips = 1> class Fixup {
  using Sum = typename Tile::Sum;
  static constexpr int width = lesser<int>(Tile::count, divide_up(exchange_bytes, sizeof(Sum)));
  static constexpr int vecs = Tile::count / width;
  // These accesses decide which registers hold the sums. Swapping neighbours keeps an FMA's sum off its factor's bank.
  static constexpr int swap = requires { requires Tile::adjacent > 1; } ? 1 : 0;
  using Sums = Vec<Sum, width>;

 public:
  ROOK_DEVICE Fixup(const SplitKSchedule& schedule, const WorkItem& item, int wave, int waves, int lane)
      : counters_(schedule.counters + static_cast<Size>(item.split_tile * waves + wave) * schedule.counters_in_tile),
        first_(reinterpret_cast<Exchanged<Sums>*>(schedule.partials) + lane +
               (Size{item.first_slot} * waves + wave * item.splits) * spacing_),
        lane_(lane),
        index_(item.split),
        count_(item.splits) {}

  ROOK_DEVICE void store(int strip, const Tile& tile) const {
    repeat<vecs>([&](int r) {
      Sums vec;
      repeat<width>([&](int i) { vec[i ^ swap] = tile.accumulators[r * width + i]; });
      first_[index_ * spacing_ + (strip * vecs + r) * Tile::lanes].store(vec);
    });
  }

  // After all stores of a level. True if this wave is the last of its group, and so goes on to the next level.
  ROOK_DEVICE bool arrive() {
    index_ /= KSplit::fan_in;
    group_size_ = lesser(count_ - index_ * KSplit::fan_in, KSplit::fan_in);
    const Published published = Published::by_wave();
    const bool is_last = lane_ == 0 && arrives_last(counters_[index_], group_size_, published);
    synchronize_wave();
    count_ = divide_up(count_, KSplit::fan_in);
    counters_ += count_;
    spacing_ *= KSplit::fan_in;
    return shuffle(is_last, 0);
  }

  ROOK_DEVICE bool is_at_root() const { return count_ == 1; }

  // The sums of the group at which this wave has arrived last.
  ROOK_DEVICE void load(int strip, Tile& tile) const {
    constexpr int bytes_in_flight = Strips == 1 ? 256 : 128;
    constexpr int together = lesser(8, greater<int>(1, bytes_in_flight / (vecs * sizeof(Sums))));
    const Size gap = spacing_ / KSplit::fan_in;
    const Exchanged<Sums>* group = first_ + index_ * spacing_ + strip * vecs * Tile::lanes;
    repeat<Tile::count>([&](int i) { tile.accumulators[i] = Sum{}; });
    ROOK_NO_UNROLL
    for (int done = 0; done < group_size_; done += together) {
      repeat<together * vecs>([&](int at) {
        const int other = done + at / vecs, r = at % vecs;
        const Sums vec = at < vecs || other < group_size_ ? group[other * gap + r * Tile::lanes].load() : Sums{};
        repeat<width>(
            [&](int i) { tile.accumulators[r * width + i] = sum_of(tile.accumulators[r * width + i], vec[i ^ swap]); });
      });
    }
  }

 private:
  Size spacing_ = Size{Strips} * vecs * Tile::lanes;  // between the sums of one level
  Arrivals* counters_;
  Exchanged<Sums>* first_;
  int lane_, index_, count_, group_size_ = 0;
};

// True for the one wave that ends up with the whole sums in its tile.
template <class Tile>
ROOK_DEVICE bool fix_up(const SplitKSchedule& schedule, const WorkItem& item, int wave, int waves, Tile& tile) {
  if (item.splits <= 1) return item.splits == 1;
  Fixup<Tile> fixup(schedule, item, wave, waves, lane_index());
  do {
    fixup.store(0, tile);
    if (!fixup.arrive()) return false;
    fixup.load(0, tile);
  } while (!fixup.is_at_root());
  return true;
}

}  // namespace rook

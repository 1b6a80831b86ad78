// Schedules deal a product out as work items. A mainloop takes the one that suits it as a parameter.
#pragma once

#include "kernels/common/counters.hpp"
#include "kernels/gemm/schedule/tile_order.hpp"

namespace rook {

// How the last tiles, which would leave part of the chip idle, are shared along k. Three tiles and their workers:
//   split-K    |0 0 0 3 3 3|1 1 1 4 4 4|2 2 2 5 5 5|
//   stream-K   |0 0 0 0 0 1|1 1 1 1 2 2|2 2 2 3 3 3|
struct KSplit {
  static constexpr int fan_in = 16;  // partial sums that one wave adds up (epilogue/fixup.hpp)

  Size tiles = 0, workers = 0;
  Size steps = 1;  // of each worker, and no more than a tile has
  int most_splits = 1;
  bool is_stream_k = false;

  // As near to that many splits of each tile as leaves none empty.
  static KSplit split_k(Size tiles, Size tile_steps, Size wanted) {
    const Size splits = divide_up(tile_steps, divide_up(tile_steps, wanted));
    return {tiles, tiles * splits, divide_up(tile_steps, splits), static_cast<int>(splits)};
  }
  static KSplit stream_k(Size tiles, Size tile_steps, Size workers) {
    const Size steps = divide_up(tiles * tile_steps, workers);
    return {tiles, workers, steps, static_cast<int>(divide_up(tile_steps - 1, steps)) + 1, true};
  }

  Size slots() const { return workers + (is_stream_k ? tiles : 0); }  // for partial sums
  int counters_in_tile() const {
    int counters = 0;
    for (int sums = most_splits; sums > 1; counters += sums) sums = divide_up(sums, fan_in);
    return counters;
  }
};

// A worker has one item: first come the whole tiles, and then the splits.
class SplitKSchedule {
 public:
  SplitKSchedule() = default;
  SplitKSchedule(const TileOrder& order, Size tiles, Size tile_steps, const KSplit& split = {})
      : order(order),
        whole_tiles(tiles - split.tiles),
        items(whole_tiles + split.workers),
        tile_steps(tile_steps),
        counters_in_tile(split.counters_in_tile()),
        splits_(split.most_splits),
        worker_steps_(split.steps),
        split_tiles_(greater<Size>(split.tiles, 1)) {}

  ROOK_ANYWHERE WorkItem operator[](Size index) const {
    WorkItem item{.end_step = tile_steps};
    if (index >= whole_tiles) item = split_item<Size>(index - whole_tiles);
    return order.placed<Size>(item, lesser(index, whole_tiles) + item.split_tile);
  }

  TileOrder order;
  Size whole_tiles = 0, items = 0, tile_steps = 0;
  Arrivals* counters = nullptr;
  std::byte* partials = nullptr;
  int counters_in_tile = 0;

 protected:
  template <class Index> ROOK_ANYWHERE WorkItem split_item(Size worker) const {
    const auto [split, tile] = split_tiles_.divide<Index>(worker);
    return {.first_step = split * worker_steps_,
            .end_step = lesser(tile_steps, (split + 1) * worker_steps_),
            .split = static_cast<int>(split),
            .splits = splits_,
            .split_tile = static_cast<int>(tile),
            .first_slot = static_cast<int>(tile) * splits_};
  }

  int splits_ = 1;
  Size worker_steps_ = 0;
  Divisor split_tiles_;
};

// Adds stream-K and the chiplets' order, for mainloops whose workers are blocks and follow for_each_item.
// Under stream-K a worker's steps may cross into the next tile, which makes a second item. Those come last, backwards.
class StreamKSchedule : public SplitKSchedule {
 public:
  StreamKSchedule() = default;
  StreamKSchedule(const TileOrder& order, Size tiles, Size tile_steps, const KSplit& split, int chiplets)
      : SplitKSchedule(order, tiles, tile_steps, split),
        workers(items),
        chiplets_(order.has_zeros ? 1 : chiplets),
        whole_share_(whole_tiles / chiplets),
        split_share_(split.workers / chiplets),
        by_tile_(greater<Size>(tile_steps, 1)),
        by_worker_(split.steps),
        is_stream_k_(split.is_stream_k) {
    if (is_stream_k_) items += split.workers;
  }

  // A 32-bit `Index` promises that the counts of tiles, and of all split steps, are below 2^31.
  template <class Index = Size> ROOK_ANYWHERE WorkItem at(Size index) const {
    WorkItem item{.end_step = tile_steps};
    if (index < whole_tiles) {
      index = by_chiplet<Index>(index, whole_share_);
    } else {
      const bool is_second = index >= workers;
      const Size worker = by_chiplet<Index>((is_second ? 2 * workers - 1 - index : index) - whole_tiles, split_share_);
      item = is_stream_k_ ? streamed_item<Index>(worker, is_second) : split_item<Index>(worker);
      index = whole_tiles + item.split_tile;
    }
    return order.placed<Index>(item, index);
  }

  // For one of `running` workers, which may be fewer than `workers`. Every other round runs backwards through them. So
  // items of falling length add up evenly, and a stream-K worker gets its own second item.
  template <class Action> static ROOK_ANYWHERE void for_each_item(int worker, int running, Size end, Action&& action) {
    int advance = 2 * (running - worker) - 1;
    ROOK_NO_UNROLL
    for (Size index = worker; index < end; index += advance, advance = 2 * running - advance) action(index);
  }

  Size workers = 0;

 private:
  // The chiplets get blocks in turn. This gives each a share of consecutive tiles, whose rows its cache then holds.
  template <class Index> ROOK_ANYWHERE Size by_chiplet(Size index, Size share) const {
    if (chiplets_.value == 1) return index;
    const auto [turn, chiplet] = chiplets_.divide<Index>(index);
    return turn < share ? chiplet * share + turn : index;
  }

  template <class Index> ROOK_ANYWHERE WorkItem streamed_item(Size worker, bool is_second) const {
    const Size tile = by_tile_.divide<Index>(worker * worker_steps_).quotient + (is_second ? 1 : 0);
    const Size tile_start = tile * tile_steps, start = worker * worker_steps_ - tile_start;
    if (tile >= split_tiles_.value || start + worker_steps_ <= 0) return {.splits = 0};
    const Size first_worker = by_worker_.divide<Index>(tile_start).quotient;
    const Size last_worker = by_worker_.divide<Index>(tile_start + tile_steps - 1).quotient;
    return {.first_step = greater<Size>(start, 0),
            .end_step = lesser(start + worker_steps_, tile_steps),
            .split = static_cast<int>(worker - first_worker),
            .splits = static_cast<int>(last_worker - first_worker + 1),
            .split_tile = static_cast<int>(tile),
            .first_slot = static_cast<int>(tile + first_worker)};
  }

  Divisor chiplets_;
  Size whole_share_ = 0, split_share_ = 0;
  Divisor by_tile_, by_worker_;
  bool is_stream_k_ = false;
};

}  // namespace rook

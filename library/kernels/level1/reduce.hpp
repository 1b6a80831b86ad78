// The reduce skeleton: one launch turns each member of a batch into one value. For kernel files only.
//
// A Reduction has
//   using Element, Partial;                  Partial as in kernels/common/combine.hpp
//   static constexpr bool has_y;
//   add(partial, xs, ys, share)              takes in a thread's share of a tile; absent elements are zero
//   finish(partial, put)                     passes the result to `put`, in the type that the caller gets
#pragma once

#include <cstring>

#include "kernels/level1/tagged_reduction.hpp"
#include "kernels/level1/tiles.hpp"

namespace rook {

// Where a kernel puts its results: an array on the device, or the handle's PinnedResults.
struct Destination {
  void* data;
  bool is_pinned;

  template <class Value> ROOK_DEVICE void put(Size index, Value value) const {
    if (is_pinned) return PinnedResults::post(data, index, value);
    static_cast<Value*>(data)[index] = value;
  }
};

template <class Reduction> struct Reduce {
  using T = Reduction::Element;
  using Partial = Reduction::Partial;
  static constexpr int length = (!branches_around_loads && (Reduction::has_y || sizeof(T) == 2) ? 2 : 4) * per_wide<T>;
  static constexpr int threads = Tiles<T, length>::threads;
  using Shared = Combiner<Partial, threads>;
  using ByTags = TaggedReduction<Partial, threads>;
  // A plain single-precision sum needs fewer registers, and is slower unless it fills them.
  static constexpr KernelTraits traits{.occupancy = !Reduction::has_y && sizeof(Partial) == 4 ? 5 : 4,
                                       .shared_bytes = sizeof(Shared),
                                       .prefetches_early = true};

  Reduction reduction;
  Tiles<T, length> tiles;
  Size tile_count;
  Split split;
  ByTags::Memory tagged;
  Destination destination;
  EarlyPrefetch early;
  bool outgrows_cache;

  ROOK_DEVICE void prefetch_early(Size block) const {
    if (block >= early.blocks) return;
    auto [batch_tile, tile] = split.parts.divide(block);
    ROOK_NO_UNROLL
    for (int step = 0; step < early.steps && tile < tile_count; ++step, tile += split.parts.value) {
      tiles.prefetch(tiles.vectors.x, batch_tile, tile);
      if constexpr (Reduction::has_y) tiles.prefetch(tiles.vectors.y, batch_tile, tile);
    }
  }

  ROOK_DEVICE void operator()(Size block) const {
    const auto [batch_tile, part] = split.parts.divide(block);
    const Vectors& vectors = tiles.vectors;
    const Size index = tiles.member_in(batch_tile);
    const bool exists = index < vectors.batch_count;
    const ByTags across(tagged, batch_tile, split.parts.value);
    Partial partial{};
    if (exists) {
      const T* x = member<T>(vectors.x, index);
      const T* y = Reduction::has_y ? member<T>(vectors.y, index) : x;
      ROOK_NO_UNROLL
      for (Size tile = part; tile < tile_count; tile += split.parts.value) {
        tiles.share(tile, x, y).with_known_count(outgrows_cache, [&](const auto& share, auto access) {
          const auto xs = share.load(x, vectors.x.step, access);
          const auto ys = Reduction::has_y ? share.load(y, vectors.y.step, access) : xs;
          reduction.add(partial, after_all_loads(xs), after_all_loads(ys), share);
        });
      }
    }
    launch_dependents();
    auto& shared = shared_memory<Shared>();
    bool has_result = false;
    if constexpr (ByTags::suits) {
      has_result = across.across_blocks(shared, partial, tiles.lanes, part);
    } else {
      has_result = shared.across_blocks(partial, tiles.lanes, split, batch_tile, part);
    }
    if (has_result && exists) reduction.finish(partial, [&](auto result) { destination.put(index, result); });
  }
};

// `vectors` may be a part of a batch of `whole_count`. Planning for the whole keeps the bits the same either way.
template <class Reduction>
void reduce_to(Destination destination, Queue& queue, const Vectors& vectors, Size whole_count,
               const Reduction& reduction) {
  using Kernel = Reduce<Reduction>;
  const Size resident = Size{Kernel::traits.occupancy} * queue.chip.multiprocessors;
  // A wave for each vector needs no barrier, and wastes less of a last tile.
  const bool takes_waves = whole_count >= queue.chip.target->tuning.reduce_by_waves_rounds * resident;
  const int most_lane_bits = Lanes::bits_for(takes_waves ? queue.chip.family->lanes : Kernel::threads);
  const Tiles<typename Kernel::T, Kernel::length> tiles(vectors, most_lane_bits);
  queue.plan = {"reduce"};
  const bool fills_block = tiles.lanes.count() == Kernel::threads;
  const Size most = Kernel::ByTags::most_blocks / whole_count;
  const Size wanted = fills_block ? lesser(most, Split::wanted(queue.chip, whole_count, tiles.count(), resident)) : 1;
  const Split split = Split::into(queue, wanted, tiles.batch_tiles(), sizeof(typename Kernel::Partial));
  const auto tagged = Kernel::ByTags::Memory::of(queue, tiles.batch_tiles(), split.parts.value);
  const Size blocks = tiles.batch_tiles() * split.parts.value;
  const EarlyPrefetch early =
      tiles.foreseeable() ? EarlyPrefetch::of(queue.chip, blocks, 4 * sizeof(Wide) * Kernel::threads) : EarlyPrefetch{};
  launch(queue, blocks,
         Kernel{reduction, tiles, tiles.count(), split, tagged, destination, early,
                tiles.outgrow_cache(queue.chip, Reduction::has_y ? 2 : 1)});
}

// Has `run(destination, vectors)` compute the results, and takes them to where the pointer mode says.
inline void deliver(Queue& queue, Vectors vectors, const Results& results, auto run) {
  const Size count = vectors.batch_count;
  if (vectors.n <= 0) {
    if (!queue.host_pointers) return must(hipMemsetAsync(results.data, 0, count * results.bytes, queue.stream));
    std::memset(results.data, 0, count * results.bytes);
    return;
  }
  if (!queue.host_pointers) return run(Destination{results.data, false}, vectors);
  if (queue.capturing()) {
    warn("a result in host memory cannot be captured in a graph; use rocblas_pointer_mode_device");
    throw Error{rocblas_status_not_implemented};
  }
  if (PinnedResults::holds(count, results.bytes)) {
    run(Destination{queue.pinned_results.emptied(count, results.bytes), true}, vectors);
    return queue.pinned_results.collect(results.data, count, results.bytes, queue.stream);
  }
  // Many results travel faster as one copy. The partial sums of a reduction stay far below this half of the scratch.
  constexpr Size half = Scratch::partial_bytes / 2;
  std::byte* staged = queue.scratch()->partials + half;
  for (Size first = 0, most = half / results.bytes; first < count; first += most) {
    const Size some = lesser(most, count - first);
    run(Destination{staged, false}, Vectors{vectors.n, some, vectors.x.skipping(first), vectors.y.skipping(first)});
    must(hipMemcpyAsync(static_cast<std::byte*>(results.data) + first * results.bytes, staged, some * results.bytes,
                        hipMemcpyDeviceToHost, queue.stream));
  }
  wait_asleep(queue.stream);
}

}  // namespace rook

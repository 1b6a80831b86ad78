// The reduce skeleton: one launch turns each member of a batch into one value. For kernel files only.
//
// A Reduction has
//   using Element, Partial;                  Partial as in kernels/combine.hpp
//   static constexpr bool has_y;
//   add(partial, xs, ys, share)              takes in a thread's share of a tile; absent elements are zero
//   finish(partial, put)                     passes the result to `put`, in the type that the caller gets
#pragma once

#include <cstring>

#include "kernels/level1/relay.hpp"
#include "kernels/level1/tiles.hpp"

namespace rook {

// Where a kernel puts its results: an array on the device, or the handle's Mailbox.
struct Destination {
  void* data;
  bool is_mailbox;

  template <class Value> ROOK_DEVICE void put(Size index, Value value) const {
    if (is_mailbox) return Mailbox::post(data, index, value);
    static_cast<Value*>(data)[index] = value;
  }
};

template <class Reduction> struct Reduce {
  using T = Reduction::Element;
  using Partial = Reduction::Partial;
  static constexpr int length = (Reduction::has_y || sizeof(T) == 2 ? 2 : 4) * per_wide<T>;
  static constexpr int threads = Tiles<T, length>::threads;
  // A plain single-precision sum needs fewer registers, and is slower unless it fills them.
  static constexpr int resident_blocks = !Reduction::has_y && sizeof(Partial) == 4 ? 5 : 4;
  using Shared = Combiner<Partial, threads>;
  using Meeting = Relay<Partial, threads>;

  Reduction reduction;
  Tiles<T, length> tiles;
  Size tile_count;
  Split split;
  Meeting::Memory meeting;
  Destination destination;
  WarmUp warm;

  ROOK_DEVICE void warm_up(Size block) const {
    if (block >= warm.blocks) return;
    auto [team, tile] = split.parts.divide(block);
    ROOK_NO_UNROLL
    for (int step = 0; step < warm.steps && tile < tile_count; ++step, tile += split.parts.value) {
      tiles.prefetch(tiles.vectors.x, team, tile);
      if constexpr (Reduction::has_y) tiles.prefetch(tiles.vectors.y, team, tile);
    }
  }

  ROOK_DEVICE void operator()(Size block) const {
    const auto [team, part] = split.parts.divide(block);
    const Vectors& vectors = tiles.vectors;
    const Size index = tiles.member_in(team);
    const bool exists = index < vectors.batch_count;
    const Meeting relay(meeting, team, split.parts.value);
    Partial partial{};
    if (exists) {
      const T* x = member<T>(vectors.x, index);
      const T* y = Reduction::has_y ? member<T>(vectors.y, index) : x;
      ROOK_NO_UNROLL
      for (Size tile = part; tile < tile_count; tile += split.parts.value) {
        const auto share = tiles.share(tile, x, y);
        const auto xs = share.load(x, vectors.x.step);
        reduction.add(partial, xs, Reduction::has_y ? share.load(y, vectors.y.step) : xs, share);
      }
    }
    let_next_kernel_start();
    auto& shared = shared_memory<Shared>();
    bool has_result = false;
    if constexpr (Meeting::suits) {
      has_result = relay.across_blocks(shared, partial, tiles.lanes, part);
    } else {
      has_result = shared.across_blocks(partial, tiles.lanes, split, team, part);
    }
    if (has_result && exists) reduction.finish(partial, [&](auto result) { destination.put(index, result); });
  }
};

// `vectors` may be a part of a batch of `whole_count`. Planning for the whole keeps the bits the same either way.
template <class Reduction>
void reduce_to(Destination destination, Queue& queue, const Vectors& vectors, Size whole_count,
               const Reduction& reduction) {
  using Kernel = Reduce<Reduction>;
  const Size resident = Size{Kernel::resident_blocks} * queue.chip.multiprocessors;
  // A wave for each vector needs no barrier, and wastes less of a last tile.
  const int most_lane_bits = whole_count >= 32 * resident ? 5 : 8;
  const Tiles<typename Kernel::T, Kernel::length> tiles(vectors, most_lane_bits);
  queue.plan = {"reduce"};
  const bool fills_block = tiles.lanes.count() == Kernel::threads;
  const Size most = Kernel::Meeting::most_blocks / whole_count;
  const Size wanted = fills_block ? lesser(most, Split::wanted(whole_count, tiles.count(), resident)) : 1;
  const Split split = Split::into(queue, wanted, tiles.teams(), sizeof(typename Kernel::Partial));
  const auto meeting = Kernel::Meeting::Memory::of(queue, tiles.teams(), split.parts.value);
  const Size blocks = tiles.teams() * split.parts.value;
  const WarmUp warm =
      tiles.foreseeable() ? WarmUp::of(queue.chip, blocks, 4 * sizeof(Wide) * Kernel::threads) : WarmUp{};
  launch(queue, blocks, Kernel{reduction, tiles, tiles.count(), split, meeting, destination, warm});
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
  if (Mailbox::holds(count, results.bytes)) {
    run(Destination{queue.mailbox.emptied(count, results.bytes), true}, vectors);
    return queue.mailbox.collect(results.data, count, results.bytes, queue.stream);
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

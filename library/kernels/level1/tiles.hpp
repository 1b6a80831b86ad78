// How map and reduce share vectors out among threads. For kernel files only.
#pragma once

#include "kernels/common/access.hpp"
#include "kernels/common/combine.hpp"
#include "kernels/level1/level1.hpp"

namespace rook {

// The N elements, or fewer, that one thread has of a tile. They are in the order of their indices.
template <class T, int N> struct Share {
  using Values = Vec<T, N>;
  static constexpr int accesses = N / per_wide<T>;

  Size first;
  int count, lane_bits;
  bool wide;  // otherwise neighbouring threads have neighbouring elements

  // Calls action(share, access), with a share that is known to be whole where that gives better code.
  ROOK_DEVICE void with_known_count(bool outgrows_cache, auto&& action) const {
    if constexpr (branches_around_loads) {
      if (wide && count == N)
        return CacheHint::with(outgrows_cache, [&](CacheHint hint) { action(Share{first, N, lane_bits, true}, hint); });
    }
    action(*this, PlainAccess{});
  }

  ROOK_DEVICE Size index(int slot) const {
    const int within = wide ? slot % per_wide<T> : 0;
    return first + ((slot - within) << lane_bits) + within;
  }

  ROOK_DEVICE Values load(const T* vector, Size step, auto access) const {
    if (wide) return gather_wide<accesses>(vector + first, 1 << lane_bits, count / per_wide<T>, access);
    return gather<N>(vector + first * step, step * (1 << lane_bits), count);
  }

  ROOK_DEVICE void store(T* vector, Size step, const Values& values, auto access) const {
    if (wide) return scatter_wide(vector + first, 1 << lane_bits, count / per_wide<T>, values, access);
    scatter(vector + first * step, step * (1 << lane_bits), count, values);
  }
};

// Cuts each vector into tiles of N elements a lane. Vectors that need fewer lanes than a block has share blocks.
template <class T, int N> class Tiles {
 public:
  static constexpr int block_bits = 8, threads = 1 << block_bits;

  explicit Tiles(const Vectors& given, int most_lane_bits = block_bits)
      : vectors(given.from_first()),
        lanes{0, lesser(most_lane_bits, Lanes::bits_for(divide_up(given.n, N)))},
        realigned_(given.n > 64 * threads * N) {}

  Size count() const {
    return divide_up(vectors.n + (realigned_ ? line_bytes / Size{sizeof(T)} - 1 : 0), N << lanes.bits);
  }
  Size batch_tiles() const {
    return divide_up(vectors.batch_count, threads >> lanes.bits);
  }  // of members, a block each

  ROOK_DEVICE Size member_in(Size batch_tile) const { return (batch_tile << (block_bits - lanes.bits)) + lanes.set(); }

  bool outgrow_cache(const Chip& chip, int count) const {
    return !chip.keeps_in_cache(count * vectors.n * vectors.batch_count * Size{sizeof(T)});
  }

  // Whether a kernel may take the vectors' addresses before earlier kernels have ended, and gains by it.
  bool foreseeable() const { return !vectors.x.indirect && vectors.x.step == 1 && vectors.y.step == 1; }

  ROOK_DEVICE void prefetch(const Operand& vector, Size batch_tile, Size tile) const {
    const Size index = member_in(batch_tile), first = tile * (N << lanes.bits) + lanes.mine() * per_wide<T>;
    if (index >= vectors.batch_count) return;
    const int count = divide_up(count_below(vectors.n - first, lanes.bits, N), per_wide<T>);
    prefetch_each<N / per_wide<T>>(vector.member<T>(index) + first, per_wide<T> << lanes.bits, count);
  }

  // Without a second vector, y is x again.
  ROOK_DEVICE Share<T, N> share(Size tile, const T* x, const T* y) const {
    // A long vector's first tile is short, so that all others start on one of y's cache lines.
    const int skipped = realigned_ ? reinterpret_cast<std::uintptr_t>(y) % line_bytes / sizeof(T) : 0;
    const int most = N << lanes.bits, lane = lanes.mine();
    const Size start = tile * most - skipped, begin = greater<Size>(start, 0);
    const int length = count_below(vectors.n - start, 0, most) - static_cast<int>(begin - start);
    if (vectors.x.step == 1 && vectors.y.step == 1 && length % per_wide<T> == 0 &&
        is_aligned(x + begin, sizeof(Wide)) && is_aligned(y + begin, sizeof(Wide))) {
      const int accesses = count_below(length / per_wide<T> - lane, lanes.bits, N / per_wide<T>);
      return {begin + lane * per_wide<T>, accesses * per_wide<T>, lanes.bits, true};
    }
    return {begin + lane, count_below(length - lane, lanes.bits, N), lanes.bits, false};
  }

  Vectors vectors;
  Lanes lanes;

 private:
  static constexpr Size line_bytes = 128;
  bool realigned_;
};

}  // namespace rook

// What AMD's mainloops share: a wave's place in the tile, its accumulators, and the order of the steps along k.
#pragma once

#include "arch/amd/buffer.hpp"

namespace rook::amd {

struct Generations {
  int first, last;
};

struct PipelinedShape {
  int id, types, m, n;
  int down, across;  // waves
  int occupancy;
  int step_bytes = 128;  // of a row, along k
  Generations on{0, 4};
};

// A factor's part in one work item. All of it is the same in every lane.
template <class T> struct Source {
  const std::byte* first;  // the tile's first row, at the item's first k
  int pitch;               // the bytes of the leading dimension
  int rows;                // that exist from there on, up to the tile's
  std::uint32_t sign;      // that conjugation flips
  bool k_major;

  ROOK_DEVICE const std::byte* at_step(int step, int step_bytes, bool is_k_major) const {
    return first + Size{step} * (is_k_major ? step_bytes : step_bytes / Size{sizeof(T)} * pitch);
  }
};

// The last step comes first, since it alone may be short. The others go round from `second`.
template <class T> struct Steps {
  Source<T> a, b;
  int last, last_k;  // counted from the item's first, and its length
  int second;

  ROOK_DEVICE int after(int step) const { return step + 1 < last ? step + 1 : 0; }

  // Calls action.operator()<KMajorA, KMajorB>(), so that each layout has a loop of its own.
  ROOK_DEVICE void with_layouts(auto action) const {
    if (a.k_major)
      return b.k_major ? action.template operator()<true, true>() : action.template operator()<true, false>();
    b.k_major ? action.template operator()<false, true>() : action.template operator()<false, false>();
  }
};

// Keeps the compiler from computing addresses long before their use, and holding them in registers.
ROOK_DEVICE unsigned this_thread() { return materialized(unsigned{threadIdx.x}); }

// Does a slot's share of `Count` actions, which are spread over the slots from `First` to before `End`.
template <int Count, int First, int End> ROOK_DEVICE void spread(int slot, auto& action) {
  if (slot < First || slot >= End) return;
  constexpr int slots = End - First;
  const int first = divide_up((slot - First) * Count, slots), end = divide_up((slot - First + 1) * Count, slots);
  repeat<divide_up(Count, slots)>([&](int i) {
    if (first + i < end) action(first + i);
  });
}

template <class T, class I, PipelinedShape Shape> struct LoopBase {
  using Element = T;
  using Instruction = I;
  static constexpr PipelinedShape shape = Shape;
  static constexpr int lanes = I::lanes, waves = Shape.down * Shape.across, threads = lanes * waves;
  static constexpr int tile_k = Shape.step_bytes / sizeof(T);
  static constexpr int down = Shape.m / Shape.down / 16, across = Shape.n / Shape.across / 16;  // a wave's instructions

  static ROOK_DEVICE int lane() { return static_cast<int>(this_thread() % lanes); }
  static ROOK_DEVICE int wave() { return in_scalar_registers(static_cast<int>(this_thread() / lanes)); }
  static ROOK_DEVICE unsigned first_row() { return wave() % unsigned{Shape.down} * down * 16; }
  static ROOK_DEVICE unsigned first_column() { return wave() / unsigned{Shape.down} * across * 16; }

  // They are whole vectors of registers, or the compiler would move them in and out of the instruction's.
  struct Accumulators {
    static constexpr int part_count = is_complex<T> ? 2 : 1;
    Registers<Real<Arithmetic<T>>, I::sums> parts[part_count][across][down];

    ROOK_DEVICE Arithmetic<T> get(int i, int j, int sum) const {
      if constexpr (is_complex<T>) {
        return {parts[0][j][i][sum], parts[1][j][i][sum]};
      } else {
        return parts[0][j][i][sum];
      }
    }

    ROOK_DEVICE void set(int i, int j, int sum, Arithmetic<T> value) {
      parts[0][j][i][sum] = real_part(value);
      if constexpr (is_complex<T>) parts[1][j][i][sum] = value.im;
    }

    // Where paths join, the compiler would otherwise take the vectors apart, and need room for a second set.
    ROOK_DEVICE void keep_whole() {
      repeat<part_count * across * down>([&](int i) {
        auto& part = parts[i / down / across][i / down % across][i % down];
        part = materialized(part);
      });
    }
  };
};

// A wave's sums, column by column. Each instruction takes every `Width`th row and every `Gap`th column, so a lane has
// adjacent rows, which it stores at once.
template <class Loop, int Width, int Gap> struct InterleavedTile {
  using Element = typename Loop::Element;
  using Sum = Arithmetic<Element>;
  static constexpr int lanes = Loop::lanes, sums = Loop::Instruction::sums, down = Loop::down, vector_width = Width;
  static constexpr int rows = 16 * down, columns = 16 * Loop::across, count = down * Loop::across * sums;

  ROOK_DEVICE explicit InterleavedTile(const typename Loop::Accumulators& all) {
    repeat<count>([&](int i) { accumulators[i] = all.get(i % down, i / down / sums, i / down % sums); });
  }

  static ROOK_DEVICE constexpr int row(int lane, int i) {
    return (i % down / Width * 16 + lane % 16) * Width + i % Width;
  }
  static ROOK_DEVICE constexpr int column(int lane, int i) {
    const int instruction = i / down / sums;
    return (instruction / Gap * 16 + Loop::Instruction::sum_column(lane, i / down % sums)) * Gap + instruction % Gap;
  }

  Sum accumulators[count];
};

}  // namespace rook::amd

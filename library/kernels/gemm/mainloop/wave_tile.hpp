// A wave's tile of accumulators, made of several matrix instructions.
#pragma once

#include "arch/instruction.hpp"

namespace rook {

// Which row of the tile a row of an instruction stands for is free. With a `Width`, each lane's rows lie in vectors of
// that many adjacent ones, which move to and from a column-major matrix in one access. For mma.sync and 16 rows:
//   width 1    lane 0 has rows 0 and 8, lane 4 has 1 and 9, ...
//   width 2    lane 0 has rows 0 and 1, lane 4 has 2 and 3, ...
template <class T, class I, int Rows, int Columns, int Width = 1> struct WaveTile {
  using Element = T;
  using Instruction = I;
  using Sum = typename I::Sum;
  static constexpr int rows = Rows, columns = Columns, lanes = I::lanes;
  static constexpr int down = Rows / I::rows, across = Columns / I::columns;
  static constexpr int a_rows = down * I::a_rows, b_rows = across, count = down * across * I::sums;
  static constexpr int adjacent = adjacent_rows<I>, in_group = down * I::sums * adjacent;
  static constexpr int vector_width = Width,
                       next_row = I::sums / I::a_rows;  // from an accumulator to the one below it in its vector
  static constexpr bool takes_any_alignment = false;    // for those vectors
  static_assert(Rows % I::rows == 0 && Columns % I::columns == 0 && a_rows % Width == 0);

  static ROOK_DEVICE int vectorized(unsigned row) {
    constexpr int gap = I::rows / I::a_rows;
    return static_cast<int>(Width == 1 ? row : (row / (gap * Width) * gap + row % gap) * Width + row / gap % Width);
  }

  // A row or column of the tile, from that in one of its instructions.
  static ROOK_DEVICE int place(int instruction, int extent, int within) {
    return (instruction / adjacent * extent + within) * adjacent + instruction % adjacent;
  }
  static ROOK_DEVICE int a_row(int lane, int i) {
    return vectorized(place(i / I::a_rows, I::rows, I::a_row(lane, i % I::a_rows)));
  }
  static ROOK_DEVICE int b_row(int lane, int j) { return place(j, I::columns, I::b_row(lane)); }
  static ROOK_DEVICE int row(int lane, int i) {
    return vectorized(place(i / I::sums % down, I::rows, I::sum_row(lane, i % I::sums)));
  }
  static ROOK_DEVICE int column(int lane, int i) {
    return place(i / I::sums / down, I::columns, I::sum_column(lane, i % I::sums));
  }

  // Takes `Words` words along k for each of the lane's rows.
  template <int Words>
  ROOK_DEVICE void add(const Vec<Word<T>, Words> (&a)[a_rows], const Vec<Word<T>, Words> (&b)[b_rows]) {
    using Input = typename I::Input;
    static_assert(Words % I::depth == 0);
    repeat<Words / I::depth>([&](int k) {
      Input x[down][I::a_rows][I::depth];
      repeat<a_rows * I::depth>([&](int at) {
        const int i = at / I::depth, w = at % I::depth;
        x[i / I::a_rows][i % I::a_rows][w] = convert<Input>(a[i][k * I::depth + w]);
      });
      repeat<across>([&](int j) {
        Input y[I::depth];
        repeat<I::depth>([&](int w) { y[w] = convert<Input>(b[j][k * I::depth + w]); });
        repeat<down>([&](int i) {
          Sum d[I::sums];
          repeat<I::sums>([&](int s) { d[s] = accumulators[(j * down + i) * I::sums + s]; });
          I::multiply(x[i], y, d);
          repeat<I::sums>([&](int s) { accumulators[(j * down + i) * I::sums + s] = d[s]; });
        });
      });
    });
  }

  Sum accumulators[count] = {};
};

}  // namespace rook

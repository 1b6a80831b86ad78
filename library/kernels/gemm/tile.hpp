// A wave's tile of sums, made of several matrix instructions.
#pragma once

#include "arch/matrix/instruction.hpp"

namespace rook {

// Which row of the tile a row of an instruction stands for is free. With a `Height`, each lane's rows lie in stacks of
// that many adjacent ones, which move to and from a column-major matrix in one access.
template <class T, class I, int Rows, int Columns, int Height = 1> struct WaveTile {
  using Element = T;
  using Instruction = I;
  using Sum = typename I::Sum;
  static constexpr int rows = Rows, columns = Columns, lanes = I::lanes;
  static constexpr int down = Rows / I::rows, across = Columns / I::columns;
  static constexpr int a_rows = down * I::a_rows, b_rows = across, count = down * across * I::sums;
  static constexpr int adjacent = adjacent_rows<I>, in_group = down * I::sums * adjacent;
  static constexpr int height = Height, next_row = I::sums / I::a_rows;  // from a sum to the one below it in its stack
  static_assert(Rows % I::rows == 0 && Columns % I::columns == 0 && a_rows % Height == 0);

  static ROOK_DEVICE int stacked(unsigned row) {
    constexpr int gap = I::rows / I::a_rows;
    return static_cast<int>(Height == 1 ? row : (row / (gap * Height) * gap + row % gap) * Height + row / gap % Height);
  }

  // A row or column of the tile, from that in one of its instructions.
  static ROOK_DEVICE int place(int instruction, int extent, int within) {
    return (instruction / adjacent * extent + within) * adjacent + instruction % adjacent;
  }
  static ROOK_DEVICE int a_row(int lane, int i) {
    return stacked(place(i / I::a_rows, I::rows, I::a_row(lane, i % I::a_rows)));
  }
  static ROOK_DEVICE int b_row(int lane, int j) { return place(j, I::columns, I::b_row(lane)); }
  static ROOK_DEVICE int row(int lane, int i) {
    return stacked(place(i / I::sums % down, I::rows, I::sum_row(lane, i % I::sums)));
  }
  static ROOK_DEVICE int column(int lane, int i) {
    return place(i / I::sums / down, I::columns, I::sum_column(lane, i % I::sums));
  }

  // Takes `Words` words along k for each of the lane's rows.
  template <int Words>
  ROOK_DEVICE void add(const Run<Word<T>, Words> (&a)[a_rows], const Run<Word<T>, Words> (&b)[b_rows]) {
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
          repeat<I::sums>([&](int s) { d[s] = sums[(j * down + i) * I::sums + s]; });
          I::multiply(x[i], y, d);
          repeat<I::sums>([&](int s) { sums[(j * down + i) * I::sums + s] = d[s]; });
        });
      });
    });
  }

  Sum sums[count] = {};
};

}  // namespace rook

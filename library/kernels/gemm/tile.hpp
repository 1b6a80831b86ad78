// A wave's tile of sums, made of several matrix instructions.
#pragma once

#include "arch/matrix/instruction.hpp"

namespace rook {

template <class T, class I, int Rows, int Columns> struct WaveTile {
  using Element = T;
  using Instruction = I;
  using Sum = typename I::Sum;
  static constexpr int rows = Rows, columns = Columns, lanes = I::lanes;
  static constexpr int down = Rows / I::rows, across = Columns / I::columns;
  static constexpr int a_rows = down * I::a_rows, b_rows = across, count = down * across * I::sums;
  static constexpr int in_group = down * I::sums;
  static_assert(Rows % I::rows == 0 && Columns % I::columns == 0);

  static ROOK_DEVICE int a_row(int lane, int i) { return i / I::a_rows * I::rows + I::a_row(lane, i % I::a_rows); }
  static ROOK_DEVICE int b_row(int lane, int j) { return j * I::columns + I::b_row(lane); }
  static ROOK_DEVICE int row(int lane, int i) { return i / I::sums % down * I::rows + I::sum_row(lane, i % I::sums); }
  static ROOK_DEVICE int column(int lane, int i) {
    return i / I::sums / down * I::columns + I::sum_column(lane, i % I::sums);
  }

  // Takes `Words` words along k for each of the lane's rows.
  template <int Words>
  ROOK_DEVICE void add(const Run<Word<T>, Words> (&a)[a_rows], const Run<Word<T>, Words> (&b)[b_rows]) {
    using Input = typename I::Input;
    static_assert(Words % I::depth == 0);
    repeat<Words / I::depth>([&](int k) {
      Input x[down][I::a_rows][I::depth], y[across][I::depth];
      repeat<I::depth>([&](int w) {
        repeat<a_rows>([&](int i) { x[i / I::a_rows][i % I::a_rows][w] = convert<Input>(a[i][k * I::depth + w]); });
        repeat<b_rows>([&](int j) { y[j][w] = convert<Input>(b[j][k * I::depth + w]); });
      });
      repeat<down * across>([&](int block) {
        Sum d[I::sums];
        repeat<I::sums>([&](int s) { d[s] = sums[block * I::sums + s]; });
        I::multiply(x[block % down], y[block / down], d);
        repeat<I::sums>([&](int s) { sums[block * I::sums + s] = d[s]; });
      });
    });
  }

  Sum sums[count] = {};
};

}  // namespace rook

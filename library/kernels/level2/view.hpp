// Dense, banded and packed matrices as one type, so that a kernel serves them all.
#pragma once

#include "runtime/operands.hpp"
#include "runtime/shape.hpp"

namespace rook {

// The elements of an m by n matrix that lie between two diagonals.
template <class Index> struct Region {
  Index m, n, below, above;

  ROOK_ANYWHERE bool has(Index i, Index j) const { return i < m && j < n && i - j <= below && j - i <= above; }
  ROOK_ANYWHERE bool covers(Index rows, Index columns) const { return has(rows - 1, 0) && has(0, columns - 1); }
  ROOK_ANYWHERE Region from(Index i, Index j) const { return {m - i, n - j, below - (i - j), above + (i - j)}; }

  // As from(), in cheap numbers that hold for as far as a block reaches.
  ROOK_ANYWHERE Region<int> near(Index i, Index j) const {
    const auto narrow = [](Index far) {
      return static_cast<int>(greater<Index>(-(1 << 20), lesser<Index>(far, 1 << 20)));
    };
    const Region rest = from(i, j);
    return {narrow(rest.m), narrow(rest.n), narrow(rest.below), narrow(rest.above)};
  }

  // Of a triangle.
  ROOK_ANYWHERE bool upper() const { return below <= 0 && above >= 0; }
  ROOK_ANYWHERE Index width() const { return greater(below, above); }
  Region without_diagonal() const { return upper() ? Region{m, n, -1, above} : Region{m, n, below, -1}; }
};

// Element (i, j) of the region is at i + columns.at(j).
struct View {
  Operand data;
  Axis columns;
  Region<Size> region;
  Shape::Diagonal diagonal;

  static View of(const Operand& data, const Shape& shape) {
    const Size m = shape.rows, n = shape.columns;
    return {data,
            shape.column_axis(data.step),
            {m, n, lesser(shape.below, m - 1), lesser(shape.above, n - 1)},
            shape.diagonal};
  }

  View part(Size i, Size j, Size m, Size n) const {
    const Region<Size> rest = region.from(i, j);
    return {data.shifted(i), columns.from(j), {m, n, lesser(rest.below, m - 1), lesser(rest.above, n - 1)}, diagonal};
  }
};

}  // namespace rook

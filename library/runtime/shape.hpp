// Which elements an operand has.
#pragma once

#include <rocblas/internal/rocblas-types.h>

#include "arch/portability.hpp"

namespace rook {

// The offsets of a matrix's columns, or of its rows. They bend in packed storage: each gap is `gap_increment` more than
// the last.
struct Axis {
  Size first = 0, gap = 1;
  int gap_increment = 0;

  // An int, which is cheaper, will do for steps within a tile.
  template <class Index> ROOK_ANYWHERE Size at(Index i) const {
    return first + i * gap + (i * gap_increment * (i - 1) >> 1);
  }
  template <class Index> ROOK_ANYWHERE Axis from(Index i) const {
    return {at(i), gap + i * gap_increment, gap_increment};
  }
  Axis reversed(Size count) const { return {at(count - 1), at(count - 2) - at(count - 1), gap_increment}; }
};

struct Shape {
  // An item is a few numbers that live where the pointer mode says.
  enum class Layout : std::uint8_t { vector, dense, band, packed, item };
  // What is read of the main diagonal: all, the real parts, or nothing because it is taken to be 1.
  enum class Diagonal : std::uint8_t { whole, real, unit };

  Layout layout;
  Size rows, columns;  // a vector is one row
  Size least_step;     // of a matrix
  Size below, above;   // how many diagonals are stored on either side of the main one
  Diagonal diagonal;

  static Shape vector(Size length) { return full(Layout::vector, 1, length, 0); }
  static Shape item(Size length = 1) { return full(Layout::item, 1, length, 0); }
  static Shape matrix(Size rows, Size columns) { return full(Layout::dense, rows, columns, rows); }

  // The matrix whose op() has these sizes.
  static Shape matrix(rocblas_operation op, Size rows, Size columns) {
    return op == rocblas_operation_none ? matrix(rows, columns) : matrix(columns, rows);
  }

  // The stored half of a symmetric, Hermitian or triangular matrix.
  static Shape symmetric(rocblas_fill fill, Size order, bool hermitian = false) {
    return triangle(fill, order, hermitian ? Diagonal::real : Diagonal::whole);
  }
  static Shape triangular(rocblas_fill fill, rocblas_diagonal diag, Size order) {
    return triangle(fill, order, diag == rocblas_diagonal_unit ? Diagonal::unit : Diagonal::whole);
  }

  Shape banded(Size lower, Size upper) const {
    const auto bounded = [](Size width) { return greater<Size>(0, lesser(width, Size{1} << 61)); };
    return {Layout::band, rows, columns, bounded(lower) + bounded(upper) + 1, bounded(lower), bounded(upper), diagonal};
  }

  // A triangle in any layout. Only a band has a `width`.
  Shape stored_as(Layout other, Size width = 0) const {
    if (other == Layout::band) return below == 0 ? banded(0, width) : banded(width, 0);
    return {other, rows, columns, other == Layout::packed ? 0 : least_step, below, above, diagonal};
  }

  // Element (i, j) is at i + column_axis(step).at(j), from the lowest address.
  ROOK_ANYWHERE Axis column_axis(Size step) const {
    if (layout == Layout::band) return {above, step - 1};
    if (layout == Layout::packed) return below == 0 ? Axis{0, 1, 1} : Axis{0, rows - 1, -1};
    return {step < 0 ? (1 - columns) * step : 0, step};
  }

  // The stored elements of a column are among the height() rows from first_row().
  ROOK_ANYWHERE Size height() const { return layout == Layout::band ? lesser(rows, least_step) : rows; }
  ROOK_ANYWHERE Size first_row(Size column) const { return greater<Size>(0, column - above); }
  ROOK_ANYWHERE bool stores(Size row, Size column) const {
    return row < rows && row - column <= below && column - row <= above &&
           (row != column || diagonal != Diagonal::unit);
  }

 private:
  static Shape full(Layout layout, Size rows, Size columns, Size least_step) {
    return {layout, rows, columns, least_step, rows, columns, Diagonal::whole};
  }

  static Shape triangle(rocblas_fill fill, Size order, Diagonal diagonal) {
    const bool upper = fill == rocblas_fill_upper;
    return {Layout::dense, order, order, order, upper ? 0 : order, upper ? order : 0, diagonal};
  }
};

}  // namespace rook

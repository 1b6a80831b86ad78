// Which elements an operand has.
#pragma once

#include <rocblas/internal/rocblas-types.h>

#include "arch/portability.hpp"

namespace rook {

struct Shape {
  // An item is a few numbers that live where the pointer mode says.
  enum class Layout : std::uint8_t { vector, dense, item };

  Layout layout;
  Size rows, columns;  // a vector is one row
  Size least_step;     // of a matrix

  static Shape vector(Size length) { return {Layout::vector, 1, length, 0}; }
  static Shape item(Size length = 1) { return {Layout::item, 1, length, 0}; }
  static Shape matrix(Size rows, Size columns) { return {Layout::dense, rows, columns, rows}; }

  // The matrix whose op() has these sizes.
  static Shape matrix(rocblas_operation op, Size rows, Size columns) {
    return op == rocblas_operation_none ? matrix(rows, columns) : matrix(columns, rows);
  }

  // Where an element is, from the lowest address; negative if routines do not touch it.
  ROOK_ANYWHERE Size offset(Size row, Size column, Size step) const {
    return row + (step < 0 ? column + 1 - columns : column) * step;
  }
};

}  // namespace rook

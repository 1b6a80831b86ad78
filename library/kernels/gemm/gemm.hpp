// The GEMM engine, as routines see it.
#pragma once

#include <vector>

#include "runtime/operands.hpp"
#include "runtime/queue.hpp"

namespace rook {

// The elements (row, column) of a matrix, or (row, k) of a factor, that are stored or computed.
struct Triangle {
  rocblas_fill fill = rocblas_fill_full;
  Size offset = 0;  // row - column is this on the diagonal, which moves when a part of the matrix is taken

  ROOK_ANYWHERE bool is_full() const { return fill == rocblas_fill_full; }

  // Positive inside the triangle, zero on the diagonal.
  ROOK_ANYWHERE Size depth_of(Size row, Size column) const {
    return fill == rocblas_fill_lower ? row - column - offset : column - row + offset;
  }

  bool operator==(const Triangle&) const = default;

  Triangle from(Size row, Size column) const { return is_full() ? *this : Triangle{fill, offset - row + column}; }
  Triangle transposed() const {
    return is_full() ? *this : Triangle{fill == rocblas_fill_lower ? rocblas_fill_upper : rocblas_fill_lower, -offset};
  }
};

// What a square factor holds outside its stored triangle, and on its diagonal.
enum class Structure : std::uint8_t { general, symmetric, hermitian, triangular, unit_triangular };

// One side of a product, seen as rows that run along k: op(A), or the transpose of op(B).
struct Factor {
  Operand matrix;
  bool k_major;  // consecutive k are adjacent in memory
  bool conjugate;
  Structure structure = Structure::general;
  Triangle stored;

  static Factor left(const Operand& a, rocblas_operation op) {
    return {a, op != rocblas_operation_none, op == rocblas_operation_conjugate_transpose};
  }
  static Factor right(const Operand& b, rocblas_operation op) {
    return {b, op == rocblas_operation_none, op == rocblas_operation_conjugate_transpose};
  }

  // `fill` is of the matrix as it lies in memory.
  Factor with(Structure kind, rocblas_fill fill) const {
    const Triangle in_memory{fill};  // nvcc crashes on a temporary here
    return {matrix, k_major, conjugate, kind, k_major ? in_memory.transposed() : in_memory};
  }

  ROOK_ANYWHERE bool is_triangular() const { return structure >= Structure::triangular; }
  ROOK_ANYWHERE Size row_step() const { return k_major ? matrix.step : 1; }
  ROOK_ANYWHERE Size k_step() const { return k_major ? 1 : matrix.step; }
};

struct Extents {
  Size m, n, k, batch_count;

  bool operator==(const Extents&) const = default;
};

// d = alpha a b^T + beta c. With alpha zero, a and b are not read; with beta zero, c is not. d may be c, but not a or
// b. At most one factor has a structure. With a triangular one, beta must be zero.
// Scalars in double precision have single-precision factors summed in double precision; d may then have either.
struct Product : Extents {
  Scalar alpha;
  Factor a, b;
  Scalar beta;
  Operand c, d;
  Triangle written;            // of d, which must then be square; the rest of c and d is never touched
  bool real_diagonal = false;  // drops the imaginary parts there, of c and of the result

  ROOK_ANYWHERE bool is_in_place() const { return c.data == d.data && c.offset == d.offset; }

  // At most `size`, from `first` on. A later part of k adds to what the first left in d.
  Product part(const Extents& first, const Extents& size) const;
};

// `solution` is one of solutions(), or zero or less for the plan that is expected to be fastest.
void gemm(Queue& queue, const Product& product, int solution = 0);

// The plans for one product, and for any product of this input type.
std::vector<int> solutions(const Queue& queue, const Product& product);
std::vector<int> solutions(const Queue& queue, Type input);
void require_solution(const Queue& queue, const Product& product, int solution);  // throws unless gemm() takes it

double estimated_clocks(const Queue& queue, const Product& product);

}  // namespace rook

#include "common/shape.hpp"

#include <cmath>

namespace rook::client {
namespace {

Shape triangle(Structure structure, rocblas_fill uplo, int64_t order) {
  const bool upper = uplo == rocblas_fill_upper;
  return {order, order, Storage::dense, structure, upper ? 0 : order, upper ? order : 0, upper};
}

template <class T> Shape with(Shape shape, T Shape::* field, T value) {
  shape.*field = value;
  return shape;
}

}  // namespace

Shape Shape::banded(int64_t lower_width, int64_t upper_width) const {
  Shape shape = with(*this, &Shape::storage, Storage::band);
  shape.below = lower_width;
  shape.above = upper_width;
  return shape;
}

Shape Shape::banded(int64_t width) const { return upper ? banded(0, width) : banded(width, 0); }
Shape Shape::packed() const { return with(*this, &Shape::storage, Storage::packed); }
Shape Shape::read_if(bool condition) const { return with(*this, &Shape::read, condition); }
Shape Shape::in_place_of(Slot input) const { return with(read_if(false), &Shape::overwrites, std::optional(input)); }

int64_t Shape::offset(int64_t i, int64_t j, int64_t step) const {
  switch (storage) {
    case Storage::vector: return (step < 0 ? i + 1 - rows : i) * step;
    case Storage::dense: return i + (j * step);
    case Storage::band: return above + i - j + (j * step);
    default: return i + (upper ? j * (j + 1) / 2 : j * ((2 * rows) - j - 1) / 2);
  }
}

double Shape::footprint(int64_t step) const {
  const auto height = static_cast<double>(rows);
  switch (storage) {
    case Storage::vector: return height * std::max(1.0, std::abs(static_cast<double>(step)));
    case Storage::packed: return height * (height + 1) / 2;
    default: return static_cast<double>(columns) * static_cast<double>(step);
  }
}

Shape vector(int64_t length) { return {length}; }
Shape matrix(int64_t rows, int64_t columns) { return {rows, columns, Storage::dense}; }

Shape matrix(rocblas_operation operation, int64_t rows, int64_t columns) {
  if (operation != rocblas_operation_none) std::swap(rows, columns);
  return matrix(rows, columns);
}

Shape symmetric(rocblas_fill uplo, int64_t order) { return triangle(Structure::symmetric, uplo, order); }
Shape hermitian(rocblas_fill uplo, int64_t order) { return triangle(Structure::hermitian, uplo, order); }

Shape triangular(rocblas_fill uplo, rocblas_diagonal diag, int64_t order) {
  return with(triangle(Structure::triangular, uplo, order), &Shape::unit, diag == rocblas_diagonal_unit);
}

}  // namespace rook::client

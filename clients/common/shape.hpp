// Which elements an operand has, and which of them are stored.
#pragma once

#include <rocblas/rocblas.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

namespace rook::client {

// An operand's place among the bench's flags: lda and stride_a belong to `a`. See slot_of() for the other names.
enum class Slot : uint8_t { a, b, c, d, x, y, alpha, beta, result };

template <class T> struct PerSlot {
  T a{}, b{}, c{}, d{}, x{}, y{}, alpha{}, beta{}, result{};

  T& operator[](Slot slot) { return this->*member(slot); }
  const T& operator[](Slot slot) const { return this->*member(slot); }

 private:
  static auto member(Slot slot) {
    using S = PerSlot;
    static constexpr std::array members{&S::a, &S::b, &S::c, &S::d, &S::x, &S::y, &S::alpha, &S::beta, &S::result};
    return members[static_cast<size_t>(slot)];
  }
};

enum class Storage : uint8_t { vector, dense, band, packed };
enum class Structure : uint8_t { general, symmetric, hermitian, triangular };

struct Shape {
  int64_t rows = 1;
  int64_t columns = 1;
  Storage storage = Storage::vector;
  Structure structure = Structure::general;
  int64_t below = rows;                           // diagonals stored under the main one
  int64_t above = columns;                        // and over it
  bool upper = false;                             // which triangle a structured matrix stores
  bool unit = false;                              // the main diagonal is 1, and never read
  bool read = true;                               // an operand that is not read holds NaN, and is zero to the reference
  std::optional<Slot> overwrites = std::nullopt;  // the operand whose memory it shares, unless out of place

  [[nodiscard]] Shape banded(int64_t lower_width, int64_t upper_width) const;
  [[nodiscard]] Shape banded(int64_t width) const;  // of a triangle
  [[nodiscard]] Shape packed() const;
  [[nodiscard]] Shape read_if(bool condition) const;
  [[nodiscard]] Shape in_place_of(Slot input) const;

  // The stored rows of a column.
  [[nodiscard]] int64_t first_row(int64_t j) const { return unit && !upper ? j + 1 : std::max<int64_t>(0, j - above); }
  [[nodiscard]] int64_t end_row(int64_t j) const { return unit && upper ? j : j + std::min(rows - j, below + 1); }

  // `step` is the increment or leading dimension.
  [[nodiscard]] int64_t offset(int64_t i, int64_t j, int64_t step) const;
  [[nodiscard]] double footprint(int64_t step) const;  // in elements; a double, because it may overflow
  [[nodiscard]] int64_t least_leading_dimension() const { return storage == Storage::band ? below + above + 1 : rows; }
};

using Shapes = PerSlot<Shape>;

Shape vector(int64_t length);
Shape matrix(int64_t rows, int64_t columns);
Shape matrix(rocblas_operation operation, int64_t rows, int64_t columns);  // the A whose op(A) has that size
Shape symmetric(rocblas_fill uplo, int64_t order);
Shape hermitian(rocblas_fill uplo, int64_t order);
Shape triangular(rocblas_fill uplo, rocblas_diagonal diag, int64_t order);

}  // namespace rook::client

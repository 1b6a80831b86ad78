// From a lane's sums to d: alpha, beta, the output type and the edges.
#pragma once

#include "kernels/gemm/gemm.hpp"
#include "kernels/launch.hpp"

namespace rook {

template <class T> ROOK_DEVICE bool has_no_product(const Product& product) {
  return product.alpha.get<Arithmetic<T>>() == Arithmetic<T>{};
}

// Every element of c is read before any of d is written: the two may be one matrix, so reads could not pass writes.
template <class Tile> class Results {
  using T = typename Tile::Element;
  using Value = Arithmetic<T>;

 public:
  // `row` and `column` are those of the wave's tile.
  ROOK_DEVICE Results(const Product& product, Size member, Size row, Size column, int lane, const Tile& tile)
      : product_(product),
        member_(member),
        row_(row + Tile::row(lane, 0)),
        column_(column + Tile::column(lane, 0)),
        rows_(clamped(product.m - row_)),
        columns_(clamped(product.n - column_)),
        is_inside_(row + Tile::rows <= product.m && column + Tile::columns <= product.n) {
    const auto alpha = product.alpha.get<Value>(), beta = product.beta.get<Value>();
    const auto zero = convert<Value>(0), one = convert<Value>(1);
    // -0 is the sum that leaves every value, either zero included, as it is.
    const auto nothing = beta == zero && alpha == zero ? zero : -zero;
    repeat<Tile::count>([&](int i) { values[i] = convert<Value>(tile.sums[i]); });
    if (alpha == zero) {
      repeat<Tile::count>([&](int i) { values[i] = nothing; });
    } else if (!(alpha == one)) {
      repeat<Tile::count>([&](int i) { values[i] = multiply_add(alpha, values[i], zero); });
    }
    if (beta == zero) return;
    each_element<false>(product.c, [&]<class Out>(int i, const Out* element, bool exists) {
      const auto old = convert<Value>(exists ? *element : Out{});
      values[i] = is_complex<T> && beta == one ? sum_of(old, values[i]) : multiply_add(beta, old, values[i]);
    });
  }

  ROOK_DEVICE void write() const {
    const auto put = [&]<class Out>(int i, Out* element, bool exists) {
      if (exists) *element = convert<Out>(values[i]);
    };
    if (Tile::count > 16 && is_inside_) {
      each_element<true>(product_.d, put);
    } else {
      each_element<false>(product_.d, put);
    }
  }

  Value values[Tile::count];

 private:
  static ROOK_DEVICE int clamped(Size left) { return static_cast<int>(lesser<Size>(left, 1 << 20)); }

  template <bool Inside, class Action> ROOK_DEVICE void each_element(const Operand& matrix, Action&& action) const {
    const auto visit = [&]<class Out>(Out* corner) {
      corner += row_ + column_ * matrix.step;
      repeat<Tile::count>([&](int i) {
        const int down = Tile::row(0, i), across = Tile::column(0, i);
        action(i, corner + across * matrix.step + down, Inside || (down < rows_ && across < columns_));
      });
    };
    if constexpr (sizeof(T) == 2) {
      if (matrix.type != types::f32) return visit(member<T>(matrix, member_));
    }
    visit(member<Value>(matrix, member_));
  }

  const Product& product_;
  Size member_, row_, column_;
  int rows_, columns_;  // that are left from the lane's first
  bool is_inside_;
};

}  // namespace rook

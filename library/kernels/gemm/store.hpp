// From a lane's sums to d: alpha, beta, the output type and the edges.
#pragma once

#include "kernels/gemm/gemm.hpp"
#include "kernels/launch.hpp"

namespace rook {

template <class T> ROOK_DEVICE bool has_no_product(const Product& product) {
  return product.alpha.get<Arithmetic<T>>() == Arithmetic<T>{};
}

// A complex factor without an imaginary part acts as a real one, so that 1 leaves infinities as they are.
template <class V> ROOK_DEVICE V scaled_add(V factor, V x, V y) {
  if constexpr (is_complex<V>) {
    const V real{multiply_add(factor.re, x.re, y.re), multiply_add(factor.re, x.im, y.im)};
    return factor.im == 0 ? real : V{multiply_add(-factor.im, x.im, real.re), multiply_add(factor.im, x.re, real.im)};
  } else {
    return multiply_add(factor, x, y);
  }
}

// Every element of c is read before any of d is written: the two may be one matrix, so reads could not pass writes.
template <class Tile> class Outputs {
  using T = typename Tile::Element;
  using Value = Arithmetic<T>;

 public:
  // `row` and `column` are those of the wave's tile. Leaves alpha times the sums in `values`.
  ROOK_DEVICE Outputs(const Product& product, Size member, Size row, Size column, const Tile& tile)
      : beta(product.beta.get<Value>()),
        product_(product),
        member_(member),
        row_(row + Tile::row(lane_index(), 0)),
        column_(column + Tile::column(lane_index(), 0)),
        rows_(clamped(product.m - row_)),
        columns_(clamped(product.n - column_)),
        is_inside_(row + Tile::rows <= product.m && column + Tile::columns <= product.n) {
    // Without a product the sums are zero. Made -0, they leave all of beta c as it is, its zeros too.
    const auto given = product.alpha.get<Value>();
    const bool keeps_c = given == Value{} && !(beta == Value{});
    const Value nothing = keeps_c ? -Value{} : Value{}, alpha = keeps_c ? nothing : given;
    repeat<Tile::count>([&](int i) { values[i] = scaled_add(alpha, convert<Value>(tile.sums[i]), nothing); });
  }

  ROOK_DEVICE void add_c() {
    if (beta == Value{}) return;
    each_element<false>(product_.c, [&]<class Out>(int i, const Out* element, bool exists) {
      values[i] = scaled_add(beta, convert<Value>(exists ? *element : Out{}), values[i]);
    });
  }

  ROOK_DEVICE void write() const {
    const auto put = [&]<class Out>(int i, Out* element, bool exists) {
      if (exists) *element = convert<Out>(values[i]);
    };
    if (Tile::count > 1 && is_inside_) {
      each_element<true>(product_.d, put);
    } else {
      each_element<false>(product_.d, put);
    }
  }

  Value values[Tile::count];
  Value beta;

 private:
  static ROOK_DEVICE int clamped(Size left) { return static_cast<int>(lesser<Size>(left, 1 << 20)); }

  // A tile's sums come in groups of a few columns. One pointer moves from group to group, to spare registers.
  template <bool Inside, class Action> ROOK_DEVICE void each_element(const Operand& matrix, Action&& action) const {
    const auto visit = [&]<class Out>(Out* corner) {
      corner += row_ + column_ * matrix.step;
      repeat<Tile::count / Tile::in_group>([&](int group) {
        const int first = group * Tile::in_group, first_column = Tile::column(0, first);
        if (group > 0) corner = opaque(corner + Tile::column(0, Tile::in_group) * matrix.step);
        repeat<Tile::in_group>([&](int i) {
          const int down = Tile::row(0, i), across = Tile::column(0, i);
          action(first + i, corner + across * matrix.step + down,
                 Inside || (down < rows_ && first_column + across < columns_));
        });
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

template <class Tile>
ROOK_DEVICE void store(const Product& product, Size member, Size row, Size column, const Tile& tile) {
  Outputs outputs(product, member, row, column, tile);
  outputs.add_c();
  outputs.write();
}

}  // namespace rook

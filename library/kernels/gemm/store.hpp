// From a lane's sums to d: alpha, beta, the output type and the edges.
#pragma once

#include "kernels/gemm/gemm.hpp"
#include "kernels/launch.hpp"

namespace rook {

template <class T> ROOK_DEVICE bool has_no_product(const Product& product) {
  return product.alpha.get<Arithmetic<T>>() == Arithmetic<T>{};
}

template <class T> struct Scalars {
  using Value = Arithmetic<T>;

  ROOK_DEVICE explicit Scalars(const Product& product)
      : alpha(product.alpha.get<Value>()), beta(product.beta.get<Value>()) {}

  ROOK_DEVICE bool has_product() const { return !(alpha == Value{}); }
  ROOK_DEVICE bool reads_c() const { return !(beta == Value{}); }

  // BLAS's quick return. Storing c again would change the bits of a NaN, and the imaginary part of a Hermitian
  // diagonal.
  ROOK_DEVICE bool change_nothing(const Product& product) const {
    return !has_product() && beta == convert<Value>(1) && product.is_in_place();
  }

  Value alpha, beta;
};

template <class Tile>
concept Stacked = Tile::height > 1;

// A single complex number is aligned only as its parts are.
template <class T, int Height> struct alignas(Height == 1 ? alignof(T) : alignof(Run<T, Height>)) Stack {
  T rows[Height];
};

// The elements of c or d that belong to a lane's sums.
template <class Tile> class Window {
  using T = typename Tile::Element;

 public:
  // `row` and `column` are those of the wave's tile.
  ROOK_DEVICE Window(const Product& product, Size member, Size row, Size column)
      : product(product),
        member_(member),
        row_(row + Tile::row(lane_index(), 0)),
        column_(column + Tile::column(lane_index(), 0)) {
    const Triangle& written = product.written;
    const bool is_lower = written.fill == rocblas_fill_lower;
    const Size last_row = row + Tile::rows - 1, last_column = column + Tile::columns - 1;
    is_inside = last_row < product.m && last_column < product.n &&
                (written.is_full() || (is_lower ? row >= last_column : last_row <= column));
  }

  // Calls action(i, address, exists) for each sum of a slice, or for each stack of sums from sum i on. A tile's sums
  // come in groups of a few columns, and one pointer moves from group to group, to spare registers.
  template <bool Inside, int Slices = 1, class Action>
  ROOK_DEVICE void each(const Operand& matrix, Action&& action, int slice = 0) const {
    const int rows = clamped(product.m - row_), columns = clamped(product.n - column_);
    const int least = product.written.fill == rocblas_fill_lower ? diagonal() : -far;
    const auto range = static_cast<unsigned>((product.written.fill == rocblas_fill_upper ? diagonal() : far) - least);
    const auto walk = [&]<class Out, int Height>(Out* corner, std::integral_constant<int, Height>) {
      constexpr int groups = Tile::count / Tile::in_group / Slices;
      corner += row_ + (column_ + Tile::column(0, slice * groups * Tile::in_group)) * matrix.step;
      repeat<groups>([&](int group) {
        const int first = (slice * groups + group) * Tile::in_group, first_column = Tile::column(0, first);
        if (group > 0) corner = opaque(corner + Tile::column(0, Tile::in_group) * matrix.step);
        repeat<Tile::in_group>([&](int i) {
          const int down = Tile::row(0, i), across = first_column + Tile::column(0, i);
          const bool exists =
              Inside || (down < rows && across < columns && static_cast<unsigned>(down - across - least) <= range);
          if (down % Height == 0)
            action(first + i, reinterpret_cast<Stack<Out, Height>*>(corner + Tile::column(0, i) * matrix.step + down),
                   exists);
        });
      });
    };
    const auto visit = [&]<class Out>(Out* corner) {
      if constexpr (Stacked<Tile>) {
        if (is_aligned(corner, alignof(Stack<Out, Tile::height>)) && (matrix.step | product.m) % Tile::height == 0 &&
            product.written.is_full())
          return walk(corner, std::integral_constant<int, Tile::height>{});
      }
      walk(corner, std::integral_constant<int, 1>{});
    };
    using Narrow = std::conditional_t<sizeof(T) == 1, Arithmetic<T>, Narrower<T>>;
    if constexpr (!std::is_same_v<Narrow, Arithmetic<T>>) {
      if (matrix.type == type_of<Narrow>) return visit(member<Narrow>(matrix, member_));
    }
    visit(member<Arithmetic<T>>(matrix, member_));
  }

  ROOK_DEVICE bool is_on_diagonal(int i) const { return Tile::row(0, i) - Tile::column(0, i) == diagonal(); }

  const Product& product;
  bool is_inside;  // all of the wave's tile is written

 private:
  static constexpr int far = 1 << 20;
  static ROOK_DEVICE int clamped(Size x) { return static_cast<int>(greater<Size>(-far, lesser<Size>(x, far))); }
  ROOK_DEVICE int diagonal() const { return clamped(column_ - row_); }

  Size member_, row_, column_;
};

// Every element of c is read before any of d is written: the two may be one matrix, so reads could not pass writes.
template <class Tile> struct Outputs {
  using T = typename Tile::Element;
  using Value = Arithmetic<T>;

  ROOK_DEVICE Outputs(const Scalars<T>& scalars, const Tile& tile) {
    // Without a product the sums are zero. Made -0, they leave all of beta c as it is, its zeros too.
    const bool keeps_c = !scalars.has_product() && scalars.reads_c();
    const Value nothing = keeps_c ? -Value{} : Value{}, alpha = keeps_c ? nothing : scalars.alpha;
    repeat<Tile::count>([&](int i) { values[i] = scaled_add(alpha, convert<Value>(tile.sums[i]), nothing); });
  }

  // With all its loads in flight at once, a large tile would push its loop's state out of the registers. Each slice has
  // a branch of its own, which the compiler does not move loads across.
  ROOK_DEVICE void add_c(const Scalars<T>& scalars, const Window<Tile>& window) {
    constexpr int slices = sizeof(values) < 512 ? 1 : 2;
    const auto add = [&]<class Out, int Height>(int i, const Stack<Out, Height>* address, bool exists) {
      const auto stack = exists ? *address : Stack<Out, Height>{};
      repeat<Height>(
          [&](int h) { below(i, h) = scaled_add(scalars.beta, convert<Value>(stack.rows[h]), below(i, h)); });
    };
    repeat<slices>([&](int slice) {
      const int reads_c = scalars.reads_c() ? 1 : 0;
      if ((slices > 1 ? opaque(reads_c) : reads_c) != 0)
        window.template each<false, slices>(window.product.c, add, slice);
    });
  }

  ROOK_DEVICE void write(const Window<Tile>& window) {
    if constexpr (is_complex<T>) {
      if (window.product.real_diagonal) {
        repeat<Tile::count>([&](int i) { values[i].im = window.is_on_diagonal(i) ? 0 : values[i].im; });
      }
    }
    const auto put = [&]<class Out, int Height>(int i, Stack<Out, Height>* address, bool exists) {
      Stack<Out, Height> stack;
      repeat<Height>([&](int h) { stack.rows[h] = convert<Out>(below(i, h)); });
      if (exists) *address = stack;
    };
    if (window.is_inside) {
      window.template each<true>(window.product.d, put);
    } else if (Tile::count > 1) {
      window.template each<false>(window.product.d, put);
    }
  }

  ROOK_DEVICE Value& below(int i, int rows) {
    if constexpr (Stacked<Tile>) i += rows * Tile::next_row;
    return values[i];
  }

  Value values[Tile::count];
};

template <class Tile>
ROOK_DEVICE void store(const Scalars<typename Tile::Element>& scalars, const Window<Tile>& window, const Tile& tile) {
  if (scalars.change_nothing(window.product)) return;
  Outputs outputs(scalars, tile);
  outputs.add_c(scalars, window);
  outputs.write(window);
}

template <class Tile>
ROOK_DEVICE void store(const Product& product, Size member, Size row, Size column, const Tile& tile) {
  store(Scalars<typename Tile::Element>(product), Window<Tile>(product, member, row, column), tile);
}

}  // namespace rook

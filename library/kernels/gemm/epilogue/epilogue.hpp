// The epilogue, from a lane's accumulators to d: alpha, beta, the output type and the edges.
#pragma once

#include "kernels/common/launch.hpp"
#include "kernels/gemm/gemm.hpp"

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

// Calls action(Out{}) with the type of c or d, in a product of T.
template <class T> ROOK_DEVICE void with_output_type(Type type, auto&& action) {
  using Narrow = std::conditional_t<sizeof(T) == 1, Arithmetic<T>, Narrower<T>>;
  if constexpr (!std::is_same_v<Narrow, Arithmetic<T>>) {
    if (type == type_of<Narrow>) return action(Narrow{});
  }
  action(Arithmetic<T>{});
}

template <class Tile>
concept Vectorized = Tile::vector_width > 1;

// A single complex number is aligned only as its parts are.
template <class T, int Width, bool AnyAlignment>
struct alignas(Width == 1 || AnyAlignment ? alignof(T) : alignof(Vec<T, Width>)) RowVector {
  T rows[Width];
};

// The elements of c or d that belong to a lane's sums.
template <class Tile> class OutputWindow {
  using T = typename Tile::Element;

 public:
  // `row` and `column` are those of the wave's tile.
  ROOK_DEVICE OutputWindow(const Product& product, Size member, Size row, Size column, int lane = lane_index())
      : product(product), member_(member), row_(row + Tile::row(lane, 0)), column_(column + Tile::column(lane, 0)) {
    const Triangle& written = product.written;
    const bool is_lower = written.fill == rocblas_fill_lower;
    const Size last_row = row + Tile::rows - 1, last_column = column + Tile::columns - 1;
    is_inside = last_row < product.m && last_column < product.n &&
                (written.is_full() || (is_lower ? row >= last_column : last_row <= column));
  }

  // Calls action(i, address, exists) for each accumulator of a slice, or for each vector of them from i on.
  template <bool Inside, int Slices = 1, class Action>
  ROOK_DEVICE void each(const Operand& matrix, Action&& action, int slice = 0) const {
    const auto visit = [&]<class Out>(Out* corner) {
      if constexpr (Vectorized<Tile>) {
        constexpr int width = Tile::vector_width;
        const bool has_whole_vectors = (matrix.step | product.m) % width == 0 && product.written.is_full();
        if (Tile::takes_any_alignment ? is_inside || has_whole_vectors
                                      : has_whole_vectors && is_aligned(corner, alignof(Vec<Out, width>)))
          return walk<Inside, Slices, width>(corner, matrix.step, action, slice);
      }
      walk<Inside, Slices, 1>(corner, matrix.step, action, slice);
    };
    with_output_type<T>(matrix.type, [&]<class Out>(Out) { visit(member<Out>(matrix, member_)); });
  }

  ROOK_DEVICE bool is_on_diagonal(int i) const { return Tile::row(0, i) - Tile::column(0, i) == diagonal(); }

  const Product& product;
  bool is_inside;  // all of the wave's tile is written

 private:
  // The accumulators come in groups of a few columns, and one pointer moves from group to group, to spare registers.
  template <bool Inside, int Slices, int Width, class Out, class Action>
  ROOK_DEVICE void walk(Out* corner, Size step, Action& action, int slice) const {
    const int rows = clamped(product.m - row_), columns = clamped(product.n - column_);
    const int least = product.written.fill == rocblas_fill_lower ? diagonal() : -far;  // of row - column
    const auto range = static_cast<unsigned>((product.written.fill == rocblas_fill_upper ? diagonal() : far) - least);
    constexpr int groups = Tile::count / Tile::in_group / Slices;
    corner += row_ + (column_ + Tile::column(0, slice * groups * Tile::in_group)) * step;
    repeat<groups>([&](int group) {
      const int first = (slice * groups + group) * Tile::in_group;
      if (group > 0) corner = opaque(corner + Tile::column(0, Tile::in_group) * step);
      repeat<Tile::in_group>([&](int i) {
        const int down = Tile::row(0, i), across = Tile::column(0, first) + Tile::column(0, i);
        const bool exists =
            Inside || (down < rows && across < columns && static_cast<unsigned>(down - across - least) <= range);
        Out* address = corner + Tile::column(0, i) * step + down;
        if (down % Width == 0)
          action(first + i, reinterpret_cast<RowVector<Out, Width, takes_any_alignment()>*>(address), exists);
      });
    });
  }

  static constexpr bool takes_any_alignment() {
    if constexpr (Vectorized<Tile>) return Tile::takes_any_alignment;
    return false;
  }

  static constexpr int far = 1 << 20;
  static ROOK_DEVICE int clamped(Size x) { return static_cast<int>(greater<Size>(-far, lesser<Size>(x, far))); }
  ROOK_DEVICE int diagonal() const { return clamped(column_ - row_); }

  Size member_, row_, column_;
};

// Every element of c is read before any of d is written: the two may be one matrix, so reads could not pass writes.
template <class Tile> struct Epilogue {
  using T = typename Tile::Element;
  using Value = Arithmetic<T>;

  ROOK_DEVICE Epilogue(const Scalars<T>& scalars, const Tile& tile) {
    // Without a product the sums are zero. Made -0, they leave all of beta c as it is, its zeros too.
    const bool keeps_c = !scalars.has_product() && scalars.reads_c();
    const Value nothing = keeps_c ? -Value{} : Value{}, alpha = keeps_c ? nothing : scalars.alpha;
    repeat<Tile::count>([&](int i) { values[i] = scaled_add(alpha, convert<Value>(tile.accumulators[i]), nothing); });
  }

  // With all its loads in flight at once, a large tile would push its loop's state out of the registers. Each slice has
  // a branch of its own, which the compiler does not move loads across.
  ROOK_DEVICE void add_c(const Scalars<T>& scalars, const OutputWindow<Tile>& window) {
    constexpr int slices = sizeof(values) < 512 ? 1 : 2;
    const auto add = [&]<class Out, int Width, bool Any>(int i, const RowVector<Out, Width, Any>* address,
                                                         bool exists) {
      const auto vector = exists ? *address : RowVector<Out, Width, Any>{};
      repeat<Width>(
          [&](int h) { below(i, h) = scaled_add(scalars.beta, convert<Value>(vector.rows[h]), below(i, h)); });
    };
    repeat<slices>([&](int slice) {
      const int reads_c = scalars.reads_c() ? 1 : 0;
      if ((slices > 1 ? opaque(reads_c) : reads_c) != 0)
        window.template each<false, slices>(window.product.c, add, slice);
    });
  }

  ROOK_DEVICE void write(const OutputWindow<Tile>& window) {
    if constexpr (is_complex<T>) {
      if (window.product.real_diagonal) {
        repeat<Tile::count>([&](int i) { values[i].im = window.is_on_diagonal(i) ? 0 : values[i].im; });
      }
    }
    const auto put = [&]<class Out, int Width, bool Any>(int i, RowVector<Out, Width, Any>* address, bool exists) {
      RowVector<Out, Width, Any> vector;
      repeat<Width>([&](int h) { vector.rows[h] = convert<Out>(below(i, h)); });
      if (exists) *address = vector;
    };
    if (window.is_inside) {
      window.template each<true>(window.product.d, put);
    } else if (Tile::count > 1) {
      window.template each<false>(window.product.d, put);
    }
  }

  ROOK_DEVICE Value& below(int i, int rows) {
    if constexpr (Vectorized<Tile>) i += rows * Tile::next_row;
    return values[i];
  }

  Value values[Tile::count];
};

template <class Tile>
ROOK_DEVICE void run_epilogue(const Scalars<typename Tile::Element>& scalars, const OutputWindow<Tile>& window,
                              const Tile& tile) {
  if (scalars.change_nothing(window.product)) return;
  Epilogue epilogue(scalars, tile);
  epilogue.add_c(scalars, window);
  epilogue.write(window);
}

template <class Tile>
ROOK_DEVICE void run_epilogue(const Product& product, Size member, Size row, Size column, const Tile& tile) {
  run_epilogue(Scalars<typename Tile::Element>(product), OutputWindow<Tile>(product, member, row, column), tile);
}

}  // namespace rook

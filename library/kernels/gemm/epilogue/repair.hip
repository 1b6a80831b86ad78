// A tiled mainloop multiplies the zeros beside a triangle's diagonal, which turn an infinity or NaN of the other factor
// into a NaN that does not belong in d. This sums such elements again, without the zeros.
#include "kernels/common/access.hpp"
#include "kernels/gemm/epilogue/epilogue.hpp"
#include "kernels/gemm/pack/pack.hpp"
#include "kernels/gemm/pack/structure.hpp"

namespace rook {
namespace {

// A block takes a tile of d, and a thread a few columns of one row. Clean data costs one read of d.
template <class T> struct Repair {
  static constexpr int threads = 256;
  static constexpr int share = 64 / sizeof(T), rows = 64, columns = threads / rows * share, step = 128 / sizeof(T);

  struct Shared {
    T a[step][rows + 1];
    alignas(16) T b[step][columns + share];
    unsigned votes;
  };
  static constexpr KernelTraits traits{.occupancy = 4, .shared_bytes = sizeof(Shared)};

  Product product;
  Divisor down, across;

  struct Tile {
    Size member, row, column;
  };

  ROOK_DEVICE bool is_left() const { return product.a.is_triangular(); }
  ROOK_DEVICE const Triangle& triangle() const { return is_left() ? product.a.stored : product.b.stored; }
  ROOK_DEVICE bool is_lower() const { return triangle().fill == rocblas_fill_lower; }
  static ROOK_DEVICE int my_row() { return thread_index() % rows; }
  static ROOK_DEVICE int my_column() { return thread_index() / rows * share; }

  ROOK_DEVICE void operator()(Size block) const {
    if (has_no_product<T>(product)) return;
    const auto [rest, i] = down.divide(block);
    const auto [index, j] = across.divide(rest);
    const Tile tile{index, i * rows, j * columns};
    const Size row = tile.row + my_row(), column = tile.column + my_column(), gap = product.d.step;
    T* mine = member<T>(product.d, index) + row + column * gap;
    const int count = row < product.m ? count_below(product.n - column, 0, share) : 0;
    const unsigned suspects = nans_in(gather<share>(mine, gap, count).values);

    if (!any(suspects != 0) || !any(meets_non_finite_zeros(tile))) return;

    // From the diagonal outwards, until all suspects have shown that they are NaN by right.
    const Size diagonal = first_diagonal(tile), past_diagonal = diagonal + (is_left() ? rows : columns);
    const Size first = is_lower() ? 0 : diagonal, end = is_lower() ? lesser(past_diagonal, product.k) : product.k;
    Vec<T, share> sums{};
    ROOK_NO_UNROLL
    for (Size done = 0; done < end - first && any((suspects & ~nans_in(sums.values)) != 0); done += step) {
      add_step(tile, is_lower() ? end - done - step : first + done, sums);
    }
    const T alpha = product.alpha.get<T>();
    repeat<share>([&](int c) {
      if ((suspects >> c & 1) != 0) mine[c * gap] = scaled_add(alpha, sums[c], T{});
    });
  }

  // Whether any thread of the block says yes. It is a barrier too.
  static ROOK_DEVICE bool any(bool mine) {
    unsigned& votes = shared_memory<Shared>().votes;
    synchronize_block();
    if (thread_index() == 0) votes = 0;
    synchronize_block();
    if (mine) atomicOr(&votes, 1U);
    synchronize_block();
    return votes != 0;
  }

  // The k at which the tile's first row of the triangle meets the diagonal.
  ROOK_DEVICE Size first_diagonal(const Tile& tile) const {
    return (is_left() ? tile.row : tile.column) - triangle().offset;
  }

  // Calls visit(row, k, value) for a step of some rows of a factor. Elements that do not exist are zero.
  template <int Rows>
  ROOK_DEVICE void read_step(const Factor& factor, Size index, Size first_row, Size all_rows, Size first_k,
                             auto visit) const {
    constexpr int count = divide_up(Rows * step, threads);
    const T* first = member<const T>(factor.matrix, index);
    const auto row_of = [&](int at) { return factor.k_major ? at / step : at % Rows; };
    const auto k_of = [&](int at) { return factor.k_major ? at % step : at / Rows; };
    const auto element = [&](int at) {
      const Size row = first_row + row_of(at), k = first_k + k_of(at);
      return Element(factor, row, k, at < Rows * step && row < all_rows && k >= 0 && k < product.k);
    };
    T loaded[count];
    repeat<count>([&](int i) { loaded[i] = element(i * threads + thread_index()).load(first); });
    repeat<count>([&](int i) {
      const int at = i * threads + thread_index();
      if (at < Rows * step) visit(row_of(at), k_of(at), element(at).value(loaded[i]));
    });
  }

  // Whether this thread finds an infinity or NaN where the loop may have multiplied it by a zero for this tile.
  ROOK_DEVICE bool meets_non_finite_zeros(const Tile& tile) const {
    const Size first = first_diagonal(tile) - (is_lower() ? 0 : farthest_zero);
    const Size end = first + (is_left() ? rows : columns) + farthest_zero;
    bool found = false;
    const auto look = [&](int, int, T value) { found |= !is_finite(value); };
    ROOK_NO_UNROLL
    for (Size k = first; k < end; k += step) {
      if (is_left()) {
        read_step<columns>(product.b, tile.member, tile.column, product.n, k, look);
      } else {
        read_step<rows>(product.a, tile.member, tile.row, product.m, k, look);
      }
    }
    return found;
  }

  ROOK_DEVICE void add_step(const Tile& tile, Size first_k, Vec<T, share>& sums) const {
    auto& shared = shared_memory<Shared>();
    read_step<rows>(product.a, tile.member, tile.row, product.m, first_k,
                    [&](int row, int k, T value) { shared.a[k][row] = value; });
    read_step<columns>(product.b, tile.member, tile.column, product.n, first_k,
                       [&](int column, int k, T value) { shared.b[k][column] = value; });
    synchronize_block();

    // A term exists on the diagonal, and on one side of it.
    const Size diagonal = first_diagonal(tile) + (is_left() ? my_row() : my_column());
    const int ahead = static_cast<int>(greater<Size>(-2 * rows, lesser<Size>(diagonal - first_k, 2 * rows)));
    const int sign = is_lower() ? 1 : -1, slope = is_left() ? 0 : 1;
    const auto add = [&](auto exists) {
      ROOK_NO_UNROLL
      for (int k = 0; k < step; ++k) {
        const T a = shared.a[k][my_row()];
        repeat<share>([&](int c) {
          if (exists(k, c)) sums[c] = multiply_add(a, shared.b[k][my_column() + c], sums[c]);
        });
      }
    };
    if (sign * ahead >= step + share) {
      add([](int, int) { return true; });
    } else {
      add([&](int k, int c) { return sign * (ahead + slope * c - k) >= 0; });
    }
  }
};

}  // namespace

void repair_nans(Queue& queue, const Product& product) {
  with_blas_type(product.d.type, [&]<class T>(T) {
    using Kernel = Repair<T>;
    const Size down = divide_up(product.m, Kernel::rows), across = divide_up(product.n, Kernel::columns);
    launch(queue, down * across * product.batch_count, Kernel{product, Divisor(down), Divisor(across)});
  });
}

}  // namespace rook

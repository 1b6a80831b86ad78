// geam and dgmm. Every access is one element, so that odd sizes and addresses are as fast as any.
#include "kernels/common/combine.hpp"
#include "kernels/level3/level3.hpp"

namespace rook {
namespace {

template <class T> ROOK_DEVICE T* element_of(const Strided& matrix, Size index, Size row, Size column) {
  return member<T>(matrix.data, index) + row * matrix.row_step + column * matrix.column_step;
}

template <class T, int N>
ROOK_DEVICE Vec<T, N> blended(const GeamProblem& p, T alpha, Vec<T, N> a, T beta, Vec<T, N> b) {
  repeat<N>([&](int i) {
    const T x = conjugate_if(p.a.conjugate, a[i]), y = conjugate_if(p.b.conjugate, b[i]);
    const T first = alpha == T{} ? T{} : times(alpha, x);
    a[i] = p.multiplies ? x * y : beta == T{} ? first : first + times(beta, y);
  });
  return a;
}

// A block's threads are spread over rows, then columns, then members, as far as each reaches. A thread's elements lie
// down a column if the columns are long, and otherwise along a row.
template <class T> struct Geam : GeamProblem {
  static constexpr int thread_bits = 8, threads = 1 << thread_bits, share = 64 / sizeof(T);
  static constexpr KernelTraits traits{};

  int row_bits, column_bits;
  bool downwards;
  Divisor row_tiles, column_tiles;

  static void run(Queue& queue, const GeamProblem& p) {
    const auto bits_for = [](Size count, int most) { return lesser(most, Lanes::bits_for(count)); };
    const bool downwards = p.m >= lesser<Size>(p.n, 2 * share) * threads || p.n < share;
    const Size rows = divide_up(p.m, downwards ? share : 1), columns = divide_up(p.n, downwards ? 1 : share);
    const int row_bits = bits_for(rows, thread_bits), column_bits = bits_for(columns, thread_bits - row_bits);
    const Size row_tiles = divide_up(rows, 1 << row_bits), column_tiles = divide_up(columns, 1 << column_bits);
    launch(queue, row_tiles * column_tiles * divide_up(p.batch_count, threads >> (row_bits + column_bits)),
           Geam{p, row_bits, column_bits, downwards, Divisor(row_tiles), Divisor(column_tiles)});
  }

  ROOK_DEVICE void operator()(Size block) const {
    const auto [rest, row_tile] = row_tiles.divide(block);
    const auto [member_tile, column_tile] = column_tiles.divide(rest);
    const int t = thread_index(), matrix_bits = row_bits + column_bits;
    const Size row = (row_tile * (downwards ? share : 1) << row_bits) + (t & ((1 << row_bits) - 1));
    const Size column =
        (column_tile * (downwards ? 1 : share) << column_bits) + (t >> row_bits & ((1 << column_bits) - 1));
    const Size index = (member_tile << (thread_bits - matrix_bits)) + (t >> matrix_bits);
    if (row >= m || column >= n || index >= batch_count) return;

    const int count = downwards ? count_below(m - row, row_bits, share) : count_below(n - column, column_bits, share);
    const auto gap = [&](const Strided& x) {
      return downwards ? x.row_step * (1 << row_bits) : x.column_step * (1 << column_bits);
    };
    const T a_factor = alpha.get<T>(), b_factor = beta.get<T>();
    with_whole_known(count == share, [&](bool is_whole) {
      const auto read = [&](const Strided& x, T factor) {
        return factor == T{} ? Vec<T, share>{}
                             : gather<share>(element_of<T>(x, index, row, column), gap(x), is_whole ? share : count);
      };
      const Strided result{c, 1, c.step};
      scatter(element_of<T>(result, index, row, column), gap(result), is_whole ? share : count,
              blended(*this, a_factor, read(a, a_factor), b_factor, read(b, b_factor)));
    });
  }
};

// Square tiles, which a transposed matrix crosses through shared memory.
template <class T> struct GeamTransposed : GeamProblem {
  static constexpr int thread_bits = 8, threads = 1 << thread_bits, side_bits = sizeof(T) == 4 ? 6 : 5;
  static constexpr int side = 1 << side_bits, gap_bits = thread_bits - side_bits, share = side >> gap_bits;

  struct Shared {
    T tile[side][side + 1];
  };
  static constexpr KernelTraits traits{.shared_bytes = sizeof(Shared)};

  Divisor row_tiles, column_tiles;

  static void run(Queue& queue, const GeamProblem& p) {
    const Size row_tiles = divide_up(p.m, side), column_tiles = divide_up(p.n, side);
    launch(queue, row_tiles * column_tiles * p.batch_count,
           GeamTransposed{p, Divisor(row_tiles), Divisor(column_tiles)});
  }

  ROOK_DEVICE void operator()(Size block) const {
    const auto [rest, row_tile] = row_tiles.divide(block);
    const auto [member_index, column_tile] = column_tiles.divide(rest);
    const Size index = member_index, row = row_tile * side, column = column_tile * side;
    with_whole_known(row + side <= m && column + side <= n,
                     [&](bool is_whole) { move_tile(index, row, column, is_whole); });
  }

  ROOK_DEVICE void move_tile(Size index, Size row, Size column, bool is_whole) const {
    const int near = thread_index() % side, far = thread_index() / side;
    const auto count = [&](bool turned) {
      if (is_whole) return share;
      const Size near_end = turned ? n - column : m - row, far_end = turned ? m - row : n - column;
      return near < near_end ? count_below(far_end - far, gap_bits, share) : 0;
    };
    const auto read = [&](const Strided& x, T factor) {
      if (factor == T{}) return Vec<T, share>{};
      const T* corner = element_of<T>(x, index, row, column);
      return gather<share>(corner + near + far * x.data.step, x.data.step << gap_bits, count(x.row_step != 1));
    };
    const auto upright = [&](const Strided& x, T factor, Vec<T, share>& values) {
      if (factor == T{} || x.row_step == 1) return;
      auto& tile = shared_memory<Shared>().tile;
      repeat<share>([&](int i) { tile[far + (i << gap_bits)][near] = values[i]; });
      synchronize_block();
      repeat<share>([&](int i) { values[i] = tile[near][far + (i << gap_bits)]; });
      synchronize_block();
    };
    const T a_factor = alpha.get<T>(), b_factor = beta.get<T>();
    Vec<T, share> x = read(a, a_factor), y = read(b, b_factor);
    upright(a, a_factor, x);
    upright(b, b_factor, y);
    scatter(member<T>(c, index) + row + near + (column + far) * c.step, c.step << gap_bits, count(false),
            blended(*this, a_factor, x, b_factor, y));
  }
};

}  // namespace

void geam(Queue& queue, const GeamProblem& p) {
  const auto is_turned = [](const Strided& x, const Scalar& factor) { return x.row_step != 1 && !factor.is(0); };
  // The cache turns a thin matrix well enough.
  const bool turns = !p.multiplies && lesser(p.m, p.n) > 16 && (is_turned(p.a, p.alpha) || is_turned(p.b, p.beta));
  queue.plan = {turns ? "geam_transposed" : "geam"};
  with_blas_type(p.c.type, [&]<class T>(T) { turns ? GeamTransposed<T>::run(queue, p) : Geam<T>::run(queue, p); });
}

}  // namespace rook

// ger, syr, syr2, and their Hermitian and packed forms.
#include "kernels/common/access.hpp"
#include "kernels/common/combine.hpp"
#include "kernels/level2/level2.hpp"
#include "kernels/level2/preload.hpp"
#include "kernels/level2/triangular_tile_map.hpp"

namespace rook {
namespace {

constexpr int block_bits = 8, usual_row_bits = 5;

// A thread updates a patch of `rows` by `columns` elements. Those of 2^row_bits by 2^column_bits threads interleave to
// make a tile, and the block's other threads do the same for other members of the batch.
template <class T> struct Update {
  // A fifth block costs floats a few spills, but takes sspr from 78% to 81% of an H200's copy bandwidth.
  static constexpr int occupancy = sizeof(T) == 4 ? 5 : is_complex<T> ? 2 : 3;
  static constexpr KernelTraits traits{.occupancy = occupancy, .prefetches_early = true};
  static constexpr int threads = 1 << block_bits, rows = 4, columns = sizeof(T) == 16 ? 2 : 4;

  RankUpdate problem;
  Lanes row_lanes, column_lanes;
  bool triangle;
  TriangularTileMap squares;  // of a triangle, each as high as a tile
  Divisor run;                // the tiles across a square, or down a whole matrix
  Divisor tiles;
  Preload preload;

  ROOK_DEVICE void prefetch_early(Size block) const { preload.run<T, threads>(problem.a, block); }

  ROOK_DEVICE void operator()(Size block) const {
    const auto [batch_tile, tile] = tiles.divide(block);
    const int member_bit = row_lanes.bits + column_lanes.bits;
    const Size index = (batch_tile << (block_bits - member_bit)) + (thread_index() >> member_bit);
    if (index >= problem.batch_count) return;
    const T alpha = problem.alpha.get<T>(index);
    if (alpha == T{}) return;

    const int height = rows << row_lanes.bits, width = columns << column_lanes.bits;
    const auto [outer, inner] = run.divide(tile);
    Size i = inner * height, j = outer * width;
    if (triangle) {
      const auto [row, column] = squares.at(outer);
      i = row * height;
      j = column * height + inner * width;
    }
    j += column_lanes.mine() * columns;
    const Region<int> region = problem.a.region.near(i, j);
    if (row_lanes.bits == usual_row_bits && region.covers(height, columns)) {
      update_patch<true>(index, alpha, i + row_lanes.mine() * (branches_around_loads ? rows : 1), j, {});
    } else {
      update_patch<false>(index, alpha, i + row_lanes.mine(), j, region.from(row_lanes.mine(), 0));
    }
  }

  // Only a patch that is not `Whole` asks which of its elements exist.
  template <bool Whole> ROOK_DEVICE void update_patch(Size index, T alpha, Size i, Size j, Region<int> region) const {
    const int row_bits = !Whole                  ? row_lanes.bits
                         : branches_around_loads ? 0
                                                 : usual_row_bits;  // adjacent rows merge into wide loads
    const int row_count = Whole ? rows : count_below(region.m, row_bits, rows);
    const Axis axis = problem.a.columns.from(j);
    T* a = member<T>(problem.a.data, index) + i;
    const auto for_each = [&](auto visit) {
      const int zero = Whole ? 0 : opaque(0);  // addresses and masks are cheaper to recompute than to keep
      repeat<columns>([&](int c) {
        T* column = a + axis.at(c);
        repeat<rows>([&](int r) {
          if (const int down = zero + (r << row_bits); Whole || region.has(down, c)) visit(column[down], r, c);
        });
      });
    };

    Vec<T, rows> patch[columns] = {};
    for_each([&](const T& element, int r, int c) { patch[c][r] = element; });
    const auto add = [&](T factor, const Operand& x, const Operand& y) {
      const auto left = gather<rows>(member<T>(x, index) + i * x.step, x.step * (1 << row_bits), row_count);
      const auto right = gather<columns>(member<T>(y, index) + j * y.step, y.step, Whole ? columns : region.n);
      repeat<columns>([&](int c) {
        const T multiple = times(factor, conjugate_if(problem.conjugate, right[c]));
        repeat<rows>([&](int r) { patch[c][r] = multiply_add(left[r], multiple, patch[c][r]); });
      });
    };
    add(alpha, problem.x, problem.y);
    if (problem.mirrored) add(conjugate_if(problem.conjugate, alpha), problem.y, problem.x);

    launch_dependents();
    const bool hermitian = is_complex<T> && problem.a.diagonal == Shape::Diagonal::real;
    for_each([&](T& element, int r, int c) {
      const bool real = hermitian && i + (r << row_bits) == j + c;
      element = real ? convert<T>(real_part(patch[c][r])) : patch[c][r];
    });
  }
};

template <class T> void update_as(Queue& queue, const RankUpdate& problem) {
  using Kernel = Update<T>;
  const auto [m, n, below, above] = problem.a.region;
  // Short columns take a thread for each row, so that they still coalesce.
  const int bits_down = greater(Lanes::bits_for(divide_up(m, Kernel::rows)), Lanes::bits_for(lesser<Size>(m, 8)));
  const int column_bits =
      lesser(block_bits - lesser(bits_down, usual_row_bits), Lanes::bits_for(divide_up(n, Kernel::columns)));
  const int row_bits = lesser(block_bits - column_bits, bits_down);
  const Size height = Kernel::rows << row_bits, width = Kernel::columns << column_bits;

  const bool triangle = below < m - 1 || above < n - 1;
  const TriangularTileMap squares = TriangularTileMap::over(problem.a.region, height);
  const Size run = triangle ? divide_up(lesser(height, n), width) : divide_up(m, height);
  const Size tiles = run * (triangle ? squares.count : divide_up(n, width));
  const Preload preload = Preload::of(queue.chip, problem.a, problem.alpha, problem.batch_count, tiles);
  launch(
      queue, tiles * divide_up(problem.batch_count, Kernel::threads >> (row_bits + column_bits)),
      Kernel{
          problem, {0, row_bits}, {row_bits, column_bits}, triangle, squares, Divisor(run), Divisor(tiles), preload});
}

}  // namespace

void update(Queue& queue, const RankUpdate& problem) {
  queue.plan = {"rank_update"};
  with_blas_type(problem.a.data.type, [&]<class T>(T) { update_as<T>(queue, problem); });
}

}  // namespace rook

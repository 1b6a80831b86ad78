// The direct loop on a symmetric or triangular factor, read where it lies. A copy would cost a small product a launch,
// and a thin one more than the product itself.
#include "kernels/gemm/method.hpp"

#ifndef ROOK_AMD
#include "arch/matrix/mma.hpp"
#include "kernels/gemm/direct.hpp"
#include "kernels/gemm/structure.hpp"

namespace rook {
namespace {

template <class T, DirectShape Shape> struct Structured : Direct<T, MmaFor<T>, Shape> {
  using Base = Direct<T, MmaFor<T>, Shape>;
  using Tile = typename Base::Tile;
  using Fragment = typename Base::Fragment;
  static constexpr int step = Base::step;

  static_assert((step & (step - 1)) == 0, "a power of two, so that a mask rounds to it");

  ROOK_DEVICE void operator()(Size block) const { this->work(block, accumulate); }

  // On either side of the diagonal a symmetric factor is a plain one. The schedule leaves out a triangular one's zeros,
  // but for those in the steps on the diagonal. These come first, so that they alone need summing again.
  static ROOK_DEVICE void accumulate(const Product& product, const Piece& piece, Size k, Size k_end, int advance,
                                     Tile& tile) {
    const bool is_left = !product.a.stored.is_full();
    const Triangle& stored = is_left ? product.a.stored : product.b.stored;
    const Size diagonal = (is_left ? piece.row : piece.column) - stored.offset;
    const Size before = lesser(greater<Size>(diagonal, 0) / step * step, k_end);
    const Size after = lesser(diagonal + (is_left ? Shape.rows : Shape.columns), k_end);
    const Size on_diagonal = k + (greater<Size>(before - k + advance - 1, 0) & -Size{advance});
    Size beyond = on_diagonal;
    ROOK_NO_UNROLL
    for (; beyond < after; beyond += advance) add_elements(product, piece, beyond, tile);
    if (product.a.is_triangular() || product.b.is_triangular())
      sum_nans_again(product, piece, on_diagonal, beyond, advance, tile);

    ROOK_NO_UNROLL
    for (int side = 0; side < 2; ++side) {
      const Size first = side == 0 ? k : beyond, end = side == 0 ? before : k_end;
      if (first >= end) continue;
      const bool is_mirrored = (side == 0) == (stored.fill == rocblas_fill_upper);
      Base::add_steps(product, is_mirrored && is_left ? mirror_of(product.a) : product.a,
                      is_mirrored && !is_left ? mirror_of(product.b) : product.b, piece, first, end, advance, tile);
    }
  }

  static ROOK_DEVICE void add_elements(const Product& product, const Piece& piece, Size k, Tile& tile) {
    const int lane = lane_index();
    const T *a = member<const T>(product.a.matrix, piece.member), *b = member<const T>(product.b.matrix, piece.member);
    ROOK_NO_UNROLL
    for (int round = 0; round < Shape.rounds && k < product.k; ++round, k += Base::round_length) {
      Fragment x[Tile::a_rows], y[Tile::b_rows];
      const auto each = [&](auto action) {
        repeat<Shape.run_length>([&](int e) {
          const Size at = k + Tile::Instruction::k_lane(lane) * Shape.run_length + e;
          repeat<Tile::a_rows>([&](int i) {
            const Size row = piece.row + Tile::a_row(lane, i);
            action(x[i][e], a, Element(product.a, row, at, row < product.m && at < product.k));
          });
          repeat<Tile::b_rows>([&](int j) {
            const Size column = piece.column + Tile::b_row(lane, j);
            action(y[j][e], b, Element(product.b, column, at, column < product.n && at < product.k));
          });
        });
      };
      each([](T& word, const T* first, Element element) { word = element.load(first); });
      each([](T& word, const T*, Element element) { word = element.value(word); });
      tile.add(x, y);
    }
  }

  static ROOK_DEVICE void sum_nans_again(const Product& product, const Piece& piece, Size first, Size end, int advance,
                                         Tile& tile) {
    unsigned nans = nans_in(tile.sums);
    ROOK_NO_UNROLL
    for (int i = 0; nans != 0; ++i, nans /= 2) {
      const Size row = piece.row + Tile::row(lane_index(), i), column = piece.column + Tile::column(lane_index(), i);
      if (nans % 2 == 0 || row >= product.m || column >= product.n) continue;
      typename Tile::Sum sum{};
      for (Size k = first; k < end; k += advance) {
        sum += sum_without_zeros<T, typename Tile::Sum>(product, piece.member, row, column, k,
                                                        lesser(k + step, product.k));
      }
      repeat<Tile::count>([&](int j) { tile.sums[j] = j == i ? sum : tile.sums[j]; });
    }
  }
};

template <DirectShape Shape, class... Types> void add(Methods& methods) {
  for (Method method : {direct_method<Types, MmaFor<Types>, Shape, Structured<Types, Shape>>()...}) {
    method.reads_structure = true;
    methods.push_back(method);
  }
}

}  // namespace
}  // namespace rook
#endif

void rook::add_structured_methods([[maybe_unused]] Methods& methods) {
#ifndef ROOK_AMD
  add<DirectShape{16, 8, 2, 2, 8, 3}, float, double>(methods);
  add<DirectShape{32, 32, 2, 1, 4, 3}, float, double>(methods);
  add<DirectShape{16, 8, 1, 2, 8, 2}, Complex<float>, Complex<double>>(methods);
  add<DirectShape{16, 32, 1, 2, 4, 3}, Complex<float>, Complex<double>>(methods);
#endif
}

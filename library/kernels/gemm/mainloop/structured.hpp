// The direct mainloop on a symmetric or triangular factor, read where it lies. A copy would cost a small product a
// launch, and a thin one more than the product itself.
#pragma once

#include "kernels/gemm/mainloop/direct.hpp"
#include "kernels/gemm/pack/structure.hpp"

namespace rook {

template <class T, class Instruction, DirectShape Shape> struct Structured : Direct<T, Instruction, Shape> {
  using Base = Direct<T, Instruction, Shape>;
  using Tile = typename Base::Tile;
  using Fragment = typename Base::Fragment;
  static constexpr int tile_k = Base::tile_k;

  static_assert((tile_k & (tile_k - 1)) == 0, "a power of two, so that a mask rounds to it");

  ROOK_DEVICE void operator()(Size block) const { this->work(block, accumulate); }

  // On either side of the diagonal a symmetric factor is a plain one. The schedule leaves out a triangular one's zeros,
  // but for those in the steps on the diagonal. These come first, so that they alone need summing again.
  static ROOK_DEVICE void accumulate(const Product& product, const WorkItem& item, Size k, Size k_end, int advance,
                                     Tile& tile) {
    const bool is_left = !product.a.stored.is_full();
    const Triangle& stored = is_left ? product.a.stored : product.b.stored;
    const Size diagonal = (is_left ? item.row : item.column) - stored.offset;
    const Size before = lesser(greater<Size>(diagonal, 0) / tile_k * tile_k, k_end);
    const Size after = lesser(diagonal + (is_left ? Shape.m : Shape.n), k_end);
    const Size on_diagonal = k + (greater<Size>(before - k + advance - 1, 0) & -Size{advance});
    Size beyond = on_diagonal;
    ROOK_NO_UNROLL
    for (; beyond < after; beyond += advance) add_elements(product, item, beyond, tile);
    if (product.a.is_triangular() || product.b.is_triangular())
      sum_nans_again(product, item, on_diagonal, beyond, advance, tile);

    ROOK_NO_UNROLL
    for (int side = 0; side < 2; ++side) {
      const Size first = side == 0 ? k : beyond, end = side == 0 ? before : k_end;
      if (first >= end) continue;
      const bool is_mirrored = (side == 0) == (stored.fill == rocblas_fill_upper);
      Base::add_steps(product, is_mirrored && is_left ? mirror_of(product.a) : product.a,
                      is_mirrored && !is_left ? mirror_of(product.b) : product.b, item, first, end, advance, tile);
    }
  }

  static ROOK_DEVICE void add_elements(const Product& product, const WorkItem& item, Size k, Tile& tile) {
    const int lane = lane_index();
    const T *a = member<const T>(product.a.matrix, item.member), *b = member<const T>(product.b.matrix, item.member);
    ROOK_NO_UNROLL
    for (int round = 0; round < Shape.rounds && k < product.k; ++round, k += Base::round_length) {
      Fragment x[Tile::a_rows], y[Tile::b_rows];
      const auto each = [&](auto action) {
        repeat<Base::vec_length>([&](int e) {
          const Size at = k + Instruction::k_lane(lane) * Base::vec_length + e;
          repeat<Tile::a_rows>([&](int i) {
            const Size row = item.row + Tile::a_row(lane, i);
            action(x[i][e], a, Element(product.a, row, at, row < product.m && at < product.k));
          });
          repeat<Tile::b_rows>([&](int j) {
            const Size column = item.column + Tile::b_row(lane, j);
            action(y[j][e], b, Element(product.b, column, at, column < product.n && at < product.k));
          });
        });
      };
      each([](T& word, const T* first, Element element) { word = element.load(first); });
      each([](T& word, const T*, Element element) { word = element.value(word); });
      tile.add(x, y);
    }
  }

  static ROOK_DEVICE void sum_nans_again(const Product& product, const WorkItem& item, Size first, Size end,
                                         int advance, Tile& tile) {
    unsigned nans = nans_in(tile.accumulators);
    ROOK_NO_UNROLL
    for (int i = 0; nans != 0; ++i, nans /= 2) {
      const Size row = item.row + Tile::row(lane_index(), i), column = item.column + Tile::column(lane_index(), i);
      if (nans % 2 == 0 || row >= product.m || column >= product.n) continue;
      typename Tile::Sum sum{};
      for (Size k = first; k < end; k += advance) {
        sum += sum_without_zeros<T, typename Tile::Sum>(product, item.member, row, column, k,
                                                        lesser(k + tile_k, product.k));
      }
      repeat<Tile::count>([&](int j) { tile.accumulators[j] = j == i ? sum : tile.accumulators[j]; });
    }
  }
};

struct StructuredConfig : DirectConfig {
  bool accepts(const Problem& problem) const override {
    return problem.k > 0 && (problem.a.structured || problem.b.structured);
  }
  bool reads_in_place(const Problem::Side& /*side*/) const override { return true; }
};

template <template <class> class For, const auto& Table> void add_structured(Kernels& kernels) {
  for_each_row<Table>([&]<class T, DirectShape Shape>() {
    using Kernel = Structured<T, For<T>, Shape>;
    auto& config = add_direct_like<Kernel, T, For<T>, Shape, StructuredConfig>(kernels, "structured");
    config.multiplies_zeros = false;
    config.needs_structure = true;
    config.run = launch_direct<Kernel>;
  });
}

}  // namespace rook

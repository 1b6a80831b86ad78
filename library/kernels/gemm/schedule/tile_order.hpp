// The order in which the tiles of a product run, and the steps along k that each has.
#pragma once

#include <numeric>

#include "kernels/common/divisor.hpp"
#include "kernels/gemm/gemm.hpp"

namespace rook {

// The sizes of a product, and which of its terms are needed.
struct ProblemShape : Extents {
  rocblas_fill written;
  Triangle a_nonzero, b_nonzero;

  static ProblemShape of(const Product& product) {
    const auto nonzero = [](const Factor& factor) { return factor.is_triangular() ? factor.stored : Triangle{}; };
    return {product, product.written.fill, nonzero(product.a), nonzero(product.b)};
  }

  bool has_zeros() const { return !a_nonzero.is_full() || !b_nonzero.is_full(); }
  bool operator==(const ProblemShape&) const = default;
};

struct TileShape {
  int m, n, k;
};

// The rectangle of tiles for one member. A triangle of squares is folded into one:    A . .        A F
// its first columns stay, and the corner that they leave free takes the last ones,    B D .   ->   B D
// turned round.                                                                       C E F        C E
struct TileGrid {
  TileGrid(const ProblemShape& shape, TileShape tile)
      : down(divide_up(shape.m, tile.m)), across(divide_up(shape.n, tile.n)) {
    if (shape.written == rocblas_fill_full) return;
    side = std::lcm(tile.m, tile.n);
    const Size count = divide_up(shape.m, side);
    if (count == 1) return;
    squares = count;
    down = (squares | 1) * (side / tile.m);
    across = divide_up(squares, 2) * (side / tile.n);
  }

  Size down, across;
  Size side = 1, squares = 0;  // along the diagonal, if folded
};

// A tile of one member's result, and a range of its steps along k. The range may be empty, and the tile outside d.
struct WorkItem {
  Size member, row, column;
  Size first_step, end_step;
  int split = 0, splits = 1;  // which of the items that share the tile this is; with no splits it is no item at all
  int split_tile = 0;         // the tile's number among those that are split
  int first_slot = 0;         // of the tile's partial sums
};

// Tiles go down the columns of a band of rows, so that those that run together form a near square, and share rows of a
// and b in the cache. Beside a triangular factor they run in order of their length instead, which evens out the load.
class TileOrder {
 public:
  TileOrder() = default;
  TileOrder(const ProblemShape& shape, TileShape tile, int band_rows)
      : has_zeros(shape.has_zeros()),
        zeros_in_b_(!shape.b_nonzero.is_full()),
        tile_m_(tile.m),
        tile_n_(tile.n),
        nonzero_(zeros_in_b_ ? shape.b_nonzero : shape.a_nonzero),
        tile_k_(tile.k) {
    const TileGrid grid(shape, tile);
    Size band = lesser<Size>(grid.down, greater(1, band_rows / tile.m));
    if (has_zeros) band = zeros_in_b_ ? grid.down : 1;
    tiles_in_member = Divisor(grid.down * grid.across);
    tiles_in_band_ = Divisor(band * grid.across);
    band_height_ = Divisor(band);
    last_band_height_ = Divisor((grid.down - 1) % band + 1);
    last_band_ = (grid.down - 1) / band;
    folded_ = grid.squares > 0 ? shape.written : rocblas_fill_full;
    side_ = Divisor(grid.side);
    squares_ = grid.squares;
  }

  // Gives an item the place of the tile with that number, and takes the zeros out of its range.
  template <class Index> ROOK_ANYWHERE WorkItem placed(WorkItem item, Size number) const {
    item.member = number;
    if (tiles_in_member.value == 1 && !has_zeros) return item;
    const auto [member, tile] = tiles_in_member.divide<Index>(number);
    const bool longest_is_last = nonzero_.fill == rocblas_fill_lower;
    const auto [band, in_band] =
        tiles_in_band_.divide<Index>(longest_is_last ? tiles_in_member.value - 1 - tile : tile);
    const Divisor& height = band == last_band_ ? last_band_height_ : band_height_;
    const auto [across, down] = height.divide<Index>(in_band);
    item.member = member;
    item.row = (band * band_height_.value + down) * tile_m_;
    item.column = across * tile_n_;
    if (folded_ != rocblas_fill_full) unfold<Index>(item);
    if (has_zeros) skip_zeros<Index>(item);
    return item;
  }

  Divisor tiles_in_member;
  bool has_zeros = false;  // so that even whole tiles may have fewer than all steps

 private:
  template <class Index> ROOK_ANYWHERE void unfold(WorkItem& item) const {
    const auto [i, row] = side_.divide<Index>(item.row);
    const auto [j, column] = side_.divide<Index>(item.column);
    const Size extra = 1 - squares_ % 2;  // an even number of squares folds into one more row
    const bool stays = i >= j + extra, is_lower = folded_ == rocblas_fill_lower;
    const Size larger = stays ? i - extra : squares_ - 1 - i, smaller = stays ? j : squares_ - j - extra;
    item.row = (is_lower ? larger : smaller) * side_.value + row;
    item.column = (is_lower ? smaller : larger) * side_.value + column;
  }

  template <class Index> ROOK_ANYWHERE void skip_zeros(WorkItem& item) const {
    const Size diagonal = (zeros_in_b_ ? item.column : item.row) - nonzero_.offset;  // the k of the tile's first row
    const auto steps_before = [&](Size k) { return tile_k_.divide<Index>(greater<Size>(k, 0)).quotient; };
    if (nonzero_.fill == rocblas_fill_upper) {
      item.first_step = greater(item.first_step, steps_before(diagonal));
    } else {
      const Size end = diagonal + (zeros_in_b_ ? tile_n_ : tile_m_);
      item.end_step = lesser(item.end_step, steps_before(end + tile_k_.value - 1));
    }
    item.end_step = greater(item.end_step, item.first_step);
  }

  bool zeros_in_b_ = false;
  rocblas_fill folded_ = rocblas_fill_full;
  int tile_m_ = 0, tile_n_ = 0;
  Triangle nonzero_;
  Size last_band_ = 0, squares_ = 0;
  Divisor tile_k_, tiles_in_band_, band_height_, last_band_height_, side_;
};

}  // namespace rook

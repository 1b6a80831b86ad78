// Which part of a product each block, or wave, computes.
#pragma once

#include <numeric>

#include "kernels/counters.hpp"
#include "kernels/divisor.hpp"
#include "kernels/gemm/gemm.hpp"

namespace rook {

// The multiplications that a product has.
struct Outline : Extents {
  rocblas_fill written;
  Triangle a_nonzero, b_nonzero;

  static Outline of(const Product& product) {
    const auto nonzero = [](const Factor& factor) { return factor.is_triangular() ? factor.stored : Triangle{}; };
    return {product, product.written.fill, nonzero(product.a), nonzero(product.b)};
  }

  bool has_zeros() const { return !a_nonzero.is_full() || !b_nonzero.is_full(); }
  bool operator==(const Outline&) const = default;
};

// The rectangle of tiles for one member. A triangle of squares is folded into one: its first columns stay, and the
// corner that they leave free takes the last ones, turned round.
struct TileGrid {
  TileGrid(const Outline& outline, int tile_rows, int tile_columns)
      : down(divide_up(outline.m, tile_rows)), across(divide_up(outline.n, tile_columns)) {
    if (outline.written == rocblas_fill_full) return;
    side = std::lcm(tile_rows, tile_columns);
    const Size count = divide_up(outline.m, side);
    if (count == 1) return;
    squares = count;
    down = (squares | 1) * (side / tile_rows);
    across = divide_up(squares, 2) * (side / tile_columns);
  }

  Size down, across;
  Size side = 1, squares = 0;  // along the diagonal, if folded
};

// A tile of one member's result, and a range of its steps along k. The range may be empty, and the tile outside d.
struct Piece {
  Size member, row, column;
  Size first_step, end_step;
  int cut_tile;  // the tile's number among those that are cut, or -1
  int part;
};

// Whole tiles come first. The last `cut_tiles`, which would leave part of the chip idle, are each cut along k into
// `parts` pieces, whose sums are combined (combine.hpp).
class Schedule {
 public:
  static constexpr int fan_in = 16;  // partial sums that one wave adds up

  Schedule() = default;
  Schedule(const Outline& outline, int tile_rows, int tile_columns, int step, Size cut_tiles, int parts)
      : steps(divide_up(outline.k, step)),
        parts(parts),
        counters_in_tile(counters_for(parts)),
        has_zeros(outline.has_zeros()),
        tile_rows_(tile_rows),
        tile_columns_(tile_columns),
        steps_in_part_(divide_up(steps, parts)),
        cut_tiles_(greater<Size>(cut_tiles, 1)) {
    const TileGrid grid(outline, tile_rows, tile_columns);
    whole_tiles = grid.down * grid.across * outline.batch_count - cut_tiles;
    pieces = whole_tiles + cut_tiles * parts;

    // Tiles that run together form a near square, so that they share rows of a and b in the cache. Beside a triangular
    // factor they run in order of their length instead, which evens out the load.
    zeros_in_b_ = !outline.b_nonzero.is_full();
    const Size band = !has_zeros ? lesser<Size>(grid.down, greater(1, 2048 / tile_rows)) : zeros_in_b_ ? grid.down : 1;
    tiles_in_member_ = Divisor(grid.down * grid.across);
    tiles_in_band_ = Divisor(band * grid.across);
    band_height_ = Divisor(band);
    last_band_height_ = Divisor((grid.down - 1) % band + 1);
    last_band_ = (grid.down - 1) / band;

    nonzero_ = zeros_in_b_ ? outline.b_nonzero : outline.a_nonzero;
    step_ = Divisor(step);
    folded_ = grid.squares > 0 ? outline.written : rocblas_fill_full;
    side_ = Divisor(grid.side);
    squares_ = grid.squares;
  }

  // One for each group at each level of the tree of partial sums.
  static int counters_for(int parts) {
    return parts == 1 ? 0 : divide_up(parts, fan_in) + counters_for(divide_up(parts, fan_in));
  }

  ROOK_ANYWHERE Piece operator[](Size index) const {
    Piece piece{.end_step = steps, .cut_tile = -1};
    if (index >= whole_tiles) {
      const auto [part, cut_tile] = cut_tiles_.divide(index - whole_tiles);
      piece.cut_tile = static_cast<int>(cut_tile);
      piece.part = static_cast<int>(part);
      piece.first_step = part * steps_in_part_;
      piece.end_step = lesser(steps, piece.first_step + steps_in_part_);
      index = whole_tiles + cut_tile;
    }
    piece.member = index;
    if (tiles_in_member_.value == 1 && !has_zeros) return piece;
    const auto [member, tile] = tiles_in_member_.divide(index);
    const bool longest_is_last = nonzero_.fill == rocblas_fill_lower;
    const auto [band, in_band] = tiles_in_band_.divide(longest_is_last ? tiles_in_member_.value - 1 - tile : tile);
    const auto [across, down] = (band == last_band_ ? last_band_height_ : band_height_).divide(in_band);
    piece.member = member;
    piece.row = (band * band_height_.value + down) * tile_rows_;
    piece.column = across * tile_columns_;
    if (folded_ != rocblas_fill_full) unfold(piece);
    if (has_zeros) skip_zeros(piece);
    return piece;
  }

  Size pieces = 0, whole_tiles = 0, steps = 0;
  Arrivals* counters = nullptr;
  std::byte* partials = nullptr;
  int parts = 1, counters_in_tile = 0;
  bool has_zeros = false;  // so that even whole tiles may have fewer than all steps

 private:
  ROOK_ANYWHERE void unfold(Piece& piece) const {
    const auto [i, row] = side_.divide(piece.row);
    const auto [j, column] = side_.divide(piece.column);
    const Size extra = 1 - squares_ % 2;
    const bool stays = i >= j + extra, is_lower = folded_ == rocblas_fill_lower;
    const Size larger = stays ? i - extra : squares_ - 1 - i, smaller = stays ? j : squares_ - j - extra;
    piece.row = (is_lower ? larger : smaller) * side_.value + row;
    piece.column = (is_lower ? smaller : larger) * side_.value + column;
  }

  ROOK_ANYWHERE void skip_zeros(Piece& piece) const {
    const Size diagonal = (zeros_in_b_ ? piece.column : piece.row) - nonzero_.offset;  // the k of the tile's first row
    const auto steps_before = [&](Size k) { return step_.divide(greater<Size>(k, 0)).quotient; };
    if (nonzero_.fill == rocblas_fill_upper) {
      piece.first_step = greater(piece.first_step, steps_before(diagonal));
    } else {
      const Size end = diagonal + (zeros_in_b_ ? tile_columns_ : tile_rows_);
      piece.end_step = lesser(piece.end_step, steps_before(end + step_.value - 1));
    }
    piece.end_step = greater(piece.end_step, piece.first_step);
  }

  bool zeros_in_b_ = false;
  rocblas_fill folded_ = rocblas_fill_full;
  int tile_rows_ = 0, tile_columns_ = 0;
  Triangle nonzero_;
  Size steps_in_part_ = 0, last_band_ = 0, squares_ = 0;
  Divisor cut_tiles_, tiles_in_member_, tiles_in_band_, band_height_, last_band_height_, side_, step_;
};

}  // namespace rook

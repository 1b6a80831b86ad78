// Which part of a product each block, or wave, computes.
#pragma once

#include "kernels/divisor.hpp"
#include "kernels/gemm/gemm.hpp"

namespace rook {

// A tile of one member's result, and a range of its steps along k.
struct Piece {
  Size member, row, column;
  Size first_step, end_step;
  int cut_tile;  // the tile's number among those that are cut, or -1
  int part;
};

// Whole tiles come first. The last `cut_tiles`, which would leave part of the chip idle, are each cut along k into
// `parts` pieces, whose sums are combined (combine.hpp).
struct Schedule {
  static constexpr int fan_in = 16;  // partial sums that one wave adds up

  Schedule() = default;
  Schedule(const Extents& extents, int tile_rows, int tile_columns, int step, Size cut_count, int part_count)
      : tile_rows(tile_rows), tile_columns(tile_columns), steps(divide_up(extents.k, step)), parts(part_count) {
    const Size down = divide_up(extents.m, tile_rows), across = divide_up(extents.n, tile_columns);
    // Tiles that run together form a near square, so that they share rows of a and b in the cache.
    const Size band = lesser<Size>(down, greater(1, band_rows / tile_rows));
    tiles_in_member = Divisor(down * across);
    tiles_in_band = Divisor(band * across);
    band_height = Divisor(band);
    last_band_height = Divisor((down - 1) % band + 1);
    last_band = (down - 1) / band;
    whole_tiles = down * across * extents.batch_count - cut_count;
    cut_tiles = Divisor(greater<Size>(cut_count, 1));
    steps_in_part = divide_up(steps, parts);
    pieces = whole_tiles + cut_count * parts;
    counters_in_tile = counters_for(parts);
  }

  // One for each group at each level of the tree of partial sums.
  static int counters_for(int parts) {
    return parts == 1 ? 0 : divide_up(parts, fan_in) + counters_for(divide_up(parts, fan_in));
  }

  ROOK_ANYWHERE Piece operator[](Size index) const {
    Piece piece{.end_step = steps, .cut_tile = -1};
    if (index >= whole_tiles) {
      const auto [part, cut_tile] = cut_tiles.divide(index - whole_tiles);
      piece.cut_tile = static_cast<int>(cut_tile);
      piece.part = static_cast<int>(part);
      piece.first_step = part * steps_in_part;
      piece.end_step = lesser(steps, piece.first_step + steps_in_part);
      index = whole_tiles + cut_tile;
    }
    const auto [member, tile] = tiles_in_member.divide(index);
    piece.member = member;
    if (tiles_in_member.value == 1) return piece;
    const auto [band, in_band] = tiles_in_band.divide(tile);
    const auto [across, down] = (band == last_band ? last_band_height : band_height).divide(in_band);
    piece.row = (band * band_height.value + down) * tile_rows;
    piece.column = across * tile_columns;
    return piece;
  }

  static constexpr int band_rows = 2048;

  int tile_rows = 0, tile_columns = 0;
  Size steps = 0;
  int parts = 1, counters_in_tile = 0;
  Size pieces = 0, whole_tiles = 0, steps_in_part = 0, last_band = 0;
  Divisor tiles_in_member, tiles_in_band, band_height, last_band_height, cut_tiles;
  unsigned* counters = nullptr;
  std::byte* partials = nullptr;
};

}  // namespace rook

// Numbers the square tiles that cover a triangle or a triangular band.
#pragma once

#include "kernels/level2/view.hpp"

namespace rook {

struct TriangularTileMap {
  Size segments;  // into which the tiles cut a side of the matrix
  Size reach;     // how many tiles lie beside a diagonal one, at most
  bool upper;
  Size in_corner = before(reach + 1), count = in_corner + (segments - reach - 1) * (reach + 1);

  static TriangularTileMap over(const Region<Size>& triangle, Size side) {
    const Size segments = divide_up(triangle.n, side);
    return {segments, lesser(segments - 1, divide_up(triangle.width(), side)), triangle.upper()};
  }

  struct Tile {
    Size row, column;
  };

  // Column after column, the longest first.
  ROOK_ANYWHERE Tile at(Size index) const {
    const Size rank = count - 1 - index;
    const Tile tile = rank < in_corner ? corner_tile(rank) : band_tile(rank - in_corner);
    return upper ? tile : Tile{segments - 1 - tile.row, segments - 1 - tile.column};
  }

  // A triangle that fits in memory has fewer than 2^32 columns of tiles.
  ROOK_ANYWHERE static Size before(Size column) {
    return Size{static_cast<unsigned>(column)} * static_cast<unsigned>(column + 1) >> 1;
  }

 private:
  ROOK_ANYWHERE static Tile corner_tile(Size rank) {
    Size column = static_cast<unsigned>(std::sqrt(2 * static_cast<float>(rank))), row = rank - before(column);
    for (; row < 0; --column) row += column;
    for (; row > column; ++column) row -= column + 1;
    return {row, column};
  }

  ROOK_ANYWHERE Tile band_tile(Size rank) const {
    const Size further = rank / (reach + 1);
    return {rank - further * reach + 1, further + reach + 1};
  }
};

}  // namespace rook

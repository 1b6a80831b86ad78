// Numbers the square tiles that cover a triangle or a triangular band.
#pragma once

#include "kernels/level2/view.hpp"

namespace rook {

struct TriangularTileMap {
  Size segments;  // into which the tiles cut a side of the matrix
  Size reach;     // how many tiles lie beside a diagonal one, at most
  bool upper;

  static TriangularTileMap over(const Region<Size>& triangle, Size side) {
    const Size segments = divide_up(triangle.n, side);
    return {segments, lesser(segments - 1, divide_up(triangle.width(), side)), triangle.upper()};
  }

  ROOK_ANYWHERE Size count() const { return corner() + (segments - reach - 1) * (reach + 1); }

  struct Tile {
    Size row, column;
  };

  // Column after column, the longest first.
  ROOK_ANYWHERE Tile at(Size index) const {
    const Size rank = count() - 1 - index;
    const Tile tile = rank < corner() ? in_corner(rank) : in_band(rank - corner());
    return upper ? tile : Tile{segments - 1 - tile.row, segments - 1 - tile.column};
  }

 private:
  ROOK_ANYWHERE static Size before(Size column) { return column * (column + 1) >> 1; }
  ROOK_ANYWHERE Size corner() const { return before(reach + 1); }

  ROOK_ANYWHERE static Tile in_corner(Size rank) {
    auto column = static_cast<Size>(std::sqrt(2 * static_cast<float>(rank)));
    while (before(column) > rank) --column;
    while (before(column + 1) <= rank) ++column;
    return {rank - before(column), column};
  }

  ROOK_ANYWHERE Tile in_band(Size rank) const {
    const Size further = rank / (reach + 1);
    return {rank - further * reach + 1, further + reach + 1};
  }
};

}  // namespace rook

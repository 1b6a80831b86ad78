// What the two kernels behind a ViewProduct compute, and how they are launched.
#pragma once

#include "arch/compiler_hints.hpp"
#include "kernels/level2/level2.hpp"
#include "kernels/level2/triangular_tile_map.hpp"

namespace rook {

// y = alpha (A x + A^T x + D x) + beta y, with only the terms that are asked for. D is the main diagonal of a triangle.
// It is no part of A's region, so that no inner loop treats it specially.
struct Terms : ViewProduct {
  bool plain, transposed, diagonal;
  bool conjugate;  // A^T and D
  Size first_member = 0;

  ROOK_ANYWHERE Size outputs() const { return plain ? a.region.m : a.region.n; }
  // A triangular matrix, which has one term beside its diagonal, works in place.
  bool in_place() const { return diagonal && plain != transposed; }

  // Whether element i of y has any terms. If a band has none in its row, even an infinite alpha adds nothing.
  ROOK_ANYWHERE bool reach(Size i) const {
    return diagonal || (plain ? i - a.region.below < a.region.n : i - a.region.above < a.region.m);
  }

  template <class T> ROOK_ANYWHERE T diagonal_term(const T* matrix, const T* vector, Size i) const {
    const T factor = vector[i * x.step];
    if (a.diagonal == Shape::Diagonal::unit) return factor;
    const T element = matrix[i + a.columns.at(i)];
    return a.diagonal == Shape::Diagonal::real ? real_part(element) * factor
                                               : conjugate_if(conjugate, element) * factor;
  }

  template <class T> ROOK_ANYWHERE void finish(Size index, Size i, T factor, T sum) const {
    const T kept = beta.get<T>(index);
    if (factor == T{} && kept == convert<T>(1.0F)) return;
    T& result = in_device_memory(y.member<T>(index))[i * y.step];
    const T product = times(factor, sum);
    result = kept == T{} ? product : factor == T{} ? times(kept, result) : product + times(kept, result);
  }
};

// Each block owns some elements of y, and sums all their terms. x may be y only if the plan has one strip.
struct StripPlan {
  int output_bits;  // a strip has 2^output_bits elements of y
  int sum_bits;     // each is shared by 2^sum_bits threads; the block's other threads serve other members
  int step_bits;    // 2^step_bits rows go through the columns in step, so that their loads coalesce
  Size strips;
  Size turns = 1;  // if more, the one strip stands for that many, which its block takes in turn

  static StripPlan of(const Terms& terms, const Chip& chip);
};

void multiply_in_strips(Queue& queue, const Terms& terms, const StripPlan& plan);

// Each block reads one tile of a triangle, once, for both terms. x may be y.
struct TilePlan {
  static constexpr int side = 128;

  TriangularTileMap tiles;

  static TilePlan of(const Terms& terms) { return {TriangularTileMap::over(terms.a.region, side)}; }
  ROOK_ANYWHERE Size slots() const { return lesser(tiles.segments, 2 * tiles.reach + 1); }  // of each segment
  ROOK_ANYWHERE Size partials() const { return tiles.segments * slots() * side; }           // of each member
};

// Takes a counter for each segment of each member.
void multiply_in_tiles(Queue& queue, const Terms& terms, const TilePlan& plan, void* partials);

}  // namespace rook

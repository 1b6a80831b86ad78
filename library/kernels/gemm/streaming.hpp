// The direct loop for very many short products. Finding and masking a tile takes several times the instructions of
// computing it, so a wave does that once, and then takes the same tile of one member after another.
#pragma once

#include "kernels/gemm/direct.hpp"

namespace rook {

template <class T, class Instruction, DirectShape Shape> struct Streaming : Job {
  using Base = Direct<T, Instruction, Shape>;
  using Tile = typename Base::Tile;
  static constexpr int threads = Base::threads, resident_blocks = Shape.resident_blocks;
  static constexpr bool runs_on(Family family) { return Base::runs_on(family); }

  Size members_at_once;

  ROOK_DEVICE void operator()(Size block) const {
    Piece piece = schedule[block * Shape.waves + wave_index()];
    if (piece.member >= members_at_once) return;
    const Scalars<T> scalars(product);
    ROOK_NO_UNROLL
    for (; product.batch_count > piece.member; piece.member += members_at_once) {
      Tile tile;
      if (scalars.has_product()) Base::accumulate(product, piece, 0, product.k, Base::step, tile);
      store(scalars, Window<Tile>(product, piece.member, piece.row, piece.column), tile);
    }
  }

  static void run_batch(Queue& queue, const Product& product) {
    const Schedule schedule(Outline::of(product), Shape.rows, Shape.columns, Base::step, 0, 1);
    const Size tiles = schedule.pieces / product.batch_count;
    const Size at_once = greater<Size>(1, Size{queue.chip.multiprocessors} * resident_blocks * Shape.waves / tiles);
    const Size members = divide_up(product.batch_count, divide_up(product.batch_count, at_once));
    Streaming kernel{{product, schedule, 1}, members};
    kernel.schedule.whole_tiles = round_up(members * tiles, Shape.waves);  // the last block's spare waves are not cut
    launch(queue, divide_up(members * tiles, Shape.waves), kernel);
  }

  // One long and thin product is a batch of slices that share the other factor, and a remainder.
  static void run(Queue& queue, const Job& job) {
    const Product& whole = job.product;
    const bool is_tall = whole.m >= whole.n;
    const Size length = is_tall ? whole.m : whole.n, slice = is_tall ? Shape.rows : Shape.columns;
    if (whole.batch_count > 1 || whole.d.indirect || length < 2 * slice) return run_batch(queue, whole);
    Product slices = whole.part({}, {is_tall ? slice : whole.m, is_tall ? whole.n : slice, whole.k, 1});
    slices.batch_count = length / slice;
    slices.a.matrix.stride = is_tall ? slice * whole.a.row_step() : 0;
    slices.b.matrix.stride = is_tall ? 0 : slice * whole.b.row_step();
    for (Operand* x : {&slices.c, &slices.d}) x->stride = is_tall ? slice : slice * x->step;
    run_batch(queue, slices);
    const Size done = length / slice * slice;
    if (done < length) run_batch(queue, whole.part({is_tall ? done : 0, is_tall ? 0 : done}, whole));
  }
};

template <class T, class Instruction, DirectShape Shape> Method streaming_method() {
  Method method = describe_direct<T, Instruction, Shape>();
  method.loop = Loop::streaming;
  method.shared_bytes = 0;
  method.run = Streaming<T, Instruction, Shape>::run;
  return method;
}

}  // namespace rook

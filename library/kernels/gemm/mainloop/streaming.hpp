// The direct mainloop for very many short products. Finding and masking a tile takes several times the instructions of
// computing it, so a wave does that once, and then takes the same tile of one member after another.
#pragma once

#include "kernels/gemm/mainloop/direct.hpp"

namespace rook {

template <class T, class Instruction, DirectShape Shape> struct Streaming {
  using Base = Direct<T, Instruction, Shape>;
  using Tile = typename Base::Tile;
  static constexpr int threads = Base::threads, tile_k = Base::tile_k;
  static constexpr KernelTraits traits{.occupancy = Shape.occupancy, .runs_on = has_instruction<Instruction>};

  Product product;
  SplitKSchedule schedule;
  Size members_at_once;

  ROOK_DEVICE void operator()(Size block) const {
    WorkItem item = schedule[block * Shape.waves + wave_index()];
    if (item.member >= members_at_once) return;
    const Scalars<T> scalars(product);
    ROOK_NO_UNROLL
    for (; product.batch_count > item.member; item.member += members_at_once) {
      Tile tile;
      if (scalars.has_product()) Base::accumulate(product, item, 0, product.k, tile_k, tile);
      run_epilogue(scalars, OutputWindow<Tile>(product, item.member, item.row, item.column), tile);
    }
  }

  static void run_batch(Queue& queue, const Product& product) {
    const TileOrder order(ProblemShape::of(product), {Shape.m, Shape.n, tile_k}, queue.chip.target->tuning.band_rows);
    const Size tiles = order.tiles_in_member.value;
    const Size at_once = greater<Size>(1, Size{queue.chip.multiprocessors} * Shape.occupancy * Shape.waves / tiles);
    const Size members = divide_up(product.batch_count, divide_up(product.batch_count, at_once));
    const Streaming kernel{product, {order, round_up(members * tiles, Shape.waves), 0}, members};
    launch(queue, divide_up(members * tiles, Shape.waves), kernel);
  }

  // One long and thin product is a batch of slices that share the other factor, and a remainder.
  static void run(Queue& queue, const GemmParams& params) {
    const Product& whole = params.product;
    const bool is_tall = whole.m >= whole.n;
    const Size length = is_tall ? whole.m : whole.n, slice = is_tall ? Shape.m : Shape.n;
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

struct StreamingConfig : DirectConfig {
  bool accepts(const Problem& problem) const override {
    return DirectConfig::accepts(problem) && problem.written == rocblas_fill_full && !problem.has_zeros();
  }
};

template <template <class> class For, const auto& Table> void add_streaming(Kernels& kernels) {
  for_each_row<Table>([&]<class T, DirectShape Shape>() {
    using Kernel = Streaming<T, For<T>, Shape>;
    auto& config = add_direct_like<Kernel, T, For<T>, Shape, StreamingConfig>(kernels, "streaming");
    config.most_sharing = 1;
    config.schedules = KernelConfig::Schedules::whole_tiles;
    config.costs = &Tuning::streaming;
    config.run = Kernel::run;
  });
}

}  // namespace rook

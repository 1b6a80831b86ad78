// The kernel around AMD's mainloops: it takes work items, has a loop sum each, and stores the results.
//
// A loop derives from LoopBase, and adds
//   name, Shared                 for its kernels; its LDS
//   Tile                         a wave's sums in the order of the epilogue, made from the Accumulators
//   accumulate(steps, sums)
//   describe(config)             what the planner must know of it
#pragma once

#include "kernels/gemm/epilogue/fixup.hpp"
#include "kernels/gemm/mainloop/add_kernel.hpp"
#include "targets/amd/config.hpp"
#include "targets/amd/epilogue.hpp"

namespace rook::amd {

template <class Loop> struct Pipelined {
  using T = typename Loop::Element;
  using Accumulators = typename Loop::Accumulators;
  static constexpr PipelinedShape shape = Loop::shape;
  static constexpr int threads = Loop::threads, tile_k = Loop::tile_k;

  static constexpr bool runs_on(const Family& family) {
    return has_instruction<typename Loop::Instruction>(family) && family.loads_unaligned &&
           family.generation >= shape.on.first && family.generation <= shape.on.last;
  }
  static constexpr KernelTraits traits{
      .occupancy = shape.occupancy, .shared_bytes = sizeof(typename Loop::Shared), .runs_on = runs_on};

  // The accumulators as the fix-up sees them.
  struct FlatSums {
    using Sum = Real<Arithmetic<T>>;
    static constexpr int lanes = Loop::lanes, count = sizeof(Accumulators) / sizeof(Sum);
    Sum accumulators[count];
  };

  Product product;
  StreamKSchedule schedule;
  bool staggers;

  ROOK_DEVICE void operator()(Size block) const {
    schedule.for_each_item(static_cast<int>(block), static_cast<int>(schedule.workers), schedule.items,
                           [&](Size index) { read_again(*this).run_item(index); });
  }

  ROOK_DEVICE void run_item(Size index) const {
    const WorkItem item = schedule.at<std::uint32_t>(index);
    if (item.splits == 0 || item.row >= product.m || item.column >= product.n) return;
    Scalars<T> scalars(product);
    scalars.alpha = in_scalar_registers(scalars.alpha);
    scalars.beta = in_scalar_registers(scalars.beta);
    Accumulators sums{};
    if (item.first_step < item.end_step && scalars.has_product()) Loop::accumulate(steps_of(item), sums);
    sums.keep_whole();
    read_again(*this).finish(item, scalars, sums);
  }

  ROOK_DEVICE Steps<T> steps_of(const WorkItem& item) const {
    const auto source = [&](const Factor& factor, Size row, Size rows, int tile_rows) {
      const T* first = member<const T>(factor.matrix, item.member) + row * factor.row_step() +
                       item.first_step * tile_k * factor.k_step();
      return Source<T>{.first = in_device_memory(in_scalar_registers(reinterpret_cast<const std::byte*>(first))),
                       .pitch = static_cast<int>(factor.matrix.step * sizeof(T)),
                       .rows = static_cast<int>(lesser<Size>(rows - row, tile_rows)),
                       .sign = factor.conjugate ? 1U << 31 : 0,
                       .k_major = factor.k_major};
    };
    const int last = static_cast<int>(item.end_step - item.first_step - 1);
    const int last_k = static_cast<int>(lesser<Size>(product.k - (item.end_step - 1) * tile_k, tile_k));
    const int stagger =
        staggers ? static_cast<int>(static_cast<unsigned>(item.row) / shape.m % 4) * (256 / shape.step_bytes) : 0;
    return {.a = source(product.a, item.row, product.m, shape.m),
            .b = source(product.b, item.column, product.n, shape.n),
            .last = last,
            .last_k = in_scalar_registers(last_k),
            .second = stagger < last ? stagger : 0};
  }

  ROOK_DEVICE void finish(const WorkItem& item, const Scalars<T>& scalars, Accumulators& sums) const {
    const Size row = item.row + Loop::first_row(), column = item.column + Loop::first_column();
    if (row >= product.m || column >= product.n) return;
    if (item.splits > 1) {
      auto flat = bits_as<FlatSums>(sums);
      if (!fix_up(schedule, item, Loop::wave(), Loop::waves, flat, Loop::lane())) return;
      sums = bits_as<Accumulators>(flat);
    }
    sums.keep_whole();
    const typename Loop::Tile tile(sums);
    if (!scalars.change_nothing(product))
      WaveEpilogue<typename Loop::Tile>(product, scalars, item.member, row, column).run(tile);
  }

  static void run(Queue& queue, const GemmParams& params) {
    // Rows that lie a multiple of 512 bytes apart crowd a few channels of the L2, unless blocks start at different k.
    const auto crowds = [](const Factor& factor) {
      return factor.k_major && factor.matrix.step * sizeof(T) % 512 == 0;
    };
    const Product& product = params.product;
    launch(queue, params.schedule.workers, Pipelined{product, params.schedule, crowds(product.a) || crowds(product.b)});
  }
};

template <template <class, PipelinedShape> class LoopFor, const auto& Table> void add_pipelined(Kernels& kernels) {
  for_each_row<Table>([&]<class T, PipelinedShape Shape>() {
    using Loop = LoopFor<T, Shape>;
    using Kernel = Pipelined<Loop>;
    auto& config = add_kernel<Kernel, T, typename Loop::Instruction, PipelinedConfig>(kernels, Loop::name, Shape.id,
                                                                                      {Shape.m, Shape.n, Loop::tile_k});
    config.waves = Loop::waves;
    config.schedules = KernelConfig::Schedules::stream_k;
    config.lds_bytes = (Shape.m + Shape.n + Loop::waves * 16 * (Loop::down + Loop::across)) * Shape.step_bytes;
    config.run = Kernel::run;
    Loop::describe(config);
  });
}

}  // namespace rook::amd

// Hopper's warp-specialised mainloop. A block stays on its multiprocessor and works through its items: two producer
// threads have the tensor memory accelerator (TMA) load the steps, running ahead into the next item, while eight
// consumer waves multiply and run the epilogue.
#pragma once

#include "kernels/gemm/epilogue/epilogue.hpp"
#include "kernels/gemm/epilogue/fixup.hpp"
#include "kernels/gemm/mainloop/add_kernel.hpp"
#include "targets/sm90/config.hpp"
#include "targets/sm90/consumer_tiles.hpp"
#include "targets/sm90/pointer_arrays.hpp"
#include "targets/sm90/tma_epilogue.hpp"

namespace rook {

template <class Tile> struct Hopper {
  using T = typename Tile::Element;
  using Stage = typename Tile::Stage;
  using Staging = TmaEpilogue<T, Tile::columns>;
  static constexpr int threads = 32 * consumer_waves + 128;
  static constexpr bool is_bf16x3 = Stage::planes > 1, has_staging = sizeof(T) == 2;
  static constexpr int unit_bytes = is_bf16x3 ? 2 : lesser<int>(sizeof(T), 8);
  static constexpr int staging_bytes = has_staging ? Staging::bytes : 8;
  static constexpr int stage_count = lesser<int>(16, ((226 << 10) - 2 * staging_bytes) / sizeof(Stage));
  using Stages = Pipeline<Stage, stage_count>;

  struct Shared {
    Stage stages[stage_count];
    std::byte staging[2][staging_bytes];
    StagingBarriers turns[2];
    typename Stages::Barriers barriers;
  };
  static constexpr KernelTraits traits{.shared_bytes = sizeof(Shared), .runs_on = has_wgmma, .prefetches_early = true};

  // The boxes of one factor. The loading thread's latency is the limit for small tiles, so it only adds these up.
  struct Walk {
    hopper::Coordinates per_row, per_member, per_step, per_box;
    int boxes, box_bytes;
  };

  static constexpr int most_boxes =
      Tile::reads_mn_major ? greater(Stage::a_rows, Stage::b_rows) / Tile::tile_k : Stage::planes;

  Product product;
  StreamKSchedule schedule;
  Fallback* fallback;
  int clusters, cluster_bits;  // a cluster has 2^cluster_bits blocks
  Walk walks[2];
  bool uses_staging, c_is_mapped, d_is_mapped;
  Maps maps;

  ROOK_DEVICE void prefetch_early(Size /*block*/) const {
#if __CUDA_ARCH__ == 900
    if (thread_index() < 2) hopper::prefetch_map(maps.patterns[thread_index()]);
#endif
  }

  ROOK_DEVICE void operator()([[maybe_unused]] Size block) const {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 900
    if (fallback != nullptr && fallback->raised != 0) return;
    auto& shared = shared_memory<Shared>();
    const int producer_wave = uniform(wave_index()) - consumer_waves;
    if (thread_index() < 2) shared.turns[thread_index()].initialize();
    Stages pipeline(shared.stages, shared.barriers, 1 << cluster_bits);
    const int cluster = static_cast<int>(block) >> cluster_bits;
    const int rank = static_cast<int>(block) - (cluster << cluster_bits);
    if (producer_wave < 0) {
      hopper::grow_registers<224>();
      consume(pipeline, cluster, rank);
    } else {
      hopper::shrink_registers<56>();
      if (producer_wave < 2) {
        if (uniform<int>(has_no_product<T>(product)) == 0 && hopper::is_elected())
          produce(pipeline, producer_wave, cluster, rank);
      } else if constexpr (has_staging) {
        if (uses_staging) send(producer_wave - 2, cluster, rank);
      }
    }
#endif
  }

  // Side 0 is a, and side 1 is b. The blocks of a cluster have different rows of a, and each loads its share of b for
  // all.
  ROOK_DEVICE void produce(Stages& pipeline, int side, int cluster, int rank) const {
    const Walk walk = walks[side];
    const int share = side == 0 ? Stage::a_rows : Stage::b_rows >> cluster_bits;
    const int bytes = side == 0 ? sizeof(Stage::a) : sizeof(Stage::b);
    const int offset = side == 0 ? 0 : sizeof(Stage::a) + rank * share * Stage::row_bytes;
    schedule.for_each_item(cluster, clusters, schedule.items, [&](Size index) {
      const WorkItem item = schedule.at(index);
      const int member = static_cast<int>(item.member), row = static_cast<int>(item.row),
                column = static_cast<int>(item.column);
      const int first_row = (side == 0 ? row : column * (Stage::b_rows / Tile::block_columns)) + rank * share;
      auto at = hopper::Coordinates{}
                    .plus(walk.per_row, first_row)
                    .plus(walk.per_member, member)
                    .plus(walk.per_step, static_cast<int>(item.first_step));
      const TensorMap& map = maps.of(side, member);
      const auto load_steps = [&](auto blocks) {
        ROOK_NO_UNROLL
        for (int left = static_cast<int>(item.end_step - item.first_step); left > 0; --left) {
          pipeline.fill(bytes, [&](Stage& stage, hopper::Barrier& landed) {
            // Unrolled, since in a loop each copy waits about 100 clocks for the registers of the one before.
            repeat<most_boxes>([&](int box) {
              if (box > 0 && box >= walk.boxes) return;
              hopper::load_box(reinterpret_cast<std::byte*>(&stage) + offset + box * walk.box_bytes, map,
                               at.plus(walk.per_box, box), landed, blocks);
            });
          });
          at = at.plus(walk.per_step);
        }
      };
      side == 0 || cluster_bits == 0 ? load_steps(std::integral_constant<int, 1>{})
                                     : load_steps(std::integral_constant<int, 2>{});
    });
    pipeline.drain();
  }

  // The matrix units idle between two items, so the usual way through here looks up as little as it can.
  ROOK_DEVICE void consume(Stages& pipeline, int cluster, int rank) const {
    const int wave = wave_index();
    const Scalars<T> scalars(product);
    if (scalars.change_nothing(product)) return;
    unsigned staging_parity = 0;
    schedule.for_each_item(cluster, clusters, schedule.items, [&](Size index) {
      // The waves of a split tile finish in different blocks, so they cannot share a staging buffer.
      const bool is_whole = index < schedule.whole_tiles, is_staged = has_staging && uses_staging && is_whole;
      const bool prefetches = is_whole && !is_staged && scalars.reads_c();
      Size steps = schedule.tile_steps;
      if (!is_whole || schedule.order.has_zeros || prefetches) {
        const WorkItem item = schedule.at(index);
        steps = item.end_step - item.first_step;
        if (prefetches) prefetch_c(item.member, item.row + rank * Tile::block_rows, item.column);
      }
      Tile tile;
      if (scalars.has_product() && steps > 0) tile.accumulate(product, pipeline, static_cast<int>(steps));
      // A staged tile needs no place, unless the TMA cannot bring its c.
      const bool needs_place = !is_staged || (scalars.reads_c() && !c_is_mapped);
      WorkItem item{};
      if (needs_place) {
        item = schedule.at(opaque(index));  // again, so that it holds no registers in the loop
        if (!fix_up(schedule, item, rank * consumer_waves + wave, consumer_waves << cluster_bits, tile)) return;
      }
      Epilogue epilogue(scalars, tile);
      if (needs_place) {
        const Size row = item.row + rank * Tile::block_rows + Tile::first_row(wave);
        const OutputWindow<Tile> window(product, item.member, row, item.column + Tile::first_column(wave));
        epilogue.add_c(scalars, window);
        if (!is_staged) return epilogue.write(window);
      }
      if constexpr (has_staging) stage_results(epilogue.values, needs_place ? 0 : scalars.beta, staging_parity);
    });
  }

  ROOK_DEVICE void prefetch_c(Size index, Size row, Size column) const {
    if (product.c.type != type_of<Arithmetic<T>> || !product.written.is_full()) return;
    constexpr int line = 128 / sizeof(Arithmetic<T>), lines = Tile::block_rows / line;
    const auto* c = member<const Arithmetic<T>>(product.c, index);
    ROOK_NO_UNROLL
    for (int at = opaque(thread_index()); at < lines * Tile::block_columns; at += 32 * consumer_waves) {
      const Size i = row + at % lines * line, j = column + at / lines;
      if (i < product.m && j < product.n) prefetch(c + i + j * product.c.step);
    }
  }

  ROOK_DEVICE void stage_results(float (&values)[Tile::count], float beta, unsigned& parity) const {
    auto& shared = shared_memory<Shared>();
    const int group = wave_index() / 4;
    shared.turns[group].ready.wait(parity);
    Staging::update(shared.staging[group], beta, values);
    if (lane_index() == 0) shared.turns[group].filled.arrive();
    parity ^= 1;
  }

  ROOK_DEVICE void send(int group, int cluster, int rank) const {
    std::byte* boxes = shared_memory<Shared>().staging[group];
    StagingBarriers& turns = shared_memory<Shared>().turns[group];
    const Scalars<T> scalars(product);
    if (uniform<int>(scalars.change_nothing(product)) != 0) return;
    const bool reads_c = uniform<int>(scalars.reads_c()) != 0, is_elected = hopper::is_elected();
    unsigned parity = 0;
    schedule.for_each_item(cluster, clusters, schedule.whole_tiles, [&](Size index) {
      if (!(reads_c && c_is_mapped) && is_elected) turns.ready.arrive();
      const WorkItem item = schedule.at(index);
      const hopper::Coordinates at{static_cast<int>(item.row) + rank * Tile::block_rows + 64 * group,
                                   static_cast<int>(item.column), static_cast<int>(item.member)};
      const auto in_map = [&](int which) {
        return hopper::Coordinates{at.inner, at.outer, maps.is_array[which] ? 0 : at.member};
      };
      if (reads_c && !c_is_mapped) Staging::prefetch_c(product, at);
      if (reads_c && c_is_mapped && is_elected)
        Staging::fetch(boxes, maps.of(Maps::c, at.member), in_map(Maps::c), turns.ready);
      turns.filled.wait(parity);
      parity ^= 1;
      if (!d_is_mapped) Staging::copy(boxes, product, at);
      if (d_is_mapped && is_elected) Staging::send(boxes, maps.of(Maps::d, at.member), in_map(Maps::d));
      synchronize_wave();
    });
  }

  void map(int which, const Operand& matrix, Size inner, Size outer, int box_rows) {
    constexpr Size size = sizeof(T);
    const Size members = matrix.indirect || matrix.stride == 0 ? 1 : product.batch_count;
    const bool is_thin = lesser(product.m, product.n) <= 64;
    maps.is_array[which] = matrix.indirect;
    maps.patterns[which] = tensor_map({matrix.indirect ? maps.members : static_cast<void*>(matrix.member<T>(0)),
                                       unit_bytes,
                                       {inner * size / unit_bytes, outer, members},
                                       {matrix.step * size, (members > 1 ? matrix.stride : matrix.step) * size},
                                       128,
                                       box_rows,
                                       is_thin});
  }

  // For a factor of `rows` rows, of which a stage holds `stage_rows` and this block loads `share`.
  void describe(int side, const Factor& factor, Size rows, int stage_rows, int share) {
    constexpr int units = sizeof(T) / unit_bytes, step = Tile::tile_k;
    const hopper::Coordinates per_member{0, 0, factor.matrix.indirect || factor.matrix.stride == 0 ? 0 : 1};
    if constexpr (is_bf16x3) {
      const int planes = Stage::planes * static_cast<int>(schedule.tile_steps);
      maps.patterns[side] = tensor_map(
          {factor.matrix.data, unit_bytes, {32, rows, planes * product.batch_count}, {64, rows * 64}, 64, share});
      walks[side] = {{0, 1, 0}, {0, 0, planes}, {0, 0, Stage::planes},
                     {0, 0, 1}, Stage::planes,  stage_rows * Stage::row_bytes};
    } else if (factor.k_major) {
      map(side, factor.matrix, product.k, rows, share);
      walks[side] = {{0, 1, 0}, per_member, {step * units, 0, 0}, {}, 1, 0};
    } else {
      map(side, factor.matrix, rows, product.k, step);
      walks[side] = {{units, 0, 0}, per_member, {0, step, 0}, {step * units, 0, 0}, share / step, step * 128};
    }
  }

  static void run(Queue& queue, const GemmParams& params) {
    const Product& p = params.product;
    const Size clusters = lesser<Size>(params.schedule.workers, queue.chip.multiprocessors / params.cluster_size);
    Hopper kernel{p, params.schedule, params.fallback, static_cast<int>(clusters), params.cluster_size == 2 ? 1 : 0};
    kernel.maps.members = reinterpret_cast<TensorMap*>(params.own_memory);
    kernel.describe(0, p.a, p.m, Stage::a_rows, Stage::a_rows);
    kernel.describe(1, p.b, p.n * (Stage::b_rows / Tile::block_columns), Stage::b_rows,
                    Stage::b_rows / params.cluster_size);
    kernel.uses_staging = has_staging && p.d.type != types::f32 && p.written.is_full();
    const auto can_map = [&](const Operand& x) {
      return kernel.uses_staging && is_mappable(Problem::Side::of({x}, p.batch_count)) &&
             (x.indirect ? params.own_memory != nullptr : p.batch_count == 1 || x.stride != 0);
    };
    // The accelerator's stores are trusted to stop at an edge only where that is a multiple of 16 bytes.
    kernel.d_is_mapped = can_map(p.d) && p.m % 8 == 0;
    if (kernel.d_is_mapped) kernel.map(Maps::d, p.d, p.m, p.n, Staging::box_columns);
    kernel.c_is_mapped = can_map(p.c) && !p.beta.is(0);
    if (kernel.c_is_mapped) kernel.map(Maps::c, p.c, p.m, p.n, Staging::box_columns);
    if constexpr (!is_bf16x3) {
      if (params.own_memory != nullptr)
        launch(queue, divide_up(p.batch_count * Maps::count, MapArrays<T>::threads),
               MapArrays<T>{p, kernel.maps, params.fallback});
    }
    launch(queue, clusters * params.cluster_size, kernel, params.cluster_size);
  }
};

template <class Tile, class... OfOtherTypes> void add_hopper(Kernels& kernels, int id) {
  using Kernel = Hopper<Tile>;
  auto& config = add_kernel<Kernel, typename Tile::Element, Tile, HopperConfig>(
      kernels, "hopper", id, {Tile::block_rows, Tile::block_columns, Tile::tile_k});
  config.waves = consumer_waves;
  config.most_sharing = 2;
  config.schedules = KernelConfig::Schedules::stream_k;
  config.packing = Kernel::is_bf16x3 ? Packing::bf16x3 : Packing::plain;
  config.is_persistent = true;
  config.reads_mn_major = Tile::reads_mn_major;
  config.run = Kernel::run;
  (add_hopper<OfOtherTypes>(kernels, id), ...);
}

}  // namespace rook

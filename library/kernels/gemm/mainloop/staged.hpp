// The portable tiled mainloop. While the waves multiply one step from shared memory, the next is on its way to
// registers.
#pragma once

#include "kernels/gemm/epilogue/epilogue.hpp"
#include "kernels/gemm/epilogue/fixup.hpp"
#include "kernels/gemm/mainloop/add_kernel.hpp"
#include "kernels/gemm/mainloop/load.hpp"
#include "kernels/gemm/mainloop/wave_tile.hpp"

namespace rook {

struct StagedShape {
  int id, types, m, n;
  int vecs;          // of 16 bytes, in a step along k
  int down, across;  // waves
  int occupancy;
  bool steady = false;  // whole tiles get a loop of their own
};

template <class T, class Instruction, StagedShape Shape> struct Staged {
  static constexpr int waves = Shape.down * Shape.across, threads = waves * Instruction::lanes;
  using Tile = WaveTile<T, Instruction, Shape.m / Shape.down, Shape.n / Shape.across>;
  static constexpr bool has_quads = Tile::adjacent == 4;
  template <int Rows> using Loader = TileLoader<T, Rows, Shape.vecs, threads, has_quads>;
  using LoaderA = Loader<Shape.m>;
  using LoaderB = Loader<Shape.n>;
  using TileA = typename LoaderA::Tile;
  using TileB = typename LoaderB::Tile;
  using Chunk = typename TileA::Chunk;
  static constexpr int tile_k = LoaderA::depth;
  // In a round of multiplies, a lane takes this many vecs of each of its rows.
  static constexpr int lane_vecs = divide_up(Instruction::depth * sizeof(Word<T>), sizeof(Chunk));
  static constexpr int rounds = Shape.vecs / Instruction::k_lanes / lane_vecs;
  using Fragment = Words<T, lane_vecs * TileA::vec_length>;
  static_assert(lane_vecs == 1 || Instruction::k_lanes == 1);

  struct Stage {
    TileA a;
    TileB b;
  };
  struct Shared {
    Stage stages[2];
  };

  static constexpr bool runs_on(const Family& family) {
    return has_instruction<Instruction>(family) && !family.loads_unaligned;
  }
  static constexpr KernelTraits traits{
      .occupancy = Shape.occupancy, .shared_bytes = sizeof(Shared), .runs_on = runs_on};

  Product product;
  SplitKSchedule schedule;
  Fallback* fallback;

  ROOK_DEVICE void operator()(Size block) const {
    if (fallback != nullptr && !take_over()) return;
    Tile tile;
    if (uniform<int>(has_no_product<T>(product)) == 0) accumulate(schedule[block], tile);
    const WorkItem item = schedule[opaque(block)];  // again, so that it holds no registers in the loop
    if (!fix_up(schedule, item, wave_index(), waves, tile)) return;
    run_epilogue(product, item.member, item.row + first_row(), item.column + first_column(), tile);
  }

  // Of this wave, in the block's tile.
  static ROOK_DEVICE int first_row() { return wave_index() % Shape.down * Tile::rows; }
  static ROOK_DEVICE int first_column() { return wave_index() / Shape.down * Tile::columns; }

  // Whether the fallback is raised. The last block to have looked lowers it.
  ROOK_DEVICE bool take_over() const {
    if (uniform(fallback->raised) == 0) return false;
    const Published has_looked = Published::by_block();
    if (thread_index() == 0 && arrives_last(fallback->arrivals, schedule.items, has_looked)) fallback->raised = 0;
    return true;
  }

  ROOK_DEVICE void accumulate(const WorkItem& item, Tile& tile) const {
    Stage* stages = shared_memory<Shared>().stages;
    const Size k = item.first_step * tile_k;
    LoaderA a(product.a, item.member, item.row, product.m, k);
    LoaderB b(product.b, item.member, item.column, product.n, k);
    const int lane = lane_index(), k_lane = Instruction::k_lane(lane);
    const int a_slot = opaque(TileA::slot(first_row() + Tile::a_row(lane, 0), k_lane));
    const int b_slot = opaque(TileB::slot(first_column() + Tile::b_row(lane, 0), k_lane));
    const bool has_results =
        uniform<int>(item.row + first_row() < product.m && item.column + first_column() < product.n) != 0;

    // A step is fetched in one pass, committed in the next and multiplied in the third. The moves come after the first
    // round of multiplies, so that they run beside it and not right after the barrier. One loop serves as prologue,
    // steady state and drain, so that the loaders' long code for edges is compiled once.
    bool is_fetched = false, is_ready = false;
    int filling = 0;
    ROOK_NO_UNROLL
    for (Size left = uniform(lesser(product.k, item.end_step * tile_k) - k);; left -= tile_k) {
      if constexpr (Shape.steady) {
        if (is_ready && a.is_whole() && b.is_whole()) steady(a, b, a_slot, b_slot, left, filling, tile);
      }
      const Chunk *my_a = stages[filling ^ 1].a.chunks + a_slot, *my_b = stages[filling ^ 1].b.chunks + b_slot;
      if (is_ready) multiply_round(my_a, my_b, 0, tile);
      const bool is_committed = is_fetched;
      if (is_committed) {
        a.commit(stages[filling].a);
        b.commit(stages[filling].b);
      }
      is_fetched = left > 0;
      if (is_fetched) {
        a.fetch(static_cast<int>(lesser<Size>(left, tile_k)));
        b.fetch(static_cast<int>(lesser<Size>(left, tile_k)));
      }
      if (is_ready) repeat<rounds - 1>([&](int round) { multiply_round(my_a, my_b, round + 1, tile); });
      if (!is_committed && !is_fetched) break;
      if (is_committed) {
        synchronize_shared();
        filling ^= 1;
      }
      is_ready = is_committed && has_results;
    }
  }

  // The same passes while all steps are whole. Without branches, the compiler can weave the moves into the multiplies.
  ROOK_DEVICE void steady(LoaderA& a, LoaderB& b, int a_slot, int b_slot, Size& left, int& filling, Tile& tile) const {
    Stage* stages = shared_memory<Shared>().stages;
    const auto loop = [&]<bool KMajorA, bool KMajorB>(std::bool_constant<KMajorA>, std::bool_constant<KMajorB>) {
      ROOK_NO_UNROLL
      for (; left >= tile_k; left -= tile_k, filling ^= 1) {
        const Chunk *my_a = stages[filling ^ 1].a.chunks + a_slot, *my_b = stages[filling ^ 1].b.chunks + b_slot;
        multiply_round(my_a, my_b, 0, tile);
        a.template commit<KMajorA>(stages[filling].a);
        b.template commit<KMajorB>(stages[filling].b);
        a.template fetch_whole<KMajorA>();
        b.template fetch_whole<KMajorB>();
        repeat<rounds - 1>([&](int round) { multiply_round(my_a, my_b, round + 1, tile); });
        synchronize_block();
      }
    };
    const auto with_b = [&](auto x) { product.b.k_major ? loop(x, std::true_type{}) : loop(x, std::false_type{}); };
    product.a.k_major ? with_b(std::true_type{}) : with_b(std::false_type{});
  }

  static ROOK_DEVICE void multiply_round(const Chunk* my_a, const Chunk* my_b, int round, Tile& tile) {
    Fragment a[Tile::a_rows], b[Tile::b_rows];
    const int vec = round * Instruction::k_lanes * lane_vecs;
    read(a, [&](int i) { return TileA::template read<lane_vecs>(my_a, Tile::a_row(0, i), vec); });
    read(b, [&](int j) { return TileB::template read<lane_vecs>(my_b, Tile::b_row(0, j), vec); });
    if constexpr (Instruction::a_rows > 1 && std::is_same_v<Word<T>, typename Instruction::Input>) {
      repeat<Tile::a_rows>([&](int i) { a[i] = in_own_registers(a[i]); });
    }
    tile.add(a, b);
  }

  template <int Count> static ROOK_DEVICE void read(Fragment (&rows)[Count], auto fragment_at) {
    repeat<Count>([&](int i) {
      const Fragment fragment = fragment_at(i);
      if constexpr (has_quads) {
        repeat<4>([&](int row) { rows[i / 4 * 4 + row][i % 4] = fragment[row]; });
      } else {
        rows[i] = fragment;
      }
    });
  }
};

template <template <class> class For, const auto& Table> void add_staged(Kernels& kernels) {
  for_each_row<Table>([&]<class T, StagedShape Shape>() {
    using Kernel = Staged<T, For<T>, Shape>;
    KernelConfig& config =
        add_kernel<Kernel, T, For<T>>(kernels, "staged", Shape.id, {Shape.m, Shape.n, Kernel::tile_k});
    config.waves = Kernel::waves;
    config.can_stand_in = true;
    config.costs = &Tuning::staged;
    // The fewer accumulators a lane has, the more of its instructions read shared memory.
    if (config.uses_fma) config.efficiency = 1 / (1 + 9.0 / Kernel::Tile::count);
    config.run = [](Queue& queue, const GemmParams& params) {
      launch(queue, params.schedule.items, Kernel{params.product, params.schedule, params.fallback});
    };
  });
}

}  // namespace rook

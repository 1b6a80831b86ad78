// The portable tiled loop. While the waves multiply one step from shared memory, the next is on its way to registers.
#pragma once

#include "kernels/gemm/amd_load.hpp"
#include "kernels/gemm/combine.hpp"
#include "kernels/gemm/load.hpp"
#include "kernels/gemm/method.hpp"
#include "kernels/gemm/store.hpp"
#include "kernels/gemm/tile.hpp"

namespace rook {

struct StagedShape {
  int rows, columns;
  int runs;  // of 16 bytes, in a step along k
  int waves_down, waves_across;
  int resident_blocks;
  bool has_steady_loop = false;
};

template <class T, class Instruction, StagedShape Shape> struct Staged : Job {
  static constexpr int waves = Shape.waves_down * Shape.waves_across, threads = waves * Instruction::lanes;
  static constexpr int resident_blocks = Shape.resident_blocks;
  using Tile = WaveTile<T, Instruction, Shape.rows / Shape.waves_down, Shape.columns / Shape.waves_across>;
  static constexpr bool has_quads = Tile::adjacent == 4;
  template <int Rows>
  using Loader =
      std::conditional_t<Instruction::rate(Family::hopper) != 0, TileLoader<T, Rows, Shape.runs, threads, has_quads>,
                         AmdLoader<T, Rows, Shape.runs, threads>>;
  using LoaderA = Loader<Shape.rows>;
  using LoaderB = Loader<Shape.columns>;
  using TileA = typename LoaderA::Tile;
  using TileB = typename LoaderB::Tile;
  using Chunk = typename TileA::Chunk;
  static constexpr int step = LoaderA::depth;
  // In a round of multiplies, a lane takes this many runs of each of its rows.
  static constexpr int lane_runs = divide_up(Instruction::depth * sizeof(Word<T>), sizeof(Chunk));
  static constexpr int rounds = Shape.runs / Instruction::k_lanes / lane_runs;
  using Fragment = Words<T, lane_runs * TileA::run_length>;
  static_assert(lane_runs == 1 || Instruction::k_lanes == 1);
  static constexpr bool runs_on(Family family) { return Instruction::rate(family) > 0; }

  struct Stage {
    TileA a;
    TileB b;
  };
  struct Shared {
    Stage stages[2];
  };

  ROOK_DEVICE void operator()(Size block) const {
#ifndef ROOK_AMD
    if (fallback != nullptr && !take_over()) return;
#endif
    Tile tile;
    if (uniform<int>(has_no_product<T>(product)) == 0) accumulate(schedule[block], tile);
    const Piece piece = schedule[opaque(block)];  // again, so that it holds no registers in the loop
    if (!combine(schedule, piece, wave_index(), waves, tile)) return;
    store(product, piece.member, piece.row + first_row(), piece.column + first_column(), tile);
  }

  // Of this wave, in the block's tile.
  static ROOK_DEVICE int first_row() { return wave_index() % Shape.waves_down * Tile::rows; }
  static ROOK_DEVICE int first_column() { return wave_index() / Shape.waves_down * Tile::columns; }

  // Whether the fallback is raised. The last block to have looked lowers it.
  ROOK_DEVICE bool take_over() const {
    if (uniform(fallback->raised) == 0) return false;
    const Published has_looked = Published::by_block();
    if (thread_index() == 0 && arrives_last(fallback->arrivals, schedule.pieces, has_looked)) fallback->raised = 0;
    return true;
  }

  ROOK_DEVICE void accumulate(const Piece& piece, Tile& tile) const {
    Stage* stages = shared_memory<Shared>().stages;
    const Size k = piece.first_step * step;
    LoaderA a(product.a, piece.member, piece.row, product.m, k);
    LoaderB b(product.b, piece.member, piece.column, product.n, k);
    const int lane = lane_index(), k_lane = Instruction::k_lane(lane);
    const int a_slot = opaque(TileA::slot(first_row() + Tile::a_row(lane, 0), k_lane));
    const int b_slot = opaque(TileB::slot(first_column() + Tile::b_row(lane, 0), k_lane));
    const bool has_results =
        uniform<int>(piece.row + first_row() < product.m && piece.column + first_column() < product.n) != 0;

    // A step is fetched in one pass, committed in the next and multiplied in the third. The moves come after the first
    // round of multiplies, so that they run beside it and not right after the barrier.
    bool is_fetched = false, is_ready = false;
    int filling = 0;
    ROOK_NO_UNROLL
    for (Size left = uniform(lesser(product.k, piece.end_step * step) - k);; left -= step) {
      if constexpr (Shape.has_steady_loop) {
        if (is_ready && a.is_whole() && b.is_whole()) steady(a, b, a_slot, b_slot, left, filling, tile);
      }
      const Chunk *my_a = stages[filling ^ 1].a.chunks + a_slot, *my_b = stages[filling ^ 1].b.chunks + b_slot;
      if (is_ready) multiply(my_a, my_b, 0, tile);
      const bool is_committed = is_fetched;
      if (is_committed) {
        a.commit(stages[filling].a);
        b.commit(stages[filling].b);
      }
      is_fetched = left > 0;
      if (is_fetched) {
        a.fetch(static_cast<int>(lesser<Size>(left, step)));
        b.fetch(static_cast<int>(lesser<Size>(left, step)));
      }
      if (is_ready) repeat<rounds - 1>([&](int round) { multiply(my_a, my_b, round + 1, tile); });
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
      for (; left >= step; left -= step, filling ^= 1) {
        const Chunk *my_a = stages[filling ^ 1].a.chunks + a_slot, *my_b = stages[filling ^ 1].b.chunks + b_slot;
        multiply(my_a, my_b, 0, tile);
        a.template commit<KMajorA>(stages[filling].a);
        b.template commit<KMajorB>(stages[filling].b);
        a.template fetch_whole<KMajorA>();
        b.template fetch_whole<KMajorB>();
        repeat<rounds - 1>([&](int round) { multiply(my_a, my_b, round + 1, tile); });
        synchronize_block();
      }
    };
    const auto with_b = [&](auto x) { product.b.k_major ? loop(x, std::true_type{}) : loop(x, std::false_type{}); };
    product.a.k_major ? with_b(std::true_type{}) : with_b(std::false_type{});
  }

  static ROOK_DEVICE void multiply(const Chunk* my_a, const Chunk* my_b, int round, Tile& tile) {
    Fragment a[Tile::a_rows], b[Tile::b_rows];
    const int run = round * Instruction::k_lanes * lane_runs;
    read(a, [&](int i) { return TileA::template read<lane_runs>(my_a, Tile::a_row(0, i), run); });
    read(b, [&](int j) { return TileB::template read<lane_runs>(my_b, Tile::b_row(0, j), run); });
    if constexpr (Instruction::a_rows > 1 && std::is_same_v<Word<T>, typename Instruction::Input>) {
      repeat<Tile::a_rows>([&](int i) { a[i] = relocated(a[i]); });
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

template <class T, class Instruction, StagedShape Shape> Method staged_method() {
  using Kernel = Staged<T, Instruction, Shape>;
  return {.loop = Loop::staged,
          .instruction = Instruction::name,
          .input = type_of<T>,
          .rows = Shape.rows,
          .columns = Shape.columns,
          .step = Kernel::step,
          .waves = Kernel::waves,
          .wave_width = Instruction::lanes,
          .resident_blocks = Shape.resident_blocks,
          .sum_bytes = sizeof(typename Instruction::Sum),
          .shared_bytes = sizeof(typename Kernel::Shared),
          .rate = Instruction::rate,
          .run = [](Queue& queue, const Job& job) { launch(queue, job.schedule.pieces, Kernel{job}); }};
}

}  // namespace rook

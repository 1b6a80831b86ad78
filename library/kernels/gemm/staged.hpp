// The portable tiled loop. While the waves multiply one step from shared memory, the next is on its way to registers.
#pragma once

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
};

template <class T, class Instruction, StagedShape Shape> struct Staged : Job {
  static constexpr int waves = Shape.waves_down * Shape.waves_across, threads = waves * Instruction::lanes;
  static constexpr int resident_blocks = Shape.resident_blocks;
  using Tile = WaveTile<T, Instruction, Shape.rows / Shape.waves_down, Shape.columns / Shape.waves_across>;
  using LoaderA = TileLoader<T, Shape.rows, Shape.runs, threads>;
  using LoaderB = TileLoader<T, Shape.columns, Shape.runs, threads>;
  static constexpr int step = LoaderA::depth;

  struct Stage {
    typename LoaderA::Tile a;
    typename LoaderB::Tile b;
  };
  struct Shared {
    Stage stages[2];
  };

  ROOK_DEVICE void operator()(Size block) const {
    if (fallback != nullptr && !take_over()) return;
    const Piece piece = schedule[block];
    const int row = wave_index() % Shape.waves_down * Tile::rows,
              column = wave_index() / Shape.waves_down * Tile::columns;
    Tile tile;
    if (!has_no_product<T>(product)) accumulate(piece, row, column, tile);
    if (!combine(schedule, piece, wave_index(), waves, tile)) return;
    Results(product, piece.member, piece.row + row, piece.column + column, lane_index(), tile).write();
  }

  // Whether the fallback is raised. The last block to have looked lowers it.
  ROOK_DEVICE bool take_over() const {
    if (fallback->raised == 0) return false;
    __syncthreads();
    if (thread_index() == 0 && arrives_last(&fallback->arrivals, schedule.pieces)) fallback->raised = 0;
    return true;
  }

  ROOK_DEVICE void accumulate(const Piece& piece, int row, int column, Tile& tile) const {
    Stage* stages = shared_memory<Shared>().stages;
    LoaderA a(product.a, piece.member, piece.row, product.m);
    LoaderB b(product.b, piece.member, piece.column, product.n);
    const bool has_results = piece.row + row < product.m && piece.column + column < product.n;
    const Size k_begin = piece.first_step * step, k_end = lesser(product.k, piece.end_step * step);
    ROOK_NO_UNROLL
    for (Size k = k_begin, filling = 0;; k += step, filling ^= 1) {
      if (k < k_end) {
        a.fetch(k, k_end);
        b.fetch(k, k_end);
      }
      if (k > k_begin && has_results) multiply(stages[filling ^ 1], row, column, tile);
      if (k >= k_end) break;
      a.commit(stages[filling].a);
      b.commit(stages[filling].b);
      __syncthreads();
    }
  }

  static ROOK_DEVICE void multiply(const Stage& stage, int row, int column, Tile& tile) {
    using A = typename LoaderA::Tile;
    using B = typename LoaderB::Tile;
    const int lane = lane_index(), k_lane = Instruction::k_lane(lane);
    const auto* my_a = stage.a.chunks + A::slot(row + Tile::a_row(lane, 0), k_lane);
    const auto* my_b = stage.b.chunks + B::slot(column + Tile::b_row(lane, 0), k_lane);
    repeat<Shape.runs / Instruction::k_lanes>([&](int round) {
      typename A::Chunk a[Tile::a_rows], b[Tile::b_rows];
      repeat<Tile::a_rows>([&](int i) { a[i] = my_a[A::slot(Tile::a_row(0, i), round * Instruction::k_lanes)]; });
      repeat<Tile::b_rows>([&](int j) { b[j] = my_b[B::slot(Tile::b_row(0, j), round * Instruction::k_lanes)]; });
      tile.add(a, b);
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
          .run = [](Queue& queue, const Job& job, const Copies&) { launch(queue, job.schedule.pieces, Kernel{job}); }};
}

}  // namespace rook

// What the consumer waves do with its stages. Each tile is one wave's accumulators, and gives
//   Stage, block_rows, block_columns, tile_k  the block's tile
//   first_row(wave), first_column(wave)       the wave's place in it
//   accumulate(product, pipeline, steps)
#pragma once

#include "arch/nvidia/mma.hpp"
#include "kernels/gemm/gemm.hpp"
#include "kernels/gemm/mainloop/wave_tile.hpp"
#include "targets/sm90/pipeline.hpp"

namespace rook {

// The accumulators of wgmma: each wave has 16 rows of the block's 128, and all its columns. Complex results take two
// columns.
template <class T, int Width> struct WarpgroupAccumulators {
  using Element = T;
  using Sum = Arithmetic<T>;
  static constexpr MatrixUnit unit = MatrixUnit::mma;
  static constexpr int parts = is_complex<T> ? 2 : 1;
  static constexpr int lanes = 32, rows = 16, columns = Width / parts, count = columns / 2, in_group = 4 / parts;
  static constexpr int block_rows = 128, block_columns = columns;

  static ROOK_DEVICE int first_row(int wave) { return wave * rows; }
  static ROOK_DEVICE int first_column(int) { return 0; }
  static ROOK_DEVICE int row(int lane, int i) { return Mma<Half>::sum_row(lane, i * parts % 4); }
  static ROOK_DEVICE int column(int lane, int i) {
    return (i * parts / 4 * 8 + Mma<Half>::sum_column(lane, i * parts % 4)) / parts;
  }

  Sum accumulators[count] = {};
};

// 16-bit and 8-bit products.
template <class T, int Width> struct NarrowTile : WarpgroupAccumulators<T, Width> {
  using Stage = PipelineStage<128, Width>;
  static constexpr const char* name = "wgmma";
  static constexpr int tile_k = 128 / sizeof(T);
  static constexpr bool reads_mn_major = sizeof(T) == 2;
  static constexpr double rate(const Family& family) { return 2 * family.matrix.of<T>(); }  // of mma.sync's

  template <class Pipeline> ROOK_DEVICE void accumulate(const Product& product, Pipeline& pipeline, int steps) {
    if constexpr (reads_mn_major) {
      if (!product.a.k_major)
        return product.b.k_major ? loop<true, false>(pipeline, steps) : loop<true, true>(pipeline, steps);
      if (!product.b.k_major) return loop<false, true>(pipeline, steps);
    }
    loop<false, false>(pipeline, steps);
  }

  // One step's multiplies stay in flight while the next are issued.
  template <bool MnMajorA, bool MnMajorB, class Pipeline> ROOK_DEVICE void loop(Pipeline& pipeline, int steps) {
    constexpr int a_advance = (MnMajorA ? 16 * 128 : 32) / 16, b_advance = (MnMajorB ? 16 * 128 : 32) / 16;
    const int group = uniform(wave_index() / 4);
    hopper::pin(this->accumulators);
    ROOK_NO_UNROLL
    for (int i = 0; i < steps; ++i) {
      const Stage& stage = pipeline.take();
      const auto a = hopper::descriptor<128>(stage.a[0] + group * 64 * 128), b = hopper::descriptor<128>(stage.b[0]);
      hopper::begin_multiplies();
      repeat<4>([&](int k) {
        hopper::wgmma<T, MnMajorA, MnMajorB>(a + k * a_advance, b + k * b_advance, this->accumulators);
      });
      hopper::commit_multiplies();
      hopper::wait_for_multiplies<1>();
      if (i > 0) pipeline.release();
    }
    hopper::wait_for_multiplies<0>();
    hopper::pin(this->accumulators);
    pipeline.release();
  }
};

// Single precision from three bfloat16 parts a side. Of their nine products, the three that are left out are together
// below the rounding error of one float product.
// Tensor cores truncate as they sum, so each step is summed from zero, smallest products first, and then added to the
// running sums with ordinary rounding.
template <class T, int Width> struct Bf16x3Tile : WarpgroupAccumulators<T, Width> {
  using Stage = PipelineStage<128, Width, 64, 3>;
  static constexpr const char* name = "bf16x3";
  static constexpr int tile_k = 128 / sizeof(T);
  static constexpr bool reads_mn_major = false;
  static constexpr double rate(const Family& family) { return 2 * family.matrix.bf16 / 6 / (is_complex<T> ? 4 : 1); }

  template <class Pipeline> ROOK_DEVICE void accumulate(const Product&, Pipeline& pipeline, int steps) {
    const int lane = lane_index(), my_row = wave_index() * 16 + lane % 16;
    const int my_offset = opaque(hopper::swizzled<64>(my_row * 64 + lane / 16 * 16));
    float latest[Width / 2] = {};
    ROOK_NO_UNROLL
    for (int i = 0; i < steps; ++i) {
      const Stage& stage = pipeline.take();
      // With both factors in shared memory, its bandwidth would be the limit.
      std::uint32_t a[3][2][4];
      repeat<6>([&](int at) {
        const int part = at / 2, half = at % 2;
        hopper::load_matrices<false>(stage.a[part] + (my_offset ^ half * 32), a[part][half]);
      });
      const auto b = [first = hopper::descriptor<64>(stage.b[0])](int part, int half) {
        return first + (part * sizeof(Stage::b[0]) + half * 32) / 16;
      };
      const auto add_product = [&](int a_part, int b_part) {
        repeat<2>([&](int half) { hopper::wgmma<true>(a[a_part][half], b(b_part, half), latest); });
      };
      hopper::begin_multiplies();
      hopper::wgmma<false>(a[0][0], b(2, 0), latest);
      hopper::wgmma<true>(a[0][1], b(2, 1), latest);
      add_product(2, 0);
      add_product(1, 1);
      add_product(0, 1);
      add_product(1, 0);
      add_product(0, 0);
      hopper::commit_multiplies();
      hopper::wait_for_multiplies<0>();
      hopper::pin(latest);
      pipeline.release();
      repeat<Bf16x3Tile::count>([&](int s) {
        if constexpr (is_complex<T>)
          this->accumulators[s] += T{latest[2 * s], latest[2 * s + 1]};
        else
          this->accumulators[s] += latest[s];
      });
    }
  }
};

// Double precision, which wgmma lacks, on mma.sync. A complex product is a real one of twice the depth, in which each
// row of b is read twice: as (re, -im) for the real parts of the sums, and as (im, re) for the imaginary ones.
template <class T, int Rows, int Columns, int WavesDown> struct DoubleTile {
  using Element = T;
  using Sum = T;
  static constexpr MatrixUnit unit = MatrixUnit::mma;
  using Stage = PipelineStage<Rows, Columns>;
  static constexpr const char* name = "mma";
  static constexpr int parts = is_complex<T> ? 2 : 1;
  static constexpr int block_rows = Rows, block_columns = Columns, tile_k = 128 / sizeof(T);
  static constexpr int lanes = 32, rows = Rows / WavesDown, columns = Columns * WavesDown / consumer_waves;
  static constexpr bool reads_mn_major = true;
  static constexpr double rate(const Family& family) { return family.matrix.of<T>(); }

  // One of these for each part of the sums. On an H100, m16n8k8 was 4% faster than m16n8k4, and m16n8k16 no faster.
  static constexpr int depth = 2;
  using Part = WaveTile<double, Mma<double, depth>, rows, columns>;
  static constexpr int count = Part::count, in_group = Part::in_group;

  static ROOK_DEVICE int first_row(int wave) { return wave % WavesDown * rows; }
  static ROOK_DEVICE int first_column(int wave) { return wave / WavesDown * columns; }
  static ROOK_DEVICE int row(int lane, int i) { return Part::row(lane, i); }
  static ROOK_DEVICE int column(int lane, int i) { return Part::column(lane, i); }

  template <class Pipeline> ROOK_DEVICE void accumulate(const Product& product, Pipeline& pipeline, int steps) {
    const BoxReader a(product.a, first_row(wave_index())), b(product.b, first_column(wave_index()));
    // Odd lanes hold the imaginary parts of a. All conjugation is done to b.
    const bool odd = lane_index() % 2 == 1;
    const bool negates[] = {odd && product.a.conjugate == product.b.conjugate,
                            odd ? product.a.conjugate : product.b.conjugate};
    Part tiles[parts];
    ROOK_NO_UNROLL
    for (int i = 0; i < steps; ++i) {
      const Stage& stage = pipeline.take();
      repeat<rounds / depth>([&](int round) {
        Vec<double, depth> x[Part::a_rows], y[Part::b_rows];
        repeat<Part::a_rows * depth>(
            [&](int at) { x[at / depth][at % depth] = a.read(stage.a[0], at / depth, round * depth + at % depth, 0); });
        repeat<parts>([&](int part) {
          repeat<Part::b_rows * depth>([&](int at) {
            const double element = b.read(stage.b[0], at / depth, round * depth + at % depth, part);
            y[at / depth][at % depth] = negated_if(is_complex<T> && negates[part], element);
          });
          tiles[part].add(x, y);
        });
      });
      synchronize_wave();
      pipeline.release();
    }
    repeat<count>([&](int s) {
      if constexpr (is_complex<T>)
        accumulators[s] = {tiles[0].accumulators[s], tiles[1].accumulators[s]};
      else
        accumulators[s] = tiles[0].accumulators[s];
    });
  }

  Sum accumulators[count] = {};

 private:
  static constexpr int rounds = 4, groups_in_box = tile_k / 8;

  // Either layout puts `tile_k` rows in a square box, so one set of offsets in the first box serves all.
  struct BoxReader {
    ROOK_DEVICE BoxReader(const Factor& factor, int first) {
      const int lane = lane_index(), low = lane % 2, high = lane / 2 % 2;
      repeat<rounds * groups_in_box>([&](int at) {
        const int round = at / groups_in_box, row = at % groups_in_box * 8 + lane / 4;
        // The order of k in which neither layout has bank conflicts. If real, a row's four lanes take 0, 3, 12 and 15,
        // and later rounds flip bits 0 and 2 of those.
        const int first_k = low * 3 + high * 12, flipped_bits = round % 2 + round / 2 * 4;
        const int k = is_complex<T> ? 4 * high + round : first_k ^ flipped_bits;
        const int element = factor.k_major ? row * tile_k + k : k * tile_k + row;
        offsets[at] = opaque(first * 128 + hopper::swizzled<128>(is_complex<T> ? element * 16 + low * 8 : element * 8));
      });
    }

    // The lane's number in a group of 8 rows, or with `other_part` the other half of its complex number.
    ROOK_DEVICE double read(const std::byte* tile, int group, int round, int other_part) const {
      const int offset = offsets[round * groups_in_box + group % groups_in_box] ^ other_part * 8;
      return *reinterpret_cast<const double*>(tile + offset + group / groups_in_box * tile_k * 128);
    }

    int offsets[rounds * groups_in_box];
  };
};

}  // namespace rook

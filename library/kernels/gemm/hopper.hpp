// The Hopper loop. A block stays on its multiprocessor and works through its pieces: one thread has the tensor memory
// accelerator load the steps, running ahead into the next piece while eight waves multiply and store.
#pragma once

#include "kernels/gemm/combine.hpp"
#include "kernels/gemm/hopper_tiles.hpp"
#include "kernels/gemm/method.hpp"
#include "kernels/gemm/store.hpp"

namespace rook {

template <class Tile, int OutboxBoxes = 2> struct Hopper : Job {
  using T = typename Tile::Element;
  using Stage = typename Tile::Stage;
  static constexpr int threads = 32 * multiplying_waves + 128;
  static constexpr int unit_bytes = Stage::planes > 1 ? 2 : lesser<int>(sizeof(T), 8);

  // 16-bit results would fill only half of each memory sector from registers, so they leave through shared memory, in
  // boxes of 64 by 64. Each warpgroup fills one while the last is on its way.
  static constexpr bool has_outbox = sizeof(T) == 2;
  static constexpr int boxes = lesser(OutboxBoxes, Tile::columns / 64);
  struct alignas(has_outbox ? 1024 : 1) Outbox {
    std::byte boxes[2][has_outbox ? Hopper::boxes : 1][has_outbox ? 64 * 128 : 1];
  };
  static constexpr int stage_count = lesser<int>(8, ((226 << 10) - sizeof(Outbox)) / sizeof(Stage));
  using Stages = Ring<Stage, stage_count>;

  struct Shared {
    Stage stages[stage_count];
    Outbox outbox;
    typename Stages::Barriers barriers;
  };

  TensorMap a_map, b_map, c_map, d_map;
  bool c_is_mapped, d_is_mapped;
  int teams;

  ROOK_DEVICE void operator()([[maybe_unused]] Size block) const {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 900
    if (Stage::planes > 1 && fallback->raised != 0) return;
    if (thread_index() == 32 * multiplying_waves) {
      hopper::prefetch_map(a_map);
      hopper::prefetch_map(b_map);
    }
    auto& shared = shared_memory<Shared>();
    Stages ring(shared.stages, shared.barriers, team);
    const int first = static_cast<int>(block) >> (team - 1), rank = static_cast<int>(block) & (team - 1);
    if (wave_index() >= multiplying_waves) {
      hopper::shrink_registers<40>();
      if (thread_index() == 32 * multiplying_waves && !has_no_product<T>(product)) load(ring, first, rank);
    } else {
      hopper::grow_registers<232>();
      multiply(ring, first, rank);
    }
#endif
  }

  // The blocks of a team have different rows of a. Each loads its share of b for all.
  ROOK_DEVICE void load(Stages& ring, int first, int rank) const {
    const int b_share = Stage::b_rows >> (team - 1);
    for (Size index = first; index < schedule.pieces; index += teams) {
      const Piece piece = schedule[index];
      const int member = static_cast<int>(piece.member), a_row = static_cast<int>(piece.row) + rank * Tile::block_rows;
      const int b_row = static_cast<int>(piece.column) * (Stage::b_rows / Tile::block_columns) + rank * b_share;
      for (int step = static_cast<int>(piece.first_step), end = static_cast<int>(piece.end_step); step < end; ++step) {
        ring.fill(sizeof(Stage), [&](Stage& stage, hopper::Barrier& landed) {
          load_rows(stage.a, 0, Stage::a_rows, product.a, a_map, {step, a_row, member}, landed, 1);
          load_rows(stage.b, rank * b_share, b_share, product.b, b_map, {step, b_row, member}, landed, team);
        });
      }
      for (int group = 0; group < 2 && c_follows(piece); ++group) {
        ring.fill(sizeof(Stage::b), [&](Stage& stage, hopper::Barrier& landed) {
          for (int column = 0; column < Tile::columns; column += 64) {
            hopper::load_box(stage.b[0] + column * 128, c_map,
                             {a_row + 64 * group, static_cast<int>(piece.column) + column, member}, landed, 1);
          }
        });
      }
    }
    ring.drain();
  }

  // Whether a 16-bit c comes through the ring, as one more stage for each warpgroup.
  ROOK_DEVICE bool c_follows(const Piece& piece) const {
    return has_outbox && c_is_mapped && piece.cut_tile < 0 && product.beta.get<float>() != 0;
  }

  struct Source {
    int step, row, member;
  };

  template <class Planes>
  ROOK_DEVICE void load_rows(Planes& planes, int first, int count, const Factor& factor, const TensorMap& map,
                             Source from, hopper::Barrier& landed, int blocks) const {
    constexpr int units = sizeof(T) / unit_bytes;
    const int member = factor.matrix.stride == 0 ? 0 : from.member, k = from.step * Tile::step;
    if constexpr (Stage::planes > 1) {
      const int plane = (member * static_cast<int>(schedule.steps) + from.step) * Stage::planes;
      repeat<Stage::planes>([&](int p) {
        hopper::load_box(planes[p] + first * Stage::row_bytes, map, {0, from.row, plane + p}, landed, blocks);
      });
    } else if (!Tile::reads_mn_major || factor.k_major) {
      hopper::load_box(planes[0] + first * 128, map, {k * units, from.row, member}, landed, blocks);
    } else {
      for (int row = 0; row < count; row += Tile::step) {
        hopper::load_box(planes[0] + (first + row) * 128, map, {(from.row + row) * units, k, member}, landed, blocks);
      }
    }
  }

  ROOK_DEVICE void multiply(Stages& ring, int first, int rank) const {
    const int wave = wave_index();
    const bool has_product = !has_no_product<T>(product);
    int boxes_sent = 0;
    for (Size index = first; index < schedule.pieces; index += teams) {
      Tile tile;
      if (has_product) {
        const Piece piece = schedule[index];
        if (!c_is_mapped && piece.cut_tile < 0)
          prefetch_c(piece.member, piece.row + rank * Tile::block_rows, piece.column);
        tile.accumulate(product, ring, static_cast<int>(piece.end_step - piece.first_step));
      }
      const Piece piece = schedule[opaque(index)];  // again, so that it holds no registers in the loop
      if (!combine(schedule, piece, rank * multiplying_waves + wave, team * multiplying_waves, tile)) continue;
      const Size row = piece.row + rank * Tile::block_rows;
      Outputs outputs(product, piece.member, row + Tile::first_row(wave), piece.column + Tile::first_column(wave),
                      tile);
      if (has_product && c_follows(piece)) {
        add_c(ring, outputs);
      } else {
        outputs.add_c();
      }
      if constexpr (has_outbox) {
        // The waves of a cut tile finish in different blocks, so they cannot share a box.
        if (product.d.type != types::f32 && piece.cut_tile < 0) {
          send(outputs.values, piece.member, row + wave / 4 * 64, piece.column, boxes_sent);
          continue;
        }
      }
      outputs.write();
    }
    if (has_outbox) hopper::wait_for_stores<0>();
  }

  ROOK_DEVICE void prefetch_c(Size index, Size row, Size column) const {
    if (product.beta.get<Arithmetic<T>>() == Arithmetic<T>{} || product.c.type != type_of<Arithmetic<T>>) return;
    constexpr int line = 128 / sizeof(Arithmetic<T>), lines = Tile::block_rows / line;
    const auto* c = member<const Arithmetic<T>>(product.c, index);
    for (int at = thread_index(); at < lines * Tile::block_columns; at += 32 * multiplying_waves) {
      const Size i = row + at % lines * line, j = column + at / lines;
      if (i < product.m && j < product.n) prefetch(c + i + j * product.c.step);
    }
  }

  // Where this lane's row of four 8 by 8 matrices is, for one group of 16 columns of its warpgroup's boxes.
  static ROOK_DEVICE int matrices_offset(int sixteen) {
    const int lane = lane_index(), column = lane / 16 * 8 + lane % 8, row = wave_index() % 4 * 16 + lane / 8 % 2 * 8;
    return sixteen * 16 * 128 + hopper::swizzled<128>(column * 128 + row * 2);
  }

  ROOK_DEVICE void add_c(Stages& ring, Outputs<Tile>& outputs) const {
    if constexpr (has_outbox) {
      const Stage* stages[] = {&ring.take(), &ring.take()};
      const std::byte* c = (wave_index() < 4 ? stages[0] : stages[1])->b[0];
      repeat<Tile::columns / 16>([&](int sixteen) {
        std::uint32_t words[4];
        hopper::load_matrices<true>(c + matrices_offset(sixteen), words);
        const auto old = bits_as<Run<T, 8>>(words);
        repeat<8>([&](int i) {
          float& value = outputs.values[sixteen * 8 + i];
          value = multiply_add(outputs.beta, convert<float>(old[i]), value);
        });
      });
      hopper::fence_shared_memory();
      synchronize_wave();
      ring.release();
      ring.release();
    }
  }

  // Writes a warpgroup's 64 rows.
  ROOK_DEVICE void send(const float (&values)[Tile::count], Size index, Size row, Size column, int& boxes_sent) const {
    const int group = wave_index() / 4;
    const bool is_sender = thread_index() % 128 == 0;
    repeat<Tile::columns / 64>([&](int slice) {
      std::byte* box = shared_memory<Shared>().outbox.boxes[group][boxes_sent++ % boxes];
      if (is_sender) hopper::wait_for_stores<boxes - 1>();
      hopper::synchronize_group(group);
      repeat<4>([&](int sixteen) {
        std::uint32_t words[4];
        repeat<4>([&](int w) {
          const int at = slice * 32 + sixteen * 8 + 2 * w;
          words[w] = bits_as<std::uint32_t>(convert_pair<T>(values[at], values[at + 1]));
        });
        hopper::store_transposed_matrices(box + matrices_offset(sixteen), words);
      });
      hopper::fence_shared_memory();
      hopper::synchronize_group(group);
      const Size first_column = column + slice * 64;
      if (!d_is_mapped) {
        copy_box(box, index, row, first_column);
      } else if (is_sender) {
        hopper::store_box(box, d_map, {static_cast<int>(row), static_cast<int>(first_column), static_cast<int>(index)});
      }
    });
  }

  // For a d that the accelerator cannot write.
  ROOK_DEVICE void copy_box(const std::byte* box, Size index, Size row, Size column) const {
    const int my_row = thread_index() % 64, my_column = thread_index() / 64 % 2 * 32;
    const int columns = row + my_row < product.m ? static_cast<int>(product.n - column) - my_column : 0;
    T* out = opaque(member<T>(product.d, index) + (row + my_row) + (column + my_column) * product.d.step);
    ROOK_NO_UNROLL
    for (int first = 0; first < 32; first += 16) {
      T elements[16];
      repeat<16>([&](int j) {
        elements[j] =
            *reinterpret_cast<const T*>(box + (my_column + first) * 128 + hopper::swizzled<128>(j * 128 + my_row * 2));
      });
      repeat<16>([&](int j) {
        if (first + j < columns) *out = elements[j];
        out = opaque(out + product.d.step);
      });
    }
  }

  static TensorMap map_of(const Operand& matrix, Size inner, Size outer, Size members, int box_rows) {
    constexpr Size size = sizeof(T);
    const bool is_batch = members > 1 && matrix.stride != 0;
    return tensor_map({matrix.member<T>(0),
                       unit_bytes,
                       {inner * size / unit_bytes, outer, is_batch ? members : 1},
                       {matrix.step * size, (is_batch ? matrix.stride : matrix.step) * size},
                       128,
                       box_rows});
  }

  // Points the factor at its copy, if it has one.
  static TensorMap map_of(Factor& factor, std::byte* copy, Size rows, const Job& job, int box_rows) {
    const Size k = job.product.k, members = job.product.batch_count, steps = job.schedule.steps;
    if (copy != nullptr)
      factor = {operand(copy, type_of<T>, steps * Tile::step, rows * steps * Tile::step, false), true, false};
    if constexpr (Stage::planes > 1) {
      return tensor_map({copy, unit_bytes, {32, rows, Stage::planes * steps * members}, {64, rows * 64}, 64, box_rows});
    } else {
      return factor.k_major ? map_of(factor.matrix, k, rows, members, box_rows)
                            : map_of(factor.matrix, rows, k, members, Tile::step);
    }
  }

  static void run(Queue& queue, const Job& job, const Copies& copies) {
    if (queue.sizing()) return;
    const Product& p = job.product;
    if (copies.a != nullptr || copies.b != nullptr) pack(queue, job, copies);
    Hopper kernel{job};
    kernel.a_map = map_of(kernel.product.a, copies.a, p.m, job, Stage::a_rows);
    kernel.b_map =
        map_of(kernel.product.b, copies.b, p.n * (Stage::b_rows / Tile::block_columns), job, Stage::b_rows / job.team);
    // The accelerator's stores are trusted to stop at an edge only where that is a multiple of 16 bytes.
    const auto can_map = [&](const Operand& x) {
      return has_outbox && x.type != types::f32 && is_mappable(x, p.batch_count) &&
             (p.batch_count == 1 || x.stride != 0);
    };
    kernel.d_is_mapped = can_map(p.d) && p.m % 8 == 0;
    if (kernel.d_is_mapped) kernel.d_map = map_of(p.d, p.m, p.n, p.batch_count, 64);
    kernel.c_is_mapped = can_map(p.c) && !p.beta.is(0);
    if (kernel.c_is_mapped) kernel.c_map = map_of(p.c, p.m, p.n, p.batch_count, 64);
    kernel.teams = static_cast<int>(lesser<Size>(job.schedule.pieces, queue.chip.multiprocessors / job.team));
    launch(queue, Size{kernel.teams} * job.team, kernel, job.team);
  }
};

template <class Tile, int OutboxBoxes = 2> Method hopper_method() {
  using Kernel = Hopper<Tile, OutboxBoxes>;
  return {.loop = Loop::hopper,
          .instruction = OutboxBoxes == 2 ? Tile::name : "wgmma_wide",
          .input = type_of<typename Tile::Element>,
          .rows = Tile::block_rows,
          .columns = Tile::block_columns,
          .step = Tile::step,
          .waves = multiplying_waves,
          .wave_width = 32,
          .resident_blocks = 1,
          .sum_bytes = sizeof(typename Tile::Sum),
          .shared_bytes = sizeof(typename Kernel::Shared),
          .rate = [](Family family) { return built_for_hopper && family == Family::hopper ? Tile::rate : 0; },
          .run = Kernel::run,
          .reads_mn_major = Tile::reads_mn_major,
          .splits = Tile::Stage::planes > 1};
}

}  // namespace rook

// The Hopper loop. A block stays on its multiprocessor and works through its pieces: two threads have the tensor memory
// accelerator load the steps, running ahead into the next piece while eight waves multiply and store.
#pragma once

#include "kernels/gemm/arrays.hpp"
#include "kernels/gemm/combine.hpp"
#include "kernels/gemm/hopper_tiles.hpp"
#include "kernels/gemm/method.hpp"
#include "kernels/gemm/outbox.hpp"
#include "kernels/gemm/store.hpp"

namespace rook {

template <class Tile> struct Hopper : Job {
  using T = typename Tile::Element;
  using Stage = typename Tile::Stage;
  using Outbox = Boxes<T, Tile::columns>;
  static constexpr int threads = 32 * multiplying_waves + 128;
  static constexpr bool splits = Stage::planes > 1, has_outbox = sizeof(T) == 2;
  static constexpr int unit_bytes = splits ? 2 : lesser<int>(sizeof(T), 8);
  static constexpr int outbox_bytes = has_outbox ? Outbox::bytes : 8;
  static constexpr int stage_count = lesser<int>(16, ((226 << 10) - 2 * outbox_bytes) / sizeof(Stage));
  using Stages = Ring<Stage, stage_count>;
  static constexpr bool runs_on(Family family) { return family == Family::hopper; }

  struct Shared {
    Stage stages[stage_count];
    std::byte outboxes[2][outbox_bytes];
    OutboxTurns turns[2];
    typename Stages::Barriers barriers;
  };

  // The boxes of one factor. The loading thread's latency is the limit for small tiles, so it only adds these up.
  struct Walk {
    hopper::Coordinates per_row, per_member, per_step, per_box;
    int boxes, box_bytes;
  };

  static constexpr int most_boxes =
      Tile::reads_mn_major ? greater(Stage::a_rows, Stage::b_rows) / Tile::step : Stage::planes;

  int teams;
  Walk walks[2];
  bool uses_outbox, c_is_mapped, d_is_mapped;
  Maps maps;

  ROOK_DEVICE void warm_up(Size /*block*/) const {
#if __CUDA_ARCH__ == 900
    if (thread_index() < 2) hopper::prefetch_map(maps.patterns[thread_index()]);
#endif
  }

  ROOK_DEVICE void operator()([[maybe_unused]] Size block) const {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 900
    if (fallback != nullptr && fallback->raised != 0) return;
    auto& shared = shared_memory<Shared>();
    const int spare_wave = uniform(wave_index()) - multiplying_waves;
    if (thread_index() < 2) shared.turns[thread_index()].initialize();
    Stages ring(shared.stages, shared.barriers, team);
    const int my_team = static_cast<int>(block) >> (team - 1), rank = static_cast<int>(block) & (team - 1);
    if (spare_wave < 0) {
      hopper::grow_registers<224>();
      multiply(ring, my_team, rank);
    } else {
      hopper::shrink_registers<56>();
      if (spare_wave < 2) {
        if (uniform<int>(has_no_product<T>(product)) == 0 && hopper::is_elected())
          load(ring, spare_wave, my_team, rank);
      } else if constexpr (has_outbox) {
        if (uses_outbox) send(spare_wave - 2, my_team, rank);
      }
    }
#endif
  }

  // Every other round runs backwards through the teams, so that pieces of falling length add up evenly.
  template <class Action> ROOK_DEVICE void each_piece(int my_team, Size end, Action&& action) const {
    int advance = 2 * (teams - my_team) - 1;
    for (Size index = my_team; index < end; index += advance, advance = 2 * teams - advance) action(index);
  }

  // Side 0 is a, and side 1 is b. The blocks of a team have different rows of a, and each loads its share of b for all.
  ROOK_DEVICE void load(Stages& ring, int side, int my_team, int rank) const {
    const Walk walk = walks[side];
    const int share = side == 0 ? Stage::a_rows : Stage::b_rows >> (team - 1);
    const int bytes = side == 0 ? sizeof(Stage::a) : sizeof(Stage::b);
    const int offset = side == 0 ? 0 : sizeof(Stage::a) + rank * share * Stage::row_bytes;
    each_piece(my_team, schedule.pieces, [&](Size index) {
      const Piece piece = schedule[index];
      const int member = static_cast<int>(piece.member), row = static_cast<int>(piece.row),
                column = static_cast<int>(piece.column);
      const int first_row = (side == 0 ? row : column * (Stage::b_rows / Tile::block_columns)) + rank * share;
      auto at = hopper::Coordinates{}
                    .plus(walk.per_row, first_row)
                    .plus(walk.per_member, member)
                    .plus(walk.per_step, static_cast<int>(piece.first_step));
      const TensorMap& map = maps.of(side, member);
      const auto load_steps = [&](auto blocks) {
        ROOK_NO_UNROLL
        for (int left = static_cast<int>(piece.end_step - piece.first_step); left > 0; --left) {
          ring.fill(bytes, [&](Stage& stage, hopper::Barrier& landed) {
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
      side == 0 || team == 1 ? load_steps(std::integral_constant<int, 1>{})
                             : load_steps(std::integral_constant<int, 2>{});
    });
    ring.drain();
  }

  // The matrix units idle between two pieces, so the usual way through here looks up as little as it can.
  ROOK_DEVICE void multiply(Stages& ring, int my_team, int rank) const {
    const int wave = wave_index();
    const Scalars<T> scalars(product);
    if (scalars.change_nothing(product)) return;
    unsigned outbox_parity = 0;
    each_piece(my_team, schedule.pieces, [&](Size index) {
      // The waves of a cut tile finish in different blocks, so they cannot share an outbox.
      const bool is_whole = index < schedule.whole_tiles, is_boxed = has_outbox && uses_outbox && is_whole;
      const bool prefetches = is_whole && !is_boxed && scalars.reads_c();
      Size steps = schedule.steps;
      if (!is_whole || schedule.has_zeros || prefetches) {
        const Piece piece = schedule[index];
        steps = piece.end_step - piece.first_step;
        if (prefetches) prefetch_c(piece.member, piece.row + rank * Tile::block_rows, piece.column);
      }
      Tile tile;
      if (scalars.has_product() && steps > 0) tile.accumulate(product, ring, static_cast<int>(steps));
      const bool adds_c = !is_boxed || (scalars.reads_c() && !c_is_mapped);
      Piece piece{};
      if (adds_c) {
        piece = schedule[opaque(index)];  // again, so that it holds no registers in the loop
        if (!combine(schedule, piece, rank * multiplying_waves + wave, team * multiplying_waves, tile)) return;
      }
      Outputs outputs(scalars, tile);
      if (adds_c) {
        const Size row = piece.row + rank * Tile::block_rows + Tile::first_row(wave);
        const Window<Tile> window(product, piece.member, row, piece.column + Tile::first_column(wave));
        outputs.add_c(scalars, window);
        if (!is_boxed) return outputs.write(window);
      }
      if constexpr (has_outbox) box(outputs.values, adds_c ? 0 : scalars.beta, outbox_parity);
    });
  }

  ROOK_DEVICE void prefetch_c(Size index, Size row, Size column) const {
    if (product.c.type != type_of<Arithmetic<T>> || !product.written.is_full()) return;
    constexpr int line = 128 / sizeof(Arithmetic<T>), lines = Tile::block_rows / line;
    const auto* c = member<const Arithmetic<T>>(product.c, index);
    ROOK_NO_UNROLL
    for (int at = opaque(thread_index()); at < lines * Tile::block_columns; at += 32 * multiplying_waves) {
      const Size i = row + at % lines * line, j = column + at / lines;
      if (i < product.m && j < product.n) prefetch(c + i + j * product.c.step);
    }
  }

  ROOK_DEVICE void box(float (&values)[Tile::count], float beta, unsigned& parity) const {
    auto& shared = shared_memory<Shared>();
    const int group = wave_index() / 4;
    shared.turns[group].ready.wait(parity);
    Outbox::update(shared.outboxes[group], beta, values);
    if (lane_index() == 0) shared.turns[group].filled.arrive();
    parity ^= 1;
  }

  ROOK_DEVICE void send(int group, int my_team, int rank) const {
    std::byte* boxes = shared_memory<Shared>().outboxes[group];
    OutboxTurns& turns = shared_memory<Shared>().turns[group];
    const Scalars<T> scalars(product);
    if (uniform<int>(scalars.change_nothing(product)) != 0) return;
    const bool reads_c = uniform<int>(scalars.reads_c()) != 0, is_elected = hopper::is_elected();
    unsigned parity = 0;
    each_piece(my_team, schedule.whole_tiles, [&](Size index) {
      if (!(reads_c && c_is_mapped) && is_elected) turns.ready.arrive();
      const Piece piece = schedule[index];
      const hopper::Coordinates at{static_cast<int>(piece.row) + rank * Tile::block_rows + 64 * group,
                                   static_cast<int>(piece.column), static_cast<int>(piece.member)};
      const auto in_map = [&](int which) {
        return hopper::Coordinates{at.inner, at.outer, maps.is_array[which] ? 0 : at.member};
      };
      if (reads_c && !c_is_mapped) Outbox::prefetch_c(product, at);
      if (reads_c && c_is_mapped && is_elected)
        Outbox::fetch(boxes, maps.of(Maps::c, at.member), in_map(Maps::c), turns.ready);
      turns.filled.wait(parity);
      parity ^= 1;
      if (!d_is_mapped) Outbox::copy(boxes, product, at);
      if (d_is_mapped && is_elected) Outbox::send(boxes, maps.of(Maps::d, at.member), in_map(Maps::d));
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
    constexpr int units = sizeof(T) / unit_bytes, step = Tile::step;
    const hopper::Coordinates per_member{0, 0, factor.matrix.indirect || factor.matrix.stride == 0 ? 0 : 1};
    if constexpr (splits) {
      const int planes = Stage::planes * static_cast<int>(schedule.steps);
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

  static void run(Queue& queue, const Job& job) {
    const Product& p = job.product;
    Hopper kernel{job};
    kernel.teams = static_cast<int>(lesser<Size>(job.schedule.pieces, queue.chip.multiprocessors / job.team));
    kernel.maps.members = reinterpret_cast<TensorMap*>(job.member_maps);
    kernel.describe(0, p.a, p.m, Stage::a_rows, Stage::a_rows);
    kernel.describe(1, p.b, p.n * (Stage::b_rows / Tile::block_columns), Stage::b_rows, Stage::b_rows / job.team);
    kernel.uses_outbox = has_outbox && p.d.type != types::f32 && p.written.is_full();
    const auto can_map = [&](const Operand& x) {
      return kernel.uses_outbox && is_mappable(x, p.batch_count) &&
             (x.indirect ? job.member_maps != nullptr : p.batch_count == 1 || x.stride != 0);
    };
    // The accelerator's stores are trusted to stop at an edge only where that is a multiple of 16 bytes.
    kernel.d_is_mapped = can_map(p.d) && p.m % 8 == 0;
    if (kernel.d_is_mapped) kernel.map(Maps::d, p.d, p.m, p.n, Outbox::box_columns);
    kernel.c_is_mapped = can_map(p.c) && !p.beta.is(0);
    if (kernel.c_is_mapped) kernel.map(Maps::c, p.c, p.m, p.n, Outbox::box_columns);
    if constexpr (!splits) {
      if (job.member_maps != nullptr)
        launch(queue, divide_up(p.batch_count * Maps::count, MapArrays<T>::threads),
               MapArrays<T>{p, kernel.maps, job.fallback});
    }
    launch(queue, Size{kernel.teams} * job.team, kernel, job.team);
  }
};

template <class Tile> Method hopper_method() {
  using Kernel = Hopper<Tile>;
  return {.loop = Loop::hopper,
          .instruction = Tile::name,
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
          .splits = Kernel::splits};
}

}  // namespace rook

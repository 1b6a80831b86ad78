// The mainloop for WMMA and FMA. LDS holds one step, and the next waits in registers.
//
// These instructions occupy the vector unit, so nothing is gained by weaving other work between them. While one block
// refills its LDS, the others on the compute unit multiply.
#pragma once

#include "targets/amd/loader.hpp"
#include "targets/amd/pipelined.hpp"

namespace rook::amd {

// Plain FMAs in the layout of a matrix instruction. A lane reads one row of a, and the row of b for each of its sums.
template <class T, int Lanes> struct FmaSquare : Fma<T, Lanes> {
  static constexpr int sums = 16 * 16 / Lanes;
  static ROOK_DEVICE constexpr int sum_column(int lane, int i) { return lane / 16 * sums + i; }
};

template <class T, class Instruction, PipelinedShape Shape> struct SimpleLoop : LoopBase<T, Instruction, Shape> {
  using Base = LoopBase<T, Instruction, Shape>;
  using Base::down, Base::across, Base::threads;
  using Accumulators = typename Base::Accumulators;
  static constexpr const char* name = "simple";
  static constexpr bool uses_fma = Instruction::unit == MatrixUnit::none;

  using TileA = LdsTile<T, Shape.m, threads, lesser(4, down & -down), Shape.step_bytes, 16>;
  using TileB = LdsTile<T, Shape.n, threads, lesser(4, across & -across), Shape.step_bytes, 16>;
  struct Shared {
    TileA a;
    TileB b;
  };
  using Tile = InterleavedTile<Base, TileA::width, TileB::width>;

  // In a round, a lane takes this many pieces of each of its rows.
  using Piece = typename TileA::Piece;
  static constexpr int pieces = divide_up(Instruction::depth * sizeof(Word<T>), sizeof(Piece));
  static constexpr int round_pieces = pieces * Instruction::k_lanes, rounds = TileA::step_pieces / round_pieces;
  using Fragment = Vec<Piece, pieces>;
  // In a turn of that round, it takes `together` rows of b.
  static constexpr int together = uses_fma ? 2 : 1, turns_in_square = uses_fma ? Instruction::sums / together : 1;
  static constexpr int group = uses_fma ? lesser(4, down) : 1;  // of a, so that an FMA need not wait for the last
  static constexpr int turns = across * turns_in_square;

  static void describe(PipelinedConfig& config) {
    config.least_m = TileA::tall;
    config.least_n = TileB::tall;
    const int b_rows = across * (uses_fma ? Instruction::sums : 1);
    config.lds_bytes = (Shape.m + Shape.n + threads * (down + b_rows) / Instruction::k_lanes) * Shape.step_bytes;
    if (uses_fma) config.costs = &Tuning::fma_mainloop;
  }

  static ROOK_DEVICE void accumulate(const Steps<T>& steps, Accumulators& sums) {
    steps.with_layouts([&]<bool KMajorA, bool KMajorB>() { mainloop<KMajorA, KMajorB>(steps, sums); });
  }

  template <bool KMajorA, bool KMajorB> static ROOK_DEVICE void mainloop(const Steps<T>& steps, Accumulators& sums) {
    auto& shared = shared_memory<Shared>();
    Loader<T, TileA, KMajorA> a(steps.a, this_thread());
    Loader<T, TileB, KMajorB> b(steps.b, this_thread());
    a.load_last(steps.last, steps.last_k);
    b.load_last(steps.last, steps.last_k);
    sums.keep_whole();  // so that they are cleared while the loads are in flight

    const int lane = Base::lane();
    const unsigned first_piece = lane / 16 % Instruction::k_lanes * pieces;
    const unsigned b_row = uses_fma ? Instruction::sum_column(lane, 0) : lane % 16;
    const unsigned a_offset = materialized(TileA::offset_of(Base::first_row() + lane % 16, first_piece));
    const unsigned b_offset = materialized(TileB::offset_of(Base::first_column() + b_row, first_piece));
    complete_accesses();  // with the loads, the last item's stores: none may be in flight at a barrier before a signal
    ROOK_NO_UNROLL
    for (int step = steps.second, unloaded = steps.last; unloaded >= 0; step = steps.after(step), --unloaded) {
      set_priority<1>();
      synchronize_shared();
      write_all(a, shared.a);
      write_all(b, shared.b);
      synchronize_shared();
      set_priority<0>();
      constexpr int a_loads = decltype(a)::loads, loads = a_loads + decltype(b)::loads;
      const auto load = [&](int i) {
        i < a_loads ? a.load(i, step, unloaded > 0) : b.load(i - a_loads, step, unloaded > 0);
      };
      multiply_step(a_offset, b_offset, sums,
                    [&](int slot) { spread<loads, 0, greater(1, rounds * turns * 5 / 8)>(slot, load); });
    }
    sums.keep_whole();
  }

  // The fragments of a stay for a round, while those of b pass by. Each is read as soon as there are registers for it.
  static ROOK_DEVICE void multiply_step(unsigned a_offset, unsigned b_offset, Accumulators& sums, auto in_each_slot) {
    auto& shared = shared_memory<Shared>();
    a_offset = materialized(a_offset);  // so that their swizzled forms hold no registers
    b_offset = materialized(b_offset);
    const auto read_a = [&](int round, int i) { return read(shared.a, a_offset, 16 * i, round); };
    const auto read_b = [&](int slot) {
      const int turn = slot % turns, first = turn / turns_in_square * 16 + turn % turns_in_square * together;
      Vec<Fragment, together> fragments;
      repeat<together>([&](int i) { fragments[i] = read(shared.b, b_offset, first + i, slot / turns); });
      return fragments;
    };
    auto next = read_b(0);
    Fragment x[down];
    repeat<down>([&](int i) { x[i] = read_a(0, i); });
    repeat_in_full<rounds * turns>([&](int slot) {
      const bool is_last = slot + 1 == rounds * turns;
      const int turn = slot % turns, j = turn / turns_in_square;
      const auto y = materialized(next);
      if (!is_last) next = read_b(slot + 1);
      in_each_slot(slot);
      keep_order();
      repeat<down / group>([&](int each) {
        if constexpr (uses_fma) {
          multiply_pair(x, y, each * group, j, turn % turns_in_square * together, sums);
        } else {
          sums.parts[0][j][each] = Instruction::add(x[each], y[0], sums.parts[0][j][each]);
        }
        keep_order();
        if (turn + 1 == turns && !is_last)
          repeat<group>([&](int i) { x[each * group + i] = read_a(slot / turns + 1, each * group + i); });
        keep_order();
      });
    });
  }

  template <class InLds> static ROOK_DEVICE Fragment read(InLds& tile, unsigned offset, int position, int round) {
    Fragment fragment;
    repeat<pieces>([&](int piece) {
      const unsigned swizzle = InLds::offset_of(position, round * round_pieces + piece) % Shape.step_bytes;
      fragment[piece] = tile.at((offset ^ swizzle) + position * Shape.step_bytes);
    });
    return fragment;
  }

  // RDNA issues two FMAs at once if their operands lie in different banks of registers. Adjacent registers do, so the
  // second of two columns takes each pair of k the other way round.
  static ROOK_DEVICE void multiply_pair(const Fragment (&x)[down], const Vec<Fragment, 2>& y, int first_row, int j,
                                        int first_sum, Accumulators& sums) {
    constexpr int words = sizeof(Piece) / sizeof(Word<T>);
    using Row = Vec<Word<T>, words>;
    repeat<words * group * 2>([&](int at) {
      const int column = at % 2, i = first_row + at / 2 % group, k = (at / 2 / group ^ column) % words;
      Arithmetic<T> sum[1] = {sums.get(i, j, first_sum + column)};
      Instruction::multiply({{bits_as<Row>(x[i])[k]}}, {bits_as<Row>(y[column])[k]}, sum);
      // Or the compiler would regroup a whole step's integer sums, and keep all their products.
      if constexpr (sizeof(T) == 1) sum[0] = materialized(sum[0]);
      sums.set(i, j, first_sum + column, sum[0]);
    });
  }
};

template <class T, PipelinedShape Shape> using Fma32Loop = SimpleLoop<T, FmaSquare<T, 32>, Shape>;
template <class T, PipelinedShape Shape> using Fma64Loop = SimpleLoop<T, FmaSquare<T, 64>, Shape>;

}  // namespace rook::amd

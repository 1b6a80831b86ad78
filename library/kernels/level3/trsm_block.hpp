// A triangular solve in one launch, by substitution throughout: no block is inverted, so residuals stay small.
//
// The vectors are taken in groups. Each group is a chain of steps, and a step solves one tile's rows. Where there are
// chains enough to fill the chip, a block walks a whole chain. Otherwise it takes one step, by a ticket, so that it
// waits only for blocks that have started, and works through the earlier steps' solutions as they appear.
#pragma once

#include "kernels/common/access.hpp"
#include "kernels/common/exchange.hpp"
#include "kernels/gemm/mainloop/load.hpp"
#include "kernels/gemm/mainloop/wave_tile.hpp"
#include "kernels/level3/substitute.hpp"

namespace rook {

template <class T, class Instruction, int Vectors = block_vectors> struct TrsmBlock : TriangularProblem {
  static constexpr int vectors = Vectors, progress_gap = 8;  // between the chains' counts of finished steps
  static constexpr int side = sizeof(T) == 16 ? 32 : 64, slices = side / thread_order;
  static constexpr int threads = 256, lanes = Instruction::lanes, waves = threads / lanes;
  static constexpr int vec_length = 16 / sizeof(T), slice_vecs = thread_order / vec_length;

  // A wave sums one slice of the step's rows, for some of the vectors.
  using Tile = WaveTile<T, Instruction, thread_order, Vectors * slices / waves>;
  using LoaderA = TileLoader<T, side, slices * slice_vecs, threads>;
  using LoaderX = TileLoader<T, Vectors, slices * slice_vecs, threads>;
  using TileA = typename LoaderA::Tile;
  using TileX = typename LoaderX::Tile;
  using Chunk = typename TileA::Chunk;

  struct Shared {
    TileA a;
    TileX x;
    Pivot<T> pivots[side];
    unsigned ticket;
  };

  Factor whole_a, solved;  // without a structure: the other half of a diagonal tile is loaded, but never used
  Divisor chains, groups;
  int steps;
  Tickets* tickets;  // null if a block walks a whole chain
  Progress* progress;

  struct ChainStep {
    Size member, vector;  // the group's first
    int chain, step;
    Size row;  // the step's first
    int vectors, rows;
  };

  static constexpr bool runs_on(const Family& family) {
    const bool needs_fma = std::is_same_v<Real<T>, float> || family.matrix.f64 == 0;
    return Instruction::unit == MatrixUnit::none ? needs_fma : has_instruction<Instruction>(family);
  }
  static constexpr KernelTraits traits{.occupancy = sizeof(T) == 4 && Vectors == block_vectors ? 3 : 2,
                                       .shared_bytes = sizeof(Shared),
                                       .runs_on = runs_on};

  // Waves are counted in the instruction's lanes, which for plain FMAs need not be the chip's.
  static ROOK_DEVICE int lane() { return static_cast<int>(threadIdx.x % lanes); }
  static ROOK_DEVICE int my_slice() { return static_cast<int>(threadIdx.x / lanes % slices); }
  static ROOK_DEVICE int my_vector() { return static_cast<int>(threadIdx.x / lanes / slices) * Tile::columns; }

  template <class Stored> static ROOK_DEVICE T& at(Stored& tile, int row, int k) {
    return tile.chunks[Stored::slot(row, k / vec_length)][k % vec_length];
  }

  ROOK_DEVICE Size row_of(int step) const { return Size{is_upper() ? steps - 1 - step : step} * side; }
  ROOK_DEVICE int rows_from(Size row) const { return static_cast<int>(lesser<Size>(order - row, side)); }

  ROOK_DEVICE void operator()(Size block) const {
    const bool is_zero = alpha.get<T>() == T{}, in_turns = tickets != nullptr && !is_zero;
    if (in_turns) {
      unsigned& ticket = shared_memory<Shared>().ticket;
      if (thread_index() == 0) ticket = take_ticket(*tickets, static_cast<unsigned>(steps * chains.value));
      synchronize_block();
      block = ticket;
    }
    const auto [first_step, chain] = chains.divide(block);
    const auto [index, group] = groups.divide(chain);
    ChainStep place{index, group * Vectors, static_cast<int>(chain), static_cast<int>(first_step)};
    place.vectors = static_cast<int>(lesser<Size>(count - place.vector, Vectors));

    ROOK_NO_UNROLL
    do {
      place.rows = rows_from(place.row = row_of(place.step));
      if (!is_zero) {
        Tile tile;
        begin(place, tile);
        add_earlier_steps(place, tile);
        solve_diagonal(place, tile);
      }
      left ? write<true>(place, is_zero) : write<false>(place, is_zero);
    } while (++place.step < steps && tickets == nullptr);
    if (!in_turns) return;
    const Published published = Published::by_block();
    if (thread_index() == 0) advance(steps_done(place), place.step, steps, published);
  }

  ROOK_DEVICE Progress& steps_done(const ChainStep& place) const { return progress[place.chain * progress_gap]; }

  // Does what waits for no other step. The sums start as the negated right sides.
  ROOK_DEVICE void begin(const ChainStep& place, Tile& tile) const {
    const int row = my_slice() * thread_order + Tile::row(lane(), 0), vector = my_vector() + Tile::column(lane(), 0);
    const T* mine =
        member<const T>(b, place.member) + (place.row + row) * entry_step(b) + (place.vector + vector) * vector_step(b);
    T given[Tile::count] = {};
    repeat<Tile::count>([&](int i) {
      const int down = Tile::row(0, i), across = Tile::column(0, i);
      if (row + down < place.rows && vector + across < place.vectors) {
        given[i] = mine[down * entry_step(b) + across * vector_step(b)];
      }
    });

    const T* corner = member<const T>(a.matrix, place.member) + place.row * (a.matrix.step + 1);
    const int line = thread_index() % side, along = thread_index() / side * (side * side / threads);
    if (place.vector == 0 && line < place.rows && along < place.rows) prefetch(corner + line * a.matrix.step + along);
    if (along == 0) {
      shared_memory<Shared>().pivots[line] = Pivot<T>::of(diagonal_element(*this, corner, line, line < place.rows));
    }

    // Rows past the edge must stay zero, even if alpha is infinite.
    const T factor = scaled ? convert<T>(1.0F) : alpha.get<T>();
    repeat<Tile::count>([&](int i) {
      if (row + Tile::row(0, i) < place.rows)
        tile.accumulators[i] = convert<typename Tile::Sum>(-times(factor, given[i]));
    });
  }

  // Leaves the diagonal tile in shared memory.
  ROOK_DEVICE void add_earlier_steps(const ChainStep& place, Tile& tile) const {
    auto& shared = shared_memory<Shared>();
    int known_done = 0;
    ROOK_NO_UNROLL
    for (int earlier = 0;; ++earlier) {
      const Size k = row_of(earlier);
      LoaderA elements(whole_a, place.member, place.row, order, k);
      elements.fetch(rows_from(k));
      if (earlier > 0 && has_sums(place)) repeat<slices>([&](int slice) { add_slice(slice, tile); });
      if (earlier == place.step) {
        synchronize_block();
        return elements.commit(shared.a);
      }
      if (tickets != nullptr && thread_index() == 0 && known_done <= earlier) {
        known_done = static_cast<int>(await(steps_done(place), earlier + 1));
      }
      synchronize_block();
      if (needs_coherent_loads && tickets != nullptr) {
        left ? read_solved<true>(place, k) : read_solved<false>(place, k);
        elements.commit(shared.a);
      } else {
        LoaderX solution(solved, place.member, place.vector, count, k);
        solution.fetch(rows_from(k));
        elements.commit(shared.a);
        solution.commit(shared.x);
      }
      synchronize_block();
    }
  }

  static ROOK_DEVICE bool has_sums(const ChainStep& place) {
    return my_slice() * thread_order < place.rows && my_vector() < place.vectors;
  }

  static ROOK_DEVICE void add_slice(int slice, Tile& tile) {
    const auto& shared = shared_memory<Shared>();
    const int vec = slice * slice_vecs + Instruction::k_lane(lane());
    const Chunk* my_a = shared.a.chunks + TileA::slot(my_slice() * thread_order + Tile::a_row(lane(), 0), vec);
    const Chunk* my_x = shared.x.chunks + TileX::slot(my_vector() + Tile::b_row(lane(), 0), vec);
    repeat<slice_vecs / Instruction::k_lanes>([&](int round) {
      const int ahead = round * Instruction::k_lanes;
      Chunk elements[Tile::a_rows], entries[Tile::b_rows];
      repeat<Tile::a_rows>([&](int i) { elements[i] = my_a[TileA::slot(Tile::a_row(0, i), ahead)]; });
      repeat<Tile::b_rows>([&](int j) { entries[j] = my_x[TileX::slot(Tile::b_row(0, j), ahead)]; });
      tile.add(elements, entries);
    });
  }

  // Slice by slice: a thread for each vector substitutes, and the waves of the later slices add what it found.
  ROOK_DEVICE void solve_diagonal(const ChainStep& place, Tile& tile) const {
    auto& shared = shared_memory<Shared>();
    const int turns = divide_up(place.rows, thread_order);
    ROOK_NO_UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      const int slice = is_upper() ? turns - 1 - turn : turn;
      if (my_slice() == slice) {
        repeat<Tile::count>([&](int i) {
          at(shared.x, my_vector() + Tile::column(lane(), i), slice * thread_order + Tile::row(lane(), i)) =
              T{} - convert<T>(tile.accumulators[i]);
        });
      }
      synchronize_block();
      if (const int vector = thread_index() - slice * Vectors; vector >= 0 && vector < Vectors) {
        is_upper() ? solve_slice<thread_order - 1>(slice, vector) : solve_slice<0>(slice, vector);
      }
      synchronize_block();
      if (has_sums(place) && (is_upper() ? my_slice() < slice : my_slice() > slice)) add_slice(slice, tile);
    }
  }

  // `Flip` reverses the order of the rows, or not.
  template <int Flip> static ROOK_DEVICE void solve_slice(int slice, int vector) {
    auto& shared = shared_memory<Shared>();
    const Chunk* corner = shared.a.chunks + TileA::slot(slice * thread_order, slice * slice_vecs);
    Chunk* mine = shared.x.chunks + TileX::slot(vector, slice * slice_vecs);
    const auto entry = [&](int i) -> T& {
      return mine[TileX::slot(0, (i ^ Flip) / vec_length)][(i ^ Flip) % vec_length];
    };
    Entries<T> entries;
    repeat<thread_order>([&](int i) { entries[i] = entry(i); });
    substitute(
        entries, 0, thread_order,
        [&](int i, int j) { return corner[TileA::slot(i ^ Flip, (j ^ Flip) / vec_length)][(j ^ Flip) % vec_length]; },
        [&](int j) { return shared.pivots[slice * thread_order + (j ^ Flip)]; });
    repeat<thread_order>([&](int i) { entry(i) = entries[i]; });
  }

  // A thread's elements of one step's solution. Neighbouring threads take neighbouring elements, which belong to one
  // vector on the left side.
  template <bool Left> struct Share {
    static constexpr int extent = Left ? side : Vectors, gap = threads / extent, length = side * Vectors / threads;

    ROOK_DEVICE Share(const TrsmBlock& kernel, const ChainStep& place, Size row) : step(gap * kernel.x.step) {
      const Operand& x = kernel.x;
      const int rows = kernel.rows_from(row);
      first = member<T>(x, place.member) + row * kernel.entry_step(x) + place.vector * kernel.vector_step(x);
      first += near() + far() * x.step;
      count = near() < (Left ? rows : place.vectors) ? divide_up((Left ? place.vectors : rows) - far(), gap) : 0;
    }

    static ROOK_DEVICE int near() { return static_cast<int>(threadIdx.x % extent); }
    static ROOK_DEVICE int far() { return static_cast<int>(threadIdx.x / extent); }
    static ROOK_DEVICE T& in_tile(int i) {
      auto& tile = shared_memory<Shared>().x;
      return Left ? at(tile, far() + i * gap, near()) : at(tile, near(), far() + i * gap);
    }

    T* first;
    Size step;
    int count;
  };

  template <bool Left> ROOK_DEVICE void read_solved(const ChainStep& place, Size row) const {
    const Share<Left> mine(*this, place, row);
    const auto values = gather<Share<Left>::length>(mine.first, mine.step, mine.count, LoadCoherent{});
    repeat<Share<Left>::length>([&](int i) { mine.in_tile(i) = values[i]; });
  }

  template <bool Left> ROOK_DEVICE void write(const ChainStep& place, bool zeros) const {
    constexpr int length = Share<Left>::length;
    const Share<Left> mine(*this, place, place.row);
    if (mine.count <= 0) return;
    Vec<T, length> values{};
    repeat<length>([&](int i) {
      if (!zeros) values[i] = mine.in_tile(i);
    });
    repeat<length>([&](int i) { values[i] = materialized(values[i]); });  // else AMD's compiler keeps them in scratch
    repeat<length>([&](int i) {
      if (i < mine.count) store_coherent(mine.first + i * mine.step, values[i]);
    });
  }
};

template <class Kernel> void launch_trsm(Queue& queue, const TriangularProblem& problem) {
  const Size groups = divide_up(problem.count, Kernel::vectors), chains = groups * problem.batch_count;
  const auto steps = static_cast<int>(divide_up(problem.order, Kernel::side));
  const Size at_once = Size{queue.chip.multiprocessors} * Kernel::traits.occupancy;
  const bool fills_chip = 100 * chains >= queue.chip.target->tuning.trsm_full_round_percent * round_up(chains, at_once);
  const bool walks = steps == 1 || fills_chip || chains >= Counters::capacity<Progress> / Kernel::progress_gap;
  queue.plan = {walks ? "solve_blocks_in_chains" : "solve_blocks_in_steps"};
  Kernel kernel{problem,
                {problem.a.matrix, problem.a.k_major, problem.a.conjugate},
                problem.vectors(problem.x),
                Divisor(chains),
                Divisor(groups),
                steps};
  if (walks) return launch(queue, chains, kernel);
  Counters counters(queue);
  kernel.tickets = counters.take<Tickets>();
  kernel.progress = counters.take<Progress>(chains * Kernel::progress_gap);
  launch(queue, chains * steps, kernel);
}

}  // namespace rook

// Forward substitution, in one launch. Every triangle and transposition is first viewed as a lower triangle.
#include "kernels/common/access.hpp"
#include "kernels/common/combine.hpp"
#include "kernels/level2/level2.hpp"
#include "kernels/level2/pivot.hpp"

namespace rook {
namespace {

constexpr int lane_bits = 5, lanes = 1 << lane_bits;  // that substitute together: a wave, or half of a wide one

// Element (i, j) is at rows.at(i) + columns.at(j).
struct Lower {
  Operand a, x;
  Axis rows, columns;
  Region<Size> region;  // without the diagonal
  bool by_rows;         // whether the elements of a row are neighbours in memory
  bool conjugate, unit;
  Size batch_count;
  Scalar alpha;

  template <class T> ROOK_DEVICE Pivot<T> pivot(const T* matrix, Size i) const {
    const bool stored = !unit && i < region.n;
    return Pivot<T>::of(stored ? conjugate_if(conjugate, matrix[rows.at(i) + columns.at(i)]) : convert<T>(1.0F));
  }

  template <class T> ROOK_DEVICE T right_side(T factor, const T* vector, Size i) const {
    return i < region.n ? times(factor, vector[i * x.step]) : T{};
  }
};

Lower as_lower(const TriangularSystem& system, const Scalar& alpha) {
  const Size n = system.a.region.n;
  const bool transposed = system.op != rocblas_operation_none;
  Lower lower{.a = system.a.data,
              .x = system.x,
              .rows = transposed ? system.a.columns : Axis{},
              .columns = transposed ? Axis{} : system.a.columns,
              .region = {n, n, system.a.region.width(), -1},
              .by_rows = transposed,
              .conjugate = system.op == rocblas_operation_conjugate_transpose,
              .unit = system.a.diagonal == Shape::Diagonal::unit,
              .batch_count = system.batch_count,
              .alpha = alpha};
  if (n > 1 && system.a.region.upper() != transposed) {
    lower.rows = lower.rows.reversed(n);
    lower.columns = lower.columns.reversed(n);
    lower.x = system.x.shifted((n - 1) * system.x.step);
    lower.x.step = -system.x.step;
  }
  return lower;
}

// For many small or narrow systems. A few lanes, more than the band is wide, take each system from top to bottom. A
// lane holds its row of the rows being solved, and its row of those after them.
template <class T> struct SolveInWave {
  static constexpr int threads = 128, at_once = 8;
  static constexpr KernelTraits traits{};

  Lower lower;
  Lanes system_lanes;

  ROOK_DEVICE void operator()(Size block) const {
    const Size number = block * (threads >> system_lanes.bits) + system_lanes.set();
    const Size index = lesser(number, lower.batch_count - 1);  // spare lanes must shuffle too
    T* x = member<T>(lower.x, index);
    const int lane = system_lanes.mine(), size = system_lanes.count();
    const Size n = lower.region.n;
    const T alpha = lower.alpha.get<T>();
    if (alpha == T{}) {
      for (Size i = lane; number == index && i < n; i += size) x[i * lower.x.step] = T{};
      return;
    }
    const T* a = member<T>(lower.a, index);
    const auto right_side = [&](Size i) { return number == index ? lower.right_side(alpha, x, i) : T{}; };

    T rest = right_side(lane);
    for (Size top = 0; top < n; top += size) {
      T next = right_side(top + lane + size);
      const Pivot<T> pivot = lower.pivot(a, top + lane);
      const T *my_row = a + lower.rows.at(top + lane), *next_row = a + lower.rows.at(top + lane + size);
      const Region<int> region = lower.region.near(top, top);
      const int count = lesser(size, region.n);
      const auto has = [&](int column) {
        return column < count && region.has(column < lane ? lane : lane + size, column);
      };
      for (int first = 0; first < count; first += at_once) {
        const Axis columns = lower.columns.from(top + first);
        T elements[at_once] = {};
        repeat<at_once>([&](int k) {
          if (has(first + k)) elements[k] = (first + k < lane ? my_row : next_row)[columns.at(k)];
        });
        repeat<at_once>([&](int k) {
          const int column = first + k;
          if (column >= count) return;
          const T solved = shuffle(pivot.divide(pivot.scale * rest), lane_index() - lane + column);
          const T element = -conjugate_if(lower.conjugate, elements[k]);
          if (has(column) && column < lane) rest = multiply_add(element, solved, rest);
          if (has(column) && column >= lane) next = multiply_add(element, solved, next);
        });
      }
      if (number == index && lane < count) x[(top + lane) * lower.x.step] = pivot.divide(pivot.scale * rest);
      rest = next;
    }
  }
};

// Where the blocks of one launch meet.
struct SyncState {
  static constexpr int relay_words = 128;  // of one step's solution
  static constexpr int progress_in_line = Counters::line_bytes / sizeof(Progress);
  static constexpr Size most_relays =
      (Counters::bytes - sizeof(Tickets)) / (Counters::line_bytes + relay_words * sizeof(TaggedWord));
  static constexpr Size most_systems = Counters::capacity<Progress> - 1;

  Tickets* tickets = nullptr;
  Progress* progress = nullptr;  // beside relays, each system's has a cache line to itself
  TaggedWord* relays = nullptr;  // null for a batch too large for them, which keeps the chip busy without

  static SyncState of(Queue& queue, Size systems) {
    Counters counters(queue);
    if (systems > most_relays) return {counters.take<Tickets>(), counters.take<Progress>(systems)};
    return {counters.take<Tickets>(), counters.take<Progress>(systems * progress_in_line),
            counters.take<TaggedWord>(systems * relay_words)};
  }

  ROOK_DEVICE bool has_relays() const { return relays != nullptr; }
  ROOK_DEVICE Progress& steps_done(Size system) const {
    return progress[has_relays() ? system * progress_in_line : system];
  }
  ROOK_DEVICE TaggedWord* relay(Size system) const { return relays + system * relay_words; }
};

// A block solves one step of `side` rows. It takes steps in the order in which blocks start, so it waits only for
// blocks that are running. It subtracts the tiles to its left as their steps are done, and then one wave substitutes.
//
// The time is that of the chain from step to step. So the last tile waits in registers and the diagonal one in shared
// memory, and the step before sends its solution through the relay, which saves two trips to memory and a fence.
template <class T> struct SolveInSteps {
  static constexpr int own = sizeof(T) == 16 ? 1 : 2, side = own * lanes;  // rows of a lane, and of a block
  static constexpr int grid_bits = 4, grid = 1 << grid_bits, threads = grid * grid;
  static constexpr int span = side / grid;  // a thread has span by span elements of a tile, `grid` apart
  static constexpr int own_words = own * sizeof(T) / 4;
  static_assert(own_words * lanes <= SyncState::relay_words);

  using Own = Vec<T, own>;
  using Span = Vec<T, span>;
  using Patch = Vec<Span, span>;

  struct Shared {
    Own diagonal[side][lanes + 1];  // by columns, negated
    Own sums[grid][lanes + 1];
    Own right_side[lanes];
    Pivot<T> pivots[side];
    alignas(Own) std::uint32_t relayed[lanes * own_words];
    unsigned ticket, steps_done, has_scaled_pivot;
    // Worked out ahead, to keep them off the chain.
    Region<int> region;
    TaggedWord* relay;
    unsigned tag;
  };
  static constexpr KernelTraits traits{.occupancy = 2, .shared_bytes = sizeof(Shared)};

  Lower lower;
  SyncState sync;
  Divisor systems;
  Size steps;

  // What a thread keeps for the whole step.
  struct SolveStep {
    Size system, step;
    int row, column;  // of its first element in a tile
    const T* rows[span];
    T* x;
  };

  ROOK_DEVICE void operator()(Size block) const {
    auto& shared = shared_memory<Shared>();
    const T alpha = lower.alpha.get<T>();
    if (alpha == T{}) return clear(block);
    if (steps > 1) {
      if (thread_index() == 0) shared.ticket = take_ticket(*sync.tickets, static_cast<unsigned>(steps * systems.value));
      synchronize_block();
      block = shared.ticket;
    }
    const auto [step, system] = systems.divide(block);
    const int fast = thread_index() % grid, slow = thread_index() / grid;
    SolveStep place{
        system, step, lower.by_rows ? slow : fast, lower.by_rows ? fast : slow, {}, member<T>(lower.x, system)};
    const T* a = member<T>(lower.a, system);
    repeat<span>([&](int r) { place.rows[r] = a + lower.rows.at(step * side + place.row + r * grid); });

    stage_diagonal(place, a, alpha);
    const Span sums = step > 0 ? left_of_diagonal(place) : Span{};
    repeat<span>([&](int r) { element(shared.sums[place.column], place.row + r * grid) = sums[r]; });
    synchronize_block();

    if (wave_index() == 0) {
      publish(place, shared.has_scaled_pivot != 0    ? substitute<true, true>()
                     : lower.region.below < side - 1 ? substitute<true, false>()
                                                     : substitute<false, false>());
    }
    if (steps == 1) return;
    // The relay lets this step end before the one before it has been counted.
    const bool signals = thread_index() == threads - 1;
    if (signals) await(sync.steps_done(system), static_cast<unsigned>(step));
    const Published published = Published::by_block();
    if (signals)
      advance(sync.steps_done(system), static_cast<unsigned>(step + 1), static_cast<unsigned>(steps), published);
  }

  ROOK_DEVICE void clear(Size block) const {
    const auto [step, system] = systems.divide(block);
    const Size i = step * side + thread_index();
    if (thread_index() < side && i < lower.region.n) member<T>(lower.x, system)[i * lower.x.step] = T{};
  }

  ROOK_DEVICE static T& element(Own* column, int row) { return column[row / own][row % own]; }

  ROOK_DEVICE Region<int> region_of(const SolveStep& place, Size tile) const {
    return lower.region.near(place.step * side + place.row, tile * side + place.column);
  }

  ROOK_DEVICE Patch load(const SolveStep& place, Size tile) const {
    const Region<int> region = region_of(place, tile);
    const Axis columns = lower.columns.from(tile * side + place.column);
    Patch patch{};
    with_whole_known(lower.region.near(place.step * side, tile * side).covers(side, side), [&](bool is_whole) {
      repeat<span>([&](int c) {
        const Size offset = columns.at(c * grid);
        repeat<span>([&](int r) {
          if (is_whole || region.has(r * grid, c * grid)) patch[c][r] = place.rows[r][offset];
        });
      });
    });
    return patch;
  }

  ROOK_DEVICE void stage_diagonal(const SolveStep& place, const T* a, T alpha) const {
    auto& shared = shared_memory<Shared>();
    const Patch patch = load(place, place.step);
    if (const int row = thread_index(); row < side) {
      const T right = lower.right_side(alpha, place.x, place.step * side + row);
      shared.pivots[row] = lower.pivot(a, place.step * side + row);
      element(shared.right_side, row) = right;
    } else if (row == side) {
      shared.region = lower.region.near(place.step * side, place.step * side);
      shared.relay = sync.has_relays() ? sync.relay(place.system) : nullptr;
      shared.tag = place.step + 1 < steps ? static_cast<unsigned>(place.step + 1) : 0;
      shared.has_scaled_pivot = 0;
    }
    synchronize_block();
    if (thread_index() < side && shared.pivots[thread_index()].scale != 1) atomicOr(&shared.has_scaled_pivot, 1U);
    repeat<span>([&](int r) {
      const int row = place.row + r * grid;
      repeat<span>([&](int c) {
        element(shared.diagonal[place.column + c * grid], row) = -conjugate_if(lower.conjugate, patch[c][r]);
      });
    });
  }

  // This thread's share of the products of the earlier steps' solutions.
  ROOK_DEVICE Span left_of_diagonal(const SolveStep& place) const {
    auto& shared = shared_memory<Shared>();
    Size known_done = 0;
    const auto await_steps = [&](Size count) {
      if (count <= known_done) return;
      if (thread_index() == 0) shared.steps_done = await(sync.steps_done(place.system), static_cast<unsigned>(count));
      synchronize_block();
      known_done = shared.steps_done;
      synchronize_block();
    };
    const auto solution = [&](Size tile) {
      await_steps(tile + 1);
      return gather<span>(place.x + (tile * side + place.column) * lower.x.step, grid * lower.x.step, span,
                          LoadCoherent{});
    };
    Span sums{};
    const auto add = [&](const Patch& patch, int below, const Span& solved) {
      repeat<span>([&](int c) {
        repeat<span>([&](int r) {
          if ((r - c) * grid <= below)
            sums[r] = multiply_add(conjugate_if(lower.conjugate, patch[c][r]), solved[c], sums[r]);
        });
      });
    };

    const Size last = place.step - 1;
    const Patch nearest = load(place, last);
    const int nearest_below = region_of(place, last).below;
    ROOK_NO_UNROLL
    for (Size tile = greater<Size>(0, place.step * side - lower.region.below) / side; tile < last; ++tile) {
      const Patch patch = load(place, tile);
      add(patch, region_of(place, tile).below, solution(tile));
    }
    if (sync.has_relays()) await_steps(last - 1);  // so that few blocks poll the relay
    add(nearest, nearest_below, sync.has_relays() ? relayed(place) : solution(last));
    return sums;
  }

  ROOK_DEVICE Span relayed(const SolveStep& place) const {
    auto& shared = shared_memory<Shared>();
    if (const int slot = thread_index(); slot < lanes * own_words) {
      shared.relayed[slot % lanes * own_words + slot / lanes] =
          receive(sync.relay(place.system)[slot], static_cast<unsigned>(place.step));
    }
    synchronize_block();
    return gather<span>(reinterpret_cast<const T*>(shared.relayed) + place.column, grid, span);
  }

  // The lanes take turns: each solves its own rows, which the others then subtract. What that leaves in a lane after
  // its turn is not used, so only a narrow band must skip elements. Scaling lengthens the chain, and is rarely needed.
  template <bool Narrow, bool Scales> ROOK_DEVICE Own substitute() const {
    const auto& shared = shared_memory<Shared>();
    const int lane = thread_index() % lanes;
    const Region<int> region = shared.region;
    const Own inner = shared.diagonal[lane * own][lane];
    Pivot<T> pivots[own];
    repeat<own>([&](int r) { pivots[r] = shared.pivots[lane * own + r]; });

    constexpr int chains = 4;
    Own sums[chains] = {}, rest = shared.right_side[lane], mine{};
    repeat<grid>([&](int part) {
      sums[part % chains] =
          part < chains ? shared.sums[part][lane] : merged(sums[part % chains], shared.sums[part][lane]);
    });
    const Own sum = merged(merged(sums[0], sums[1]), merged(sums[2], sums[3]));
    repeat<own>([&](int r) { rest[r] = rest[r] - sum[r]; });
    const auto divide = [&](int r, T value) { return pivots[r].divide(Scales ? pivots[r].scale * value : value); };

    constexpr int unrolled = is_complex<T> || Narrow || Scales ? 4 : lanes;  // the usual case repays its code
    ROOK_NO_UNROLL
    for (int first = 0; first * own < lesser(side, region.n); first += unrolled) {
      repeat<unrolled>([&](int k) {
        const int turn = first + k;
        Own solved{divide(0, rest[0])};
        if constexpr (own == 2) {
          solved[1] = divide(1, Narrow && region.below == 0 ? rest[1] : multiply_add(inner[1], solved[0], rest[1]));
        }
        if (lane == turn) mine = solved;
        solved = shuffle(solved, turn);
        repeat<own>([&](int c) {
          const Own column = shared.diagonal[turn * own + c][lane];
          repeat<own>([&](int r) {
            if (!Narrow || (lane - turn) * own + r - c <= region.below)
              rest[r] = multiply_add(column[r], solved[c], rest[r]);
          });
        });
      });
    }
    return mine;
  }

  ROOK_DEVICE void publish(const SolveStep& place, const Own& solved) const {
    const auto& shared = shared_memory<Shared>();
    const int lane = thread_index();
    if (TaggedWord* relay = shared.relay; relay != nullptr && lane < lanes) {
      const unsigned tag = shared.tag;
      const auto words = bits_as<Vec<std::uint32_t, own_words>>(solved);
      repeat<own_words>([&](int w) { send(relay[w * lanes + lane], {.word = tag == 0 ? 0 : words[w], .tag = tag}); });
    }
    synchronize_wave();  // so that nothing below delays the relay
    if (lane >= lanes) return;
    const Size i = place.step * side + lane * own;
    repeat<own>([&](int r) {
      if (i + r < lower.region.n) store_coherent(place.x + (i + r) * lower.x.step, solved[r]);
    });
  }
};

template <class T> void solve_in_wave(Queue& queue, const Lower& lower) {
  using Kernel = SolveInWave<T>;
  const Size rows = greater(lower.region.below + 1, lesser<Size>(lower.region.n, Kernel::at_once));
  const Lanes system_lanes{0, Lanes::bits_for(rows)};
  queue.plan = {"solve_in_wave"};
  launch(queue, divide_up(lower.batch_count, Kernel::threads >> system_lanes.bits), Kernel{lower, system_lanes});
}

template <class T> void solve_in_steps(Queue& queue, const Lower& lower) {
  using Kernel = SolveInSteps<T>;
  const Size steps = divide_up(lower.region.n, Kernel::side);
  queue.plan = {"solve_in_steps"};
  if (steps == 1) return launch(queue, lower.batch_count, Kernel{lower, {}, Divisor(lower.batch_count), steps});

  const Size at_once = lesser(SyncState::most_systems, Size{std::numeric_limits<unsigned>::max()} / steps);
  const SyncState sync = SyncState::of(queue, lesser(at_once, lower.batch_count));
  if (sync.relays != nullptr) queue.plan = {"solve_in_relayed_steps"};
  for (Size first = 0; first < lower.batch_count; first += at_once) {
    Lower some = lower;
    some.a = lower.a.skipping(first);
    some.x = lower.x.skipping(first);
    some.batch_count = lesser(at_once, lower.batch_count - first);
    launch(queue, steps * some.batch_count, Kernel{some, sync, Divisor(some.batch_count), steps});
  }
}

}  // namespace

void solve_triangular(Queue& queue, const TriangularSystem& system, const Scalar& alpha) {
  if (queue.sizing()) return;
  const Lower lower = as_lower(system, alpha);
  const bool in_wave =
      lower.region.below < lanes && (lower.region.n <= lanes || lower.batch_count >= queue.chip.multiprocessors);
  with_blas_type(lower.a.type, [&]<class T>(T) { (in_wave ? solve_in_wave<T> : solve_in_steps<T>)(queue, lower); });
}

}  // namespace rook

// A tile leaves partial sums for the segments of y beside its rows and its columns, and checks in with both. The last
// tile to do so adds a segment's partial sums in their order. By then that segment of x has had all its readers.
#include "kernels/common/access.hpp"
#include "kernels/common/combine.hpp"
#include "kernels/level2/preload.hpp"
#include "kernels/level2/terms.hpp"

namespace rook {
namespace {

template <class T> struct TriangleTiles {
  static constexpr int side = TilePlan::side, threads = branches_around_loads ? side : 2 * side;
  static constexpr int lane_bits = 5, lanes = 1 << lane_bits, groups = threads / lanes;
  static constexpr int rows = side / lanes, columns = 32 / sizeof(T);  // that a thread holds at a time

  struct Shared {
    T row_sums[groups][side], column_sums[side];
    bool last[2];
  };
  static constexpr int occupancy = (is_complex<T> ? 2 : sizeof(T) == 8 ? 3 : 4) * 256 / threads;
  static constexpr KernelTraits traits{
      .occupancy = occupancy, .shared_bytes = sizeof(Shared), .prefetches_early = true};

  Terms terms;
  TilePlan plan;
  Divisor tile_count;
  Exchanged<T>* partials;
  Arrivals* arrivals;
  Preload preload;

  struct Segment {
    Size number, first, end;  // those from `first` to before `end` meet it in a tile
    Size i;                   // this thread's element of y
    Exchanged<T>* slots;      // for that element, `side` apart, by the number of the other segment
  };

  ROOK_DEVICE void prefetch_early(Size block) const { preload.run<T, threads>(terms.a, block); }

  ROOK_DEVICE void operator()(Size block) const {
    const auto [number, position] = tile_count.divide(block);
    const auto [row, column] = plan.tiles.at(position);
    const Size index = terms.first_member + number;
    const T alpha = terms.alpha.get<T>(index);
    const bool reads = !(alpha == T{});
    auto& shared = shared_memory<Shared>();
    if (reads) {
      const Region<int> region = terms.a.region.near(row * side, column * side);
      const Axis axis = terms.a.columns;
      if (!region.covers(side, side)) {
        sweep<false>(index, row * side, column * side, region, axis, terms.x.step);
      } else if (branches_around_loads && axis.gap_increment == 0 && terms.x.step == 1) {
        sweep<true>(index, row * side, column * side, region, {axis.first, axis.gap}, 1);
      } else {
        sweep<true>(index, row * side, column * side, region, axis, terms.x.step);
      }
    }
    synchronize_block();

    launch_dependents();
    // A thread sees to one element of the rows' segment, or of the columns', or of each. A diagonal tile has only one.
    const int at = thread_index() % side, halves = row == column ? 1 : 2;
    const auto segment_of = [&](int half) {
      const Size segment = half == 0 ? row : column, first = greater<Size>(0, segment - plan.tiles.reach);
      const Size slot = number * plan.partials() + (segment * plan.slots() - first) * side + at;
      return Segment{segment, first, lesser(plan.tiles.segments, segment + plan.tiles.reach + 1), segment * side + at,
                     in_device_memory(partials) + slot};
    };
    const auto for_each_segment = [&](auto action) {
      for (int half = threads > side ? thread_index() / side : 0; half < halves; half += threads / side)
        action(half, segment_of(half));
    };
    for_each_segment([&](int half, const Segment& mine) {
      if (!reads || mine.i >= terms.outputs() || !(row == column || (half == 0 ? terms.plain : terms.transposed)))
        return;
      T sum{};
      if (half == 0 && terms.plain) repeat<groups>([&](int group) { sum += shared.row_sums[group][at]; });
      if (mine.number == column && terms.transposed) sum += shared.column_sums[at];
      if (row == column) sum += terms.diagonal_term(member<T>(terms.a.data, index), member<T>(terms.x, index), mine.i);
      mine.slots[(half == 0 ? column : row) * side].store(sum);
    });
    const Published published = Published::by_block();
    if (const int half = thread_index(); half < halves) {
      const Segment mine = segment_of(half);
      const auto expected = static_cast<unsigned>(mine.end - mine.first);
      shared.last[half] = arrives_last(arrivals[number * plan.tiles.segments + mine.number], expected, published);
    }
    synchronize_block();
    for_each_segment([&](int half, const Segment& mine) {
      if (!shared.last[half] || mine.i >= terms.outputs()) return;
      const Size begin = (plan.tiles.upper ? terms.transposed : terms.plain) ? mine.first : mine.number;
      const Size end = (plan.tiles.upper ? terms.plain : terms.transposed) ? mine.end : mine.number + 1;
      terms.finish(index, mine.i, alpha, reads ? total(mine.slots + begin * side, end - begin) : T{});
    });
  }

  // Fills the shared sums. Only a tile that is not `Whole` asks which of its elements exist.
  template <bool Whole>
  ROOK_DEVICE void sweep(Size index, Size top, Size left, Region<int> region, Axis all_columns, Size step) const {
    const int lane = thread_index() % lanes, group = thread_index() / lanes;
    constexpr int gap = Whole && branches_around_loads ? 1 : lanes;  // adjacent rows merge into wide loads
    const int first_row = gap == 1 ? lane * rows : lane;
    const T *a = member<T>(terms.a.data, index) + top + first_row, *x = member<T>(terms.x, index);
    const auto by_row = gather<rows>(x + (top + first_row) * step, gap * step,
                                     Whole ? rows : count_below(region.m - lane, lane_bits, rows));
    auto& shared = shared_memory<Shared>();
    const Axis from_left = all_columns.from(left);
    x += left * step;
    Vec<T, rows> row_sums{};
    ROOK_NO_UNROLL
    for (int first = group * columns; first < side; first += groups * columns) {
      Region<int> mine = region.from(lane, Whole ? first : materialized(first));
      const auto has = [&](int r, int c) { return Whole || mine.has(r * lanes, c); };
      const Axis axis = from_left.from(first);
      Vec<T, rows> patch[columns] = {};
      repeat<columns>([&](int c) {
        const T* elements = a + axis.at(c);
        repeat<rows>([&](int r) {
          if (has(r, c)) patch[c][r] = elements[r * gap];
        });
      });
      const auto by_column = gather<columns>(x + first * step, step, Whole ? columns : mine.n);
      // Otherwise the compiler holds each load back until it can share a predicate with its use.
      synchronize_wave();
      mine = region.from(opaque(lane), first);
      Vec<T, columns> column_sums{};
      repeat<columns>([&](int c) {
        repeat<rows>([&](int r) {
          if (!has(r, c)) return;
          row_sums[r] = multiply_add(patch[c][r], by_column[c], row_sums[r]);
          column_sums[c] = multiply_add(conjugate_if(terms.conjugate, patch[c][r]), by_row[r], column_sums[c]);
        });
      });
      if (terms.transposed) add_across_lanes(column_sums, lane, shared.column_sums + first);
    }
    scatter(&shared.row_sums[group][first_row], gap, rows, row_sums);
  }

  // With each shuffle a lane hands half of its columns to another, until it has one.
  static ROOK_DEVICE void add_across_lanes(Vec<T, columns> sums, int lane, T* results) {
    repeat<lane_bits>([&](int bit) {
      const int half = columns >> (bit + 1);
      const bool keeps_upper = (lane >> bit & 1) != 0;
      if (half == 0) sums[0] += shuffle_xor(sums[0], 1 << bit);
      repeat<columns / 2>([&](int c) {
        if (c >= half) return;
        const T lower = sums[c], upper = sums[c + half];
        sums[c] = (keeps_upper ? upper : lower) + shuffle_xor(keeps_upper ? lower : upper, 1 << bit);
      });
      results += keeps_upper ? half : 0;
    });
    if (lane < columns) *results = sums[0];
  }

  ROOK_DEVICE static T total(const Exchanged<T>* slots, Size count) {
    constexpr int at_once = 128 / sizeof(T);
    T sum{};
    ROOK_NO_UNROLL
    for (; count > 0; count -= at_once, slots += at_once * side) {
      const auto some = gather<at_once>(slots, side, count_below(count, 0, at_once), LoadCoherent{});
      repeat<at_once>([&](int k) { sum += some[k]; });
    }
    return sum;
  }
};

}  // namespace

void multiply_in_tiles(Queue& queue, const Terms& terms, const TilePlan& plan, void* partials) {
  const Size count = plan.tiles.count;
  const bool has_few_loads = count < queue.chip.multiprocessors;  // in flight
  const Preload preload =
      has_few_loads ? Preload::of(queue.chip, terms.a, terms.alpha, terms.batch_count, count) : Preload{};
  auto* arrivals = Counters(queue).take<Arrivals>(plan.tiles.segments * terms.batch_count);
  with_blas_type(terms.a.data.type, [&]<class T>(T) {
    launch(queue, count * terms.batch_count,
           TriangleTiles<T>{terms, plan, Divisor(count), static_cast<Exchanged<T>*>(partials), arrivals, preload});
  });
}

}  // namespace rook

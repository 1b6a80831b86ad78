// A tile leaves partial sums for the segments of y beside its rows and its columns, and checks in with both. The last
// tile to do so adds a segment's partial sums in their order. By then that segment of x has had all its readers.
#include "kernels/common/access.hpp"
#include "kernels/common/combine.hpp"
#include "kernels/level2/preload.hpp"
#include "kernels/level2/terms.hpp"

namespace rook {
namespace {

template <class T> struct TriangleTiles {
  static constexpr int side = TilePlan::side, threads = 2 * side;
  static constexpr int lane_bits = 5, lanes = 1 << lane_bits, groups = threads / lanes;
  static constexpr int rows = side / lanes, columns = 32 / sizeof(T);  // that a thread holds at a time

  struct Shared {
    T row_sums[groups][side], column_sums[side];
    bool last[2];
  };
  static constexpr int occupancy = is_complex<T> ? 2 : sizeof(T) == 8 ? 3 : 4;
  static constexpr KernelTraits traits{
      .occupancy = occupancy, .shared_bytes = sizeof(Shared), .prefetches_early = true};

  Terms terms;
  TilePlan plan;
  Divisor tile_count;
  Exchanged<T>* partials;
  Arrivals* arrivals;
  Preload preload;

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
      if (region.covers(side, side)) {
        sweep<true>(index, row * side, column * side, region);
      } else {
        sweep<false>(index, row * side, column * side, region);
      }
    }
    synchronize_block();

    launch_dependents();
    // Half of the block sees to the rows' segment, and half to the columns'. A diagonal tile has only one.
    const int half = thread_index() / side, at = thread_index() % side;
    const Size segment = half == 0 ? row : column, other = half == 0 ? column : row, i = segment * side + at;
    const bool works = half == 0 || row != column, exists = works && i < terms.outputs();
    const Size first = greater<Size>(0, segment - plan.tiles.reach);
    const Size last = lesser(plan.tiles.segments - 1, segment + plan.tiles.reach);
    Exchanged<T>* slots = in_device_memory(partials) + number * plan.partials() + segment * plan.slots() * side + at;
    if (reads && exists && (row == column || (half == 0 ? terms.plain : terms.transposed))) {
      T sum{};
      if (half == 0 && terms.plain) repeat<groups>([&](int group) { sum += shared.row_sums[group][at]; });
      if (segment == column && terms.transposed) sum += shared.column_sums[at];
      if (row == column) sum += terms.diagonal_term(member<T>(terms.a.data, index), member<T>(terms.x, index), i);
      slots[(other - first) * side].store(sum);
    }
    const Published published = Published::by_block();
    if (at == 0 && works) {
      const auto expected = static_cast<unsigned>(last - first + 1);
      shared.last[half] = arrives_last(arrivals[number * plan.tiles.segments + segment], expected, published);
    }
    synchronize_block();
    if (!exists || !shared.last[half]) return;

    const Size begin = (plan.tiles.upper ? terms.transposed : terms.plain) ? first : segment;
    const Size end = (plan.tiles.upper ? terms.plain : terms.transposed) ? last + 1 : segment + 1;
    terms.finish(index, i, alpha, reads ? total(slots + (begin - first) * side, end - begin) : T{});
  }

  // Fills the shared sums. Only a tile that is not `Whole` asks which of its elements exist.
  template <bool Whole> ROOK_DEVICE void sweep(Size index, Size top, Size left, Region<int> region) const {
    const int lane = thread_index() % lanes, group = thread_index() / lanes;
    const Size step = terms.x.step;
    const T *a = member<T>(terms.a.data, index) + top + lane, *x = member<T>(terms.x, index);
    const auto by_row = gather<rows>(x + (top + lane) * step, lanes * step,
                                     Whole ? rows : count_below(region.m - lane, lane_bits, rows));
    auto& shared = shared_memory<Shared>();
    const Axis from_left = terms.a.columns.from(left);
    x += left * step;
    Vec<T, rows> row_sums{};
    ROOK_NO_UNROLL
    for (int first = group * columns; first < side; first += groups * columns) {
      Region<int> mine = region.from(lane, first);
      const auto has = [&](int r, int c) { return Whole || mine.has(r * lanes, c); };
      const Axis axis = from_left.from(first);
      Vec<T, rows> patch[columns] = {};
      repeat<columns>([&](int c) {
        const T* elements = a + axis.at(c);
        repeat<rows>([&](int r) {
          if (has(r, c)) patch[c][r] = elements[r * lanes];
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
      if (!terms.transposed) continue;
      repeat<lane_bits>([&](int bit) { column_sums = merged(column_sums, shuffle_xor(column_sums, 1 << bit)); });
      if (lane == 0) scatter(shared.column_sums + first, 1, columns, column_sums);
    }
    scatter(&shared.row_sums[group][lane], lanes, rows, row_sums);
  }

  ROOK_DEVICE static T total(const Exchanged<T>* slots, Size count) {
    constexpr int at_once = 128 / sizeof(T);
    T sum{};
    ROOK_NO_UNROLL
    for (; count > 0; count -= at_once, slots += at_once * side) {
      const auto some = gather<at_once>(slots, side, count_below(count, 0, at_once), LoadExchanged{});
      repeat<at_once>([&](int k) { sum += some[k]; });
    }
    return sum;
  }
};

}  // namespace

void multiply_in_tiles(Queue& queue, const Terms& terms, const TilePlan& plan, void* partials) {
  const Size count = plan.tiles.count();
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

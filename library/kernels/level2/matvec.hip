// gemv. Blocks walk tiles of the matrix along x, and share a long sum if there are too few.
#include <algorithm>

#include "kernels/common/access.hpp"
#include "kernels/common/combine.hpp"
#include "kernels/level2/level2.hpp"

namespace rook {
namespace {

constexpr int block_bits = 8;

// A thread holds a patch of the matrix at a time: one wide access of rows, in several columns.
struct Patch {
  int rows, columns;
};
template <class T> constexpr bool is_widened = sizeof(T) == 2 && !(branches_around_loads && std::is_same_v<T, Half>);
template <class T> constexpr Patch patch_of{per_wide<T>, sizeof(T) == 16 || is_widened<T> ? 4 : 8};

// The patches of 2^row_bits by 2^column_bits threads make a tile. A block walks tiles along the dimension that is
// summed, and its other threads do the same for other members of the batch.
struct Tiling {
  int row_bits, column_bits;

  ROOK_ANYWHERE int member_bits() const { return block_bits - row_bits - column_bits; }
};

template <class T, bool Transposed> struct Gemv {
  using Sum = Arithmetic<T>;
  static constexpr int threads = 1 << block_bits;
  static constexpr int rows = patch_of<T>.rows, columns = patch_of<T>.columns;
  static constexpr int outputs = Transposed ? columns : rows, inputs = Transposed ? rows : columns;
  using Sums = Vec<Sum, outputs>;
  using Shared = Combiner<Sums, threads>;
  static constexpr KernelTraits traits{
      .occupancy = sizeof(T) <= 4 ? 4 : 3, .shared_bytes = sizeof(Shared), .prefetches_early = true};

  Matvec problem;
  Tiling tiling;
  Divisor tiles;  // along y
  Split split;
  EarlyPrefetch early;
  bool outgrows_cache;

  // A thread's rows or columns: `first`, and those at multiples of 2^gap_bits after it.
  struct StridedRange {
    Size first;
    int gap_bits;
  };

  // Where a thread starts, and how far it moves along x at each step.
  struct GemvCursor {
    StridedRange in, out;
    Size advance;
    int out_count;
  };

  ROOK_DEVICE Lanes row_lanes() const { return {0, tiling.row_bits}; }
  ROOK_DEVICE Lanes column_lanes() const { return {tiling.row_bits, tiling.column_bits}; }
  ROOK_DEVICE Lanes summing() const { return Transposed ? row_lanes() : column_lanes(); }
  ROOK_DEVICE Size x_length() const { return Transposed ? problem.m : problem.n; }

  ROOK_DEVICE Size member_in(Size batch_tile) const {
    return (batch_tile << tiling.member_bits()) + (thread_index() >> (tiling.row_bits + tiling.column_bits));
  }

  ROOK_DEVICE Size offset(Size in, Size out) const {
    return Transposed ? in + out * problem.a.step : out + in * problem.a.step;
  }

  // Unless every column is aligned, neighbouring threads take neighbouring rows, which coalesces as well.
  ROOK_DEVICE GemvCursor place_of(Size tile, Size part, bool aligned) const {
    const StridedRange row{row_lanes().mine() * (aligned ? rows : 1), aligned ? 0 : tiling.row_bits};
    constexpr bool has_adjacent_columns = branches_around_loads && !Transposed;  // so that x comes in wide loads
    const StridedRange column = has_adjacent_columns ? StridedRange{column_lanes().mine() * columns, 0}
                                                     : StridedRange{column_lanes().mine(), tiling.column_bits};
    StridedRange in = Transposed ? row : column, out = Transposed ? column : row;
    in.first += part * (inputs << summing().bits);
    out.first += tile * (outputs << (Transposed ? tiling.column_bits : tiling.row_bits));
    return {in, out, split.parts.value * (inputs << summing().bits),
            count_below((Transposed ? problem.n : problem.m) - out.first, out.gap_bits, outputs)};
  }

  ROOK_DEVICE void prefetch_early(Size block) const {
    if (block >= early.blocks) return;
    const auto [rest, tile] = tiles.divide(block);
    const auto [batch_tile, part] = split.parts.divide(rest);
    const Size index = member_in(batch_tile);
    auto [in, out, advance, out_count] = place_of(tile, part, true);
    if (index >= problem.batch_count || out_count == 0) return;
    const T* a = problem.a.member<T>(index);
    ROOK_NO_UNROLL
    for (int step = 0; step < early.steps && in.first < x_length(); ++step, in.first += advance) {
      const int count = Transposed ? out_count : count_below(x_length() - in.first, in.gap_bits, inputs);
      prefetch_each<columns>(a + offset(in.first, out.first), problem.a.step << (Transposed ? out : in).gap_bits,
                             count);
    }
  }

  ROOK_DEVICE void operator()(Size block) const {
    const auto [rest, tile] = tiles.divide(block);
    const auto [batch_tile, part] = split.parts.divide(rest);
    const Size index = member_in(batch_tile);
    const bool exists = index < problem.batch_count;
    const Sum alpha = exists ? problem.alpha.get<Sum>(index) : Sum{};
    const T* a = alpha == Sum{} ? nullptr : problem.a.member<T>(index);
    const bool aligned = is_aligned(a, sizeof(Wide)) && problem.a.step % rows == 0;
    const GemvCursor place = place_of(tile, part, aligned);

    Sums sums{};
    if (a != nullptr && place.out_count > 0)
      sums = walk(in_device_memory(a), member<T>(problem.x, index), aligned, place);
    launch_dependents();
    const Size group = batch_tile * tiles.value + tile;
    if (!shared_memory<Shared>().across_blocks(sums, summing(), split, group, part) || !exists) return;
    if (sizeof(T) == 2 && problem.y.type == types::f32) {
      finish<Sum>(index, alpha, sums, place.out, place.out_count);
    } else {
      finish<T>(index, alpha, sums, place.out, place.out_count);
    }
  }

  ROOK_DEVICE Sums walk(const T* a, const T* x, bool aligned, const GemvCursor& place) const {
    const StridedRange in = place.in, out = place.out;
    const int out_count = place.out_count;
    const Size x_gap = problem.x.step * (1 << in.gap_bits);
    const Size column_gap = problem.a.step << (Transposed ? out : in).gap_bits;
    a += offset(in.first, out.first);
    x += in.first * problem.x.step;
    Size left = x_length() - in.first;
    const auto next = [&] {
      left -= place.advance;
      a += offset(place.advance, 0);
      x += place.advance * problem.x.step;
    };

    Sums sums{};
    const auto add_patch = [&](const Vec<T, inputs>& xs, int column_count, CacheHint hint) {
      const auto patch =
          after_all_loads(gather_wide<columns>(a, static_cast<std::size_t>(column_gap) / rows, column_count, hint));
      repeat<inputs>(
          [&](int i) { add(sums, xs[i], [&](int o) { return patch[Transposed ? o * rows + i : i * rows + o]; }); });
    };
    if (branches_around_loads && aligned && out_count == outputs) {
      const auto add_whole_patches = [&](Size gap, CacheHint hint) {
        ROOK_NO_UNROLL
        for (; left > (inputs - 1) << in.gap_bits; next()) add_patch(gather<inputs>(x, gap, inputs), columns, hint);
      };
      CacheHint::with(outgrows_cache, [&](CacheHint hint) {
        x_gap == 1 ? add_whole_patches(1, hint) : add_whole_patches(x_gap, hint);
      });
    }
    const CacheHint hint(outgrows_cache && !branches_around_loads);
    ROOK_NO_UNROLL
    for (; aligned && (Transposed ? left >= rows : left > 0 && out_count == rows); next()) {
      const int in_count = Transposed ? rows : count_below(left, in.gap_bits, inputs);
      add_patch(load<inputs>(x, x_gap, in_count), Transposed ? out_count : in_count, hint);
    }

    // Narrow loads need a register and an address each, so fewer are in flight.
    constexpr int at_once = lesser<int>(inputs, 64 / (outputs * greater<int>(4, sizeof(T))));
    const Size in_gap = Transposed ? 1 << in.gap_bits : column_gap;
    const Size out_gap = Transposed ? column_gap : 1 << out.gap_bits;
    ROOK_NO_UNROLL
    for (; left > 0; next()) {
      const int in_count = count_below(left, in.gap_bits, inputs);
      ROOK_NO_UNROLL
      for (int first = 0; first < in_count; first += at_once) {
        const auto xs = gather<at_once>(x + first * x_gap, x_gap, in_count - first);
        Vec<T, outputs> lines[at_once];
        repeat<at_once>([&](int i) {
          lines[i] =
              gather<outputs>(a + (first + i) * in_gap, out_gap, first + i < in_count ? out_count : 0, ReadAround{});
        });
        repeat<at_once>([&](int i) { add(sums, xs[i], [&](int o) { return lines[i][o]; }); });
      }
    }
    return sums;
  }

  ROOK_DEVICE void add(Sums& sums, T x, auto element) const {
    // conj(a) x is conj(a conj(x)), which spares the matrix.
    const Sum factor = conjugate_if(problem.conjugate_x != problem.conjugate_a, convert<Sum>(x));
    repeat<outputs>([&](int o) { sums[o] = multiply_add(convert<Sum>(element(o)), factor, sums[o]); });
  }

  template <class Out>
  ROOK_DEVICE void finish(Size index, Sum alpha, const Sums& sums, StridedRange out, int count) const {
    const Sum beta = problem.beta.get<Sum>(index);
    const Operand &old_y = problem.old_y, &y = problem.y;
    if (alpha == Sum{} && beta == convert<Sum>(1.0F) && old_y.data == y.data && old_y.offset == y.offset) return;
    const auto first_of = [&](const Operand& vector) { return member<Out>(vector, index) + out.first * vector.step; };
    const int gap = 1 << out.gap_bits;
    Vec<Out, outputs> ys{};
    if (!(beta == Sum{})) ys = load<outputs>(first_of(old_y), old_y.step * gap, count);
    repeat<outputs>([&](int o) {
      const Sum kept = times(beta, convert<Sum>(ys[o]));
      ys[o] = convert<Out>(alpha == Sum{} ? kept : scaled_add(alpha, conjugate_if(problem.conjugate_a, sums[o]), kept));
    });
    store(first_of(y), y.step * gap, count, ys);
  }
};

struct GemvPlan {
  Tiling tiling;
  Size tiles;   // along y
  Size groups;  // of results, each of which one block could compute
  Size steps;   // tiles along x
};

// The thresholds come from timing every tiling of about 100 shapes on an H100.
class GemvPlanner {
 public:
  GemvPlanner(const Matvec& problem, Patch patch, const Chip& chip, Size resident)
      : problem_(problem),
        tuning_(chip.target->tuning),
        row_patches_(divide_up(problem.m, patch.rows)),
        column_patches_(divide_up(problem.n, patch.columns)),
        multiprocessors_(chip.multiprocessors),
        small_patches_(multiprocessors_ * tuning_.small_gemv_blocks << block_bits),
        resident_(resident) {}

  GemvPlan choose() const {
    GemvPlan plan = tiled(lesser(block_bits, Lanes::bits_for(row_patches_)));
    // With blocks to spare, shorter tiles waste fewer lanes, and shuffle less for each element.
    const bool shuffles_much = problem_.transposed && bytes_of(problem_.a.type) >= 8;
    while (plan.tiling.row_bits > 3 && (is_ragged(plan) || (shuffles_much && plan.steps < 3))) {
      const GemvPlan shorter = tiled(plan.tiling.row_bits - 1);
      if (shorter.groups < resident_) break;
      plan = shorter;
    }
    if (problem_.transposed) {
      // A short second round of long blocks leaves the chip idle. Fewer groups, split, make one even round.
      const bool uneven = plan.groups > resident_ && plan.groups < resident_ * 3 / 2 && plan.steps > 4;
      return uneven && plan.tiling.row_bits == block_bits ? tiled(5) : plan;
    }

    // Flatter tiles give more blocks without splitting the sums. A split adds about a microsecond, which only a small
    // matrix feels. A large one needs long runs of each column, and few enough rows in a tile for one block to add up.
    const bool small = row_patches_ * column_patches_ * problem_.batch_count <= small_patches_;
    const Size enough = small ? multiprocessors_ * 7 / 8 : resident_;
    const int flattest = small ? tuning_.least_gemv_row_bits : std::clamp(Lanes::bits_for(row_patches_) / 2 + 1, 3, 6);
    while (plan.groups < enough && plan.steps > tuning_.least_gemv_steps) {
      const bool full = plan.tiling.member_bits() == 0;
      if (full && plan.tiling.row_bits <= flattest) break;
      plan = tiled(plan.tiling.row_bits - (full ? 1 : 0), plan.tiling.column_bits + 1);
    }
    return plan;
  }

 private:
  bool is_ragged(const GemvPlan& plan) const {
    return 3 * round_up(row_patches_, 1 << plan.tiling.row_bits) > 4 * row_patches_;
  }

  // Further members of the batch fill a block at less cost than further columns.
  GemvPlan tiled(int row_bits) const {
    const int member_bits = Lanes::bits_for(problem_.batch_count / 8 + 1);
    return tiled(row_bits, std::clamp(block_bits - row_bits - member_bits, 0, Lanes::bits_for(column_patches_)));
  }

  GemvPlan tiled(int row_bits, int column_bits) const {
    const Tiling tiling{row_bits, column_bits};
    const auto tiles_for = [](Size count, int bits) { return ((count - 1) >> bits) + 1; };
    const Size down = tiles_for(row_patches_, row_bits), across = tiles_for(column_patches_, column_bits);
    const Size tiles = problem_.transposed ? across : down;
    return {tiling, tiles, tiles * tiles_for(problem_.batch_count, tiling.member_bits()),
            problem_.transposed ? down : across};
  }

  const Matvec& problem_;
  const Tuning& tuning_;
  Size row_patches_, column_patches_, multiprocessors_, small_patches_, resident_;
};

template <class T, bool Transposed> void launch_gemv(Queue& queue, const Matvec& problem) {
  using Kernel = Gemv<T, Transposed>;
  const Chip& chip = queue.chip;
  const Size resident = Size{Kernel::traits.occupancy} * chip.multiprocessors;
  const GemvPlan plan = GemvPlanner(problem, patch_of<T>, chip, resident).choose();
  const int summing_bits = Transposed ? plan.tiling.row_bits : plan.tiling.column_bits;
  const Size partial_bytes = sizeof(typename Kernel::Sums) << (block_bits - summing_bits);
  const Size most_parts = problem.alpha.is(0) ? 1 : plan.steps / chip.target->tuning.least_gemv_steps;
  const Size wanted = lesser(most_parts, Split::wanted(chip, plan.groups, plan.steps, resident));
  queue.plan = {Transposed ? "matvec_transposed" : "matvec"};
  const Split split = Split::into(queue, wanted, plan.groups, partial_bytes);

  const Size blocks = plan.groups * split.parts.value;
  const bool foreseeable = !problem.a.indirect && problem.alpha.is_nonzero();
  const EarlyPrefetch early =
      foreseeable ? EarlyPrefetch::of(chip, blocks, Kernel::columns * sizeof(Wide) << block_bits) : EarlyPrefetch{};
  const Size matrices = problem.a.indirect || problem.a.stride != 0 ? problem.batch_count : 1;
  const bool outgrows_cache = !chip.keeps_in_cache(problem.m * problem.n * matrices * Size{sizeof(T)});
  launch(queue, blocks, Kernel{problem, plan.tiling, Divisor(plan.tiles), split, early, outgrows_cache});
}

}  // namespace

void matvec(Queue& queue, const Matvec& problem) {
  if (queue.sizing() || problem.batch_count == 0 || (problem.transposed ? problem.n : problem.m) == 0) return;
  with_blas_type<Half, Bfloat16>(problem.a.type, [&]<class T>(T) {
    (problem.transposed ? launch_gemv<T, true> : launch_gemv<T, false>)(queue, problem);
  });
}

}  // namespace rook

#include "kernels/level2/matvec.hpp"

#include "kernels/access.hpp"
#include "kernels/combine.hpp"

namespace rook {
namespace {

constexpr int block_bits = 8;

// A thread holds a patch of the matrix at a time: one wide access of rows, in several columns.
struct Patch {
  int rows, columns;
};
template <class T> constexpr Patch patch_of{per_wide<T>, sizeof(T) == 2 || sizeof(T) == 16 ? 4 : 8};

// The patches of 2^row_bits by 2^column_bits threads make a tile. A block walks tiles along the dimension that is
// summed, and its other threads do the same for other members of the batch.
struct Tiling {
  int row_bits, column_bits;

  ROOK_ANYWHERE int member_bits() const { return block_bits - row_bits - column_bits; }
};

template <class T, bool Transposed> struct Multiply {
  using Sum = Arithmetic<T>;
  static constexpr int threads = 1 << block_bits, resident_blocks = sizeof(T) <= 4 ? 4 : 3;
  static constexpr int rows = patch_of<T>.rows, columns = patch_of<T>.columns;
  static constexpr int outputs = Transposed ? columns : rows, inputs = Transposed ? rows : columns;
  using Sums = Run<Sum, outputs>;
  using Shared = Combiner<Sums, threads>;

  Matvec problem;
  Tiling tiling;
  Divisor tiles;  // along y
  Split split;

  // A thread's rows or columns: `first`, and those at multiples of 2^gap_bits after it.
  struct Comb {
    Size first;
    int gap_bits;
  };

  ROOK_DEVICE void operator()(Size block) const {
    const auto [rest, tile] = tiles.divide(block);
    const auto [team, part] = split.parts.divide(rest);
    const Lanes row_lanes{0, tiling.row_bits}, column_lanes{tiling.row_bits, tiling.column_bits};
    const Size index = (team << tiling.member_bits()) + (thread_index() >> (tiling.row_bits + tiling.column_bits));
    const bool exists = index < problem.batch_count;
    const Sum alpha = exists ? problem.alpha.get<Sum>(index) : Sum{};
    const T* a = alpha == Sum{} ? nullptr : problem.a.member<T>(index);

    // Unless every column is aligned, neighbouring threads take neighbouring rows, which coalesces as well.
    const bool aligned = is_aligned(a, sizeof(Wide)) && problem.a.step % rows == 0;
    const Comb row{row_lanes.mine() * (aligned ? rows : 1), aligned ? 0 : row_lanes.bits};
    const Comb column{column_lanes.mine(), column_lanes.bits};
    const Lanes summing = Transposed ? row_lanes : column_lanes;
    Comb in = Transposed ? row : column, out = Transposed ? column : row;
    in.first += part * (inputs << summing.bits);
    out.first += tile * (outputs << (Transposed ? column_lanes : row_lanes).bits);
    const int out_count = count_below((Transposed ? problem.n : problem.m) - out.first, out.gap_bits, outputs);

    Sums sums{};
    if (a != nullptr && out_count > 0) {
      const Size advance = split.parts.value * (inputs << summing.bits);
      sums = walk(in_device_memory(a), member<T>(problem.x, index), aligned, in, advance, out, out_count);
    }
    const Size group = team * tiles.value + tile;
    if (!shared_memory<Shared>().across_blocks(sums, summing, split, group, part) || !exists) return;
    if (sizeof(T) == 2 && problem.y.type == types::f32) {
      finish<Sum>(index, alpha, sums, out, out_count);
    } else {
      finish<T>(index, alpha, sums, out, out_count);
    }
  }

  ROOK_DEVICE Sums walk(const T* a, const T* x, bool aligned, Comb in, Size advance, Comb out, int out_count) const {
    const Size lda = problem.a.step, x_gap = problem.x.step * (1 << in.gap_bits);
    const Size column_gap = lda << (Transposed ? out : in).gap_bits;
    a += Transposed ? in.first + out.first * lda : out.first + in.first * lda;
    x += in.first * problem.x.step;
    Size left = (Transposed ? problem.m : problem.n) - in.first;
    const auto next = [&] {
      left -= advance;
      a += Transposed ? advance : advance * lda;
      x += advance * problem.x.step;
    };

    Sums sums{};
    ROOK_NO_UNROLL
    for (; aligned && (Transposed ? left >= rows : left > 0 && out_count == rows); next()) {
      const int in_count = Transposed ? rows : count_below(left, in.gap_bits, inputs);
      const auto xs = load<inputs>(x, x_gap, in_count);
      const auto patch =
          gather_wide<columns>(a, static_cast<std::size_t>(column_gap) / rows, Transposed ? out_count : in_count);
      ROOK_UNROLL
      for (int i = 0; i < inputs; ++i) {
        add(sums, xs[i], [&](int o) { return patch[Transposed ? o * rows + i : i * rows + o]; });
      }
    }

    // Narrow loads need a register and an address each, so fewer are in flight.
    constexpr int at_once = lesser<int>(inputs, 64 / (outputs * greater<int>(4, sizeof(T))));
    const Size in_gap = Transposed ? 1 << in.gap_bits : column_gap,
               out_gap = Transposed ? column_gap : 1 << out.gap_bits;
    ROOK_NO_UNROLL
    for (; left > 0; next()) {
      const int in_count = count_below(left, in.gap_bits, inputs);
      ROOK_NO_UNROLL
      for (int first = 0; first < in_count; first += at_once) {
        const auto xs = gather<at_once>(x + first * x_gap, x_gap, in_count - first);
        Run<T, outputs> lines[at_once];
        ROOK_UNROLL
        for (int i = 0; i < at_once; ++i) {
          lines[i] = gather<outputs>(a + (first + i) * in_gap, out_gap, first + i < in_count ? out_count : 0);
        }
        ROOK_UNROLL
        for (int i = 0; i < at_once; ++i) add(sums, xs[i], [&](int o) { return lines[i][o]; });
      }
    }
    return sums;
  }

  ROOK_DEVICE void add(Sums& sums, T x, auto element) const {
    // conj(a) x is conj(a conj(x)), which spares the matrix.
    const Sum factor = conjugate_if(problem.conjugate_x != problem.conjugate_a, convert<Sum>(x));
    ROOK_UNROLL
    for (int o = 0; o < outputs; ++o) sums[o] = multiply_add(convert<Sum>(element(o)), factor, sums[o]);
  }

  template <class Out> ROOK_DEVICE void finish(Size index, Sum alpha, const Sums& sums, Comb out, int count) const {
    const Sum beta = problem.beta.get<Sum>(index);
    if (alpha == Sum{} && beta == convert<Sum>(1.0F)) return;
    Out* y = member<Out>(problem.y, index) + out.first * problem.y.step;
    const Size step = problem.y.step * (1 << out.gap_bits);
    Run<Out, outputs> ys{};
    if (!(beta == Sum{})) ys = load<outputs>(y, step, count);
    ROOK_UNROLL
    for (int o = 0; o < outputs; ++o) {
      // A complex 1 times Inf would give NaN.
      const Sum old = convert<Sum>(ys[o]), kept = beta == convert<Sum>(1.0F) ? old : beta * old;
      ys[o] = convert<Out>(multiply_add(alpha, conjugate_if(problem.conjugate_a, sums[o]), kept));
    }
    store(y, step, count, ys);
  }
};

struct Plan {
  Tiling tiling;
  Size tiles;   // along y
  Size groups;  // of results, each of which one block could compute
  Size steps;   // tiles along x
  Size parts = 1;
};

Plan tiled(const Matvec& problem, Patch patch, int row_bits) {
  const Size row_patches = divide_up(problem.m, patch.rows), column_patches = divide_up(problem.n, patch.columns);
  const Tiling tiling{row_bits, lesser(block_bits - row_bits, Lanes::bits_for(column_patches))};
  const Size down = divide_up(row_patches, 1 << row_bits), across = divide_up(column_patches, 1 << tiling.column_bits);
  const Size tiles = problem.transposed ? across : down;
  return {tiling, tiles, tiles * divide_up(problem.batch_count, 1 << tiling.member_bits()),
          problem.transposed ? down : across};
}

Plan choose(const Matvec& problem, Patch patch, Size resident) {
  Plan plan = tiled(problem, patch, lesser(block_bits, Lanes::bits_for(divide_up(problem.m, patch.rows))));
  // Shorter tiles give more blocks without splitting the sums.
  while (!problem.transposed && plan.groups < resident && plan.steps > 1 && plan.tiling.row_bits > 3) {
    plan = tiled(problem, patch, plan.tiling.row_bits - 1);
  }
  if (!problem.alpha.is(0)) plan.parts = Split::wanted(plan.groups, plan.steps, resident);
  return plan;
}

template <class T, bool Transposed> void multiply(Queue& queue, const Matvec& problem) {
  using Kernel = Multiply<T, Transposed>;
  const Plan plan = choose(problem, patch_of<T>, Size{Kernel::resident_blocks} * queue.chip.multiprocessors);
  const int summing_bits = Transposed ? plan.tiling.row_bits : plan.tiling.column_bits;
  const Size partial_bytes = sizeof(typename Kernel::Sums) << (block_bits - summing_bits);
  queue.plan = {Transposed ? "matvec_transposed" : "matvec"};
  const Split split = Split::into(queue, plan.parts, plan.groups, partial_bytes);
  launch(queue, plan.groups * split.parts.value, Kernel{problem, plan.tiling, Divisor(plan.tiles), split});
}

}  // namespace

void matvec(Queue& queue, const Matvec& problem) {
  with_blas_type<Half, Bfloat16>(problem.a.type, [&]<class T>(T) {
    (problem.transposed ? multiply<T, true> : multiply<T, false>)(queue, problem);
  });
}

}  // namespace rook

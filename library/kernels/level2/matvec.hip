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
  static constexpr int threads = 1 << block_bits, resident_blocks = 4;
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
    const Size lda = problem.a.step, incx = problem.x.step;
    const int row_gap = 1 << (Transposed ? in : out).gap_bits;
    const Size column_gap = lda << (Transposed ? out : in).gap_bits;
    // conj(a) x is conj(a conj(x)), which spares the matrix.
    const bool conjugate_x = problem.conjugate_x != problem.conjugate_a;
    a += Transposed ? in.first + out.first * lda : out.first + in.first * lda;
    x += in.first * incx;

    Sums sums{};
    ROOK_NO_UNROLL
    for (Size left = (Transposed ? problem.m : problem.n) - in.first; left > 0; left -= advance) {
      const int in_count = count_below(left, in.gap_bits, inputs);
      const int row_count = Transposed ? in_count : out_count, column_count = Transposed ? out_count : in_count;
      const auto xs = load<inputs>(x, incx * (1 << in.gap_bits), in_count);
      Run<Run<T, rows>, columns> patch;
      if (aligned && row_count == rows) {
        patch = bits_as<decltype(patch)>(
            gather_wide<columns>(a, static_cast<std::size_t>(column_gap) / rows, column_count));
      } else {
        const T* column = a;
        ROOK_UNROLL
        for (int j = 0; j < columns; ++j, column += column_gap) {
          patch[j] = gather<rows>(column, row_gap, j < column_count ? row_count : 0);
        }
      }
      ROOK_UNROLL
      for (int i = 0; i < inputs; ++i) {
        const Sum factor = conjugate_if(conjugate_x, convert<Sum>(xs[i]));
        ROOK_UNROLL
        for (int o = 0; o < outputs; ++o) {
          sums[o] = multiply_add(convert<Sum>(Transposed ? patch[o][i] : patch[i][o]), factor, sums[o]);
        }
      }
      a += Transposed ? advance : advance * lda;
      x += advance * incx;
    }
    return sums;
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

Plan choose(const Matvec& problem, Patch patch, const Chip& chip) {
  const Size resident = Size{4} * chip.multiprocessors;
  Plan plan = tiled(problem, patch, lesser(block_bits, Lanes::bits_for(divide_up(problem.m, patch.rows))));
  // Shorter tiles give more blocks without splitting the sums.
  while (!problem.transposed && plan.groups < resident && plan.steps > 1 && plan.tiling.row_bits > 3) {
    plan = tiled(problem, patch, plan.tiling.row_bits - 1);
  }
  if (plan.steps > 4 && !problem.alpha.is(0)) plan.parts = lesser(plan.steps, resident / plan.groups);
  return plan;
}

template <class T, bool Transposed> void multiply(Queue& queue, const Matvec& problem) {
  using Kernel = Multiply<T, Transposed>;
  const Plan plan = choose(problem, patch_of<T>, queue.chip);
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

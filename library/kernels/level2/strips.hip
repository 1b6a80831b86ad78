// Banded, symmetric and triangular products in which a block owns a strip of y.
#include "kernels/common/access.hpp"
#include "kernels/common/combine.hpp"
#include "kernels/level2/terms.hpp"

namespace rook {
namespace {

constexpr int block_bits = 8;

constexpr int loads_at_once(int element_bytes) { return element_bytes == 16 ? 4 : 8; }

template <class T, bool InTurns> struct Strips {
  static constexpr int threads = 1 << block_bits;

  struct Shared {
    Combiner<T, threads> rows, columns;
    T column_sums[threads];
  };
  static constexpr KernelTraits traits{.occupancy = is_complex<T> ? 3 : 4, .shared_bytes = sizeof(Shared)};

  Terms terms;
  StripPlan plan;
  Divisor strips;

  ROOK_DEVICE void operator()(Size block) const {
    const auto [batch_tile, strip] = strips.divide(block);
    if (!InTurns) return multiply_strip(batch_tile, strip);
    // The strips that others read must be the last to change.
    const bool reads_later_rows = terms.a.region.upper() == terms.plain;
    ROOK_NO_UNROLL
    for (Size turn = 0; turn < plan.turns; ++turn) {
      if (turn > 0) synchronize_block();
      multiply_strip(batch_tile, reads_later_rows ? turn : plan.turns - 1 - turn);
    }
  }

  ROOK_DEVICE void multiply_strip(Size batch_tile, Size strip) const {
    const int member_bit = plan.output_bits + plan.sum_bits;
    const Size number = (batch_tile << (block_bits - member_bit)) + (thread_index() >> member_bit);
    const Size index = terms.first_member + number, first = strip << plan.output_bits;
    const bool exists = number < terms.batch_count;
    const T alpha = exists ? terms.alpha.get<T>(index) : T{};

    // Neighbouring threads take neighbouring rows of A in both terms.
    const Lanes along_row{plan.output_bits, plan.sum_bits}, along_column{0, plan.sum_bits};
    const Size i = first + Lanes{0, plan.output_bits}.mine(), j = first + Lanes{plan.sum_bits, plan.output_bits}.mine();
    const bool finishes = exists && along_row.mine() == 0 && i < terms.outputs();
    T sum{}, row_sum{}, column_sum{};
    if (!(alpha == T{})) {
      const T *a = member<T>(terms.a.data, index), *x = member<T>(terms.x, index);
      const auto [m, n, below, above] = terms.a.region;
      if (terms.plain && i < m) {
        const Size start = greater<Size>(0, (i >> plan.step_bits << plan.step_bits) - below) + along_row.mine();
        row_sum = walk(a + i, terms.a.columns, x, false, start, i - below, lesser(n, i + above + 1));
      }
      if (terms.transposed && j < n) {
        const Size start = greater<Size>(0, j - above) + along_column.mine();
        column_sum = walk(a + terms.a.columns.at(j), {}, x, terms.conjugate, start, 0, lesser(m, j + below + 1));
      }
      if (terms.diagonal && finishes) sum = terms.diagonal_term(a, x, i);
    }

    auto& shared = shared_memory<Shared>();
    if (terms.plain) sum += shared.rows.across_lanes(row_sum, along_row);
    if (terms.transposed) column_sum = shared.columns.across_lanes(column_sum, along_column);
    if (along_column.mine() == 0) shared.column_sums[along_column.set()] = column_sum;
    synchronize_block();  // after which x may be overwritten
    if (finishes) terms.finish(index, i, terms.reach(i) ? alpha : T{}, sum + shared.column_sums[along_row.set()]);
  }

  // Sums a[axis.at(k)] x_k over this thread's k from `start`, leaving out those that are not in [begin, end).
  ROOK_DEVICE T walk(const T* a, Axis axis, const T* x, bool conjugate, Size start, Size begin, Size end) const {
    constexpr int at_once = loads_at_once(sizeof(T));
    const int stride = 1 << plan.sum_bits, gap_increment = axis.gap_increment * stride * stride;
    axis = axis.from(start);
    Size gap = axis.at(stride) - axis.first;
    a += axis.first;
    x += start * terms.x.step;
    int skipped = count_below(begin - start, plan.sum_bits, threads);
    T sum{};
    ROOK_NO_UNROLL
    for (Size left = end - start; left > 0; left -= at_once * stride) {
      const int count = count_below(left, plan.sum_bits, at_once);
      T elements[at_once] = {}, factors[at_once] = {};
      ROOK_UNROLL
      for (int k = 0; k < at_once; ++k, a += gap, gap += gap_increment, x += stride * terms.x.step) {
        if (k < skipped || k >= count) continue;
        elements[k] = *in_device_memory(a);
        factors[k] = *in_device_memory(x);
      }
      repeat<at_once>([&](int k) { sum = multiply_add(conjugate_if(conjugate, elements[k]), factors[k], sum); });
      skipped = greater(0, skipped - at_once);
    }
    return sum;
  }
};

Size blocks_of(const StripPlan& plan, Size batch_count) {
  return plan.strips * divide_up(batch_count, 1 << (block_bits - plan.output_bits - plan.sum_bits));
}

}  // namespace

StripPlan StripPlan::of(const Terms& terms, const Chip& chip) {
  const auto [m, n, below, above] = terms.a.region;
  const int bytes = bytes_of(terms.a.data.type);
  const Size length = lesser(terms.plain ? n : m, below + above + 1);  // of a sum
  const int wanted_bits = Lanes::bits_for(divide_up(length, loads_at_once(bytes)));
  const auto with = [&](int sum_bits) {
    const int output_bits = lesser(block_bits - sum_bits, Lanes::bits_for(terms.outputs()));
    // Rows in step idle where the band has not reached them all, which this keeps to a fraction.
    const int step_bits = lesser(lesser(output_bits, 5), Lanes::bits_for(length / 6));
    return StripPlan{output_bits, sum_bits, step_bits, divide_up(terms.outputs(), 1 << output_bits)};
  };
  // One block needs no launch that copies x, which is worth a few more rounds of loads.
  if (terms.in_place() && terms.batch_count <= chip.multiprocessors) {
    StripPlan alone = with(lesser(greater(0, block_bits - Lanes::bits_for(terms.outputs())), wanted_bits));
    std::swap(alone.strips, alone.turns);
    if (alone.turns <= chip.target->tuning.most_strip_turns >> (wanted_bits - alone.sum_bits)) return alone;
  }
  StripPlan plan = with(lesser(wanted_bits, terms.transposed ? 3 : 0));  // neighbours share a column's memory sectors
  // Thinner strips fill the chip, but must stay a memory sector high.
  while (plan.sum_bits < wanted_bits &&
         blocks_of(plan, terms.batch_count) < chip.target->tuning.strip_blocks * chip.multiprocessors &&
         lesser(bytes, 8) << (block_bits - plan.sum_bits) > 32) {
    plan = with(plan.sum_bits + 1);
  }
  return plan;
}

void multiply_in_strips(Queue& queue, const Terms& terms, const StripPlan& plan) {
  with_blas_type(terms.a.data.type, [&]<class T>(T) {
    const Size blocks = blocks_of(plan, terms.batch_count);
    if (plan.turns > 1) return launch(queue, blocks, Strips<T, true>{terms, plan, Divisor(plan.strips)});
    launch(queue, blocks, Strips<T, false>{terms, plan, Divisor(plan.strips)});
  });
}

}  // namespace rook

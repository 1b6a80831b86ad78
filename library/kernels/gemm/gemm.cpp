// Carries out a plan: workspace, panels and launches.
#include "kernels/gemm/gemm.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "kernels/gemm/plan/planner.hpp"
#include "kernels/level2/level2.hpp"

namespace rook {

struct Choice {
  Plan plan;
  StreamKSchedule schedule;
};

// Planning takes longer than a launch, and programs repeat a few problems many times.
struct RecentPlans {
  static constexpr int index_bits = 7;

  struct {
    Problem problem;
    Choice choice;
  } entries[1 << index_bits];
};

namespace {

Problem problem_of(const Queue& queue, const Product& product) {
  return Problem::of(queue.chip, queue.room(), queue.force_fma, product);
}

Choice choose(Queue& queue, const Problem& problem) {
  if (queue.recent_plans == nullptr) queue.recent_plans = std::make_shared<RecentPlans>();
  std::uint64_t hash =
      problem.input + (problem.a.k_major ? 256 : 0) + (problem.b.k_major ? 512 : 0) + (problem.is_fallback ? 1024 : 0);
  for (const Size part : {problem.m, problem.n, problem.k, problem.batch_count, problem.room}) {
    hash = (hash + part) * 0x9e3779b97f4a7c15;
  }
  auto& entry = queue.recent_plans->entries[hash >> (64 - RecentPlans::index_bits)];
  if (entry.problem != problem) {
    const Plan plan = best_plan(problem);
    entry = {problem, {plan, plan.schedule(queue.chip)}};
  }
  return entry.choice;
}

// `memory` holds the packed a and b, the kernel's own memory, and then the partial sums.
void launch(Queue& queue, const Product& product, const Choice& choice, std::byte* memory, bool is_fallback) {
  const Plan& plan = choice.plan;
  GemmParams params{product, choice.schedule, plan.cluster_size, plan.k_waves};
  const bool has_flag = is_fallback || plan.kernel->may_decline(plan);
  if (has_flag || plan.split.tiles > 0) {
    Counters counters(queue);
    if (has_flag) params.fallback = counters.take<Fallback>();
    params.schedule.counters = counters.take<Arrivals>(plan.counters());
    params.schedule.partials = memory + plan.input_bytes();
  }
  if (plan.own_bytes > 0) params.own_memory = memory + plan.a_bytes + plan.b_bytes;
  if (plan.packs_a || plan.packs_b) {
    std::byte* const b = plan.b_bytes > 0 ? memory + plan.a_bytes : nullptr;
    Fallback* const flag = plan.packing == Packing::bf16x3 || is_fallback ? params.fallback : nullptr;
    pack(queue, {product, plan.packing, plan.packs_a ? memory : nullptr, b, flag});
    const auto packed = [&](std::byte* data, Size rows) {
      const Size pitch = packed_pitch(product.a.matrix.type, product.k);
      return Factor{operand(data, plan.kernel->input, pitch, rows * pitch, false), true, false};
    };
    if (plan.packs_a) params.product.a = packed(memory, product.m);
    if (plan.packs_b) params.product.b = packed(b != nullptr ? b : memory, product.n);
  }
  plan.kernel->run(queue, params);
}

void run_panel(Queue& queue, const Product& product, Problem problem, const Choice& choice, std::byte* memory) {
  launch(queue, product, choice, memory, false);
  if (!choice.plan.kernel->may_decline(choice.plan)) return;
  problem.kernel = nullptr;
  problem.fma_only = problem.is_fallback = true;
  launch(queue, product, choose(queue, problem), memory, true);
}

void run(Queue& queue, const Product& product, Problem problem, const Choice& choice, std::byte* memory) {
  const Plan& plan = choice.plan;
  const Extents size = plan.panel;
  problem.solution = 0;
  problem.room = std::max(plan.bytes(), Scratch::partial_bytes);
  if (size == product) return run_panel(queue, product, problem, choice, memory);
  for (Size member = 0; member < product.batch_count; member += size.batch_count) {
    for (Size column = 0; column < product.n; column += size.n) {
      for (Size row = 0; row < product.m; row += size.m) {
        if (!product.written.is_full() && product.written.depth_of(row, column) < 0) continue;
        for (Size k = 0; k < product.k; k += size.k) {
          const Product panel = product.part({row, column, k, member}, size);
          Problem part = problem_of(queue, panel);
          part.room = problem.room;
          part.kernel = plan.kernel->accepts(part) ? plan.kernel : nullptr;
          run_panel(queue, panel, part, choose(queue, part), memory);
        }
      }
    }
  }
}

bool is_matvec(const Product& p, const Problem& problem) {
  const bool is_plain =
      problem.stored == problem.input && !problem.a.structured && !problem.b.structured && p.written.is_full();
  return (p.m == 1 || p.n == 1) && p.k > 0 && is_plain && problem.stored != types::i8;
}

Matvec as_matvec(const Product& p) {
  const bool is_column = p.n == 1;
  const Factor &matrix = is_column ? p.a : p.b, &vector = is_column ? p.b : p.a;
  const Size length = is_column ? p.m : p.n;
  Operand x = vector.matrix, old_y = p.c, y = p.d;
  x.step = vector.k_step();
  if (is_column) old_y.step = y.step = 1;
  const Size m = matrix.k_major ? p.k : length, n = matrix.k_major ? length : p.k;
  const bool conjugate_a = matrix.conjugate, conjugate_x = vector.conjugate;
  return {matrix.k_major, conjugate_a, conjugate_x, m, n, p.alpha, matrix.matrix, x, p.beta, old_y, y, p.batch_count};
}

}  // namespace

Product Product::part(const Extents& first, const Extents& size) const {
  const auto factor = [&](Factor f, Size row) {
    f.matrix = f.matrix.skipping(first.batch_count).shifted(row * f.row_step() + first.k * f.k_step());
    f.stored = f.stored.from(row, first.k);
    return f;
  };
  const auto result = [&](const Operand& x) {
    return x.skipping(first.batch_count).shifted(first.m + first.n * x.step);
  };
  const bool is_on_diagonal = first.m == first.n;
  return {{std::min(size.m, m - first.m), std::min(size.n, n - first.n), std::min(size.k, k - first.k),
           std::min(size.batch_count, batch_count - first.batch_count)},
          alpha,
          factor(a, first.m),
          factor(b, first.n),
          first.k == 0 ? beta : Scalar::of(1),
          result(first.k == 0 ? c : d),
          result(d),
          is_on_diagonal ? written : Triangle{},
          is_on_diagonal && real_diagonal};
}

void gemm(Queue& queue, const Product& given, int solution) {
  Product product = given;
  Problem problem = problem_of(queue, product);
  if (solution <= 0 && is_matvec(product, problem)) return matvec(queue, as_matvec(product));
  if (product.alpha.is(0)) {  // the factors may be null, which not every plan can take
    require_solution(queue, product, std::exchange(solution, 0));
    problem.k = product.k = 0;
  }
  problem.solution = std::max(solution, 0);

  Choice choice = choose(queue, problem);
  const Queue::Lease workspace(queue, choice.plan.bytes() > Scratch::partial_bytes ? choice.plan.bytes() : 0);
  if (queue.sizing()) return;
  if (workspace.data == nullptr) {  // the device is out of memory
    problem.room = Scratch::partial_bytes;
    problem.solution = 0;
    choice = choose(queue, problem);
  }
  const Plan& plan = choice.plan;
  queue.plan = {plan.kernel->name.c_str(), plan.split.most_splits, plan.split.is_stream_k};
  const bool fits_scratch = plan.bytes() > 0 && plan.bytes() <= Scratch::partial_bytes;
  run(queue, product, problem, choice, fits_scratch ? queue.scratch()->partials : workspace.data);
  if (problem.has_zeros() && plan.kernel->multiplies_zeros) repair_nans(queue, product);
}

std::vector<int> solutions(const Queue& queue, const Product& product) {
  std::vector<int> list;
  for (const Plan& plan : plans(problem_of(queue, product))) list.push_back(plan.solution);
  return list;
}

void require_solution(const Queue& queue, const Product& product, int solution) {
  Problem problem = problem_of(queue, product);
  problem.solution = solution;
  if (solution > 0) best_plan(problem);
}

std::vector<int> solutions(const Queue& queue, Type input) { return all_solutions(queue.chip, input, queue.force_fma); }

double estimated_clocks(const Queue& queue, const Product& product) {
  return best_plan(problem_of(queue, product)).clocks;
}

}  // namespace rook

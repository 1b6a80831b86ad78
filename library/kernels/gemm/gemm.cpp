// Carries out a plan: workspace, panels and launches.
#include "kernels/gemm/gemm.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "kernels/gemm/plan.hpp"
#include "kernels/level2/matvec.hpp"

namespace rook {
namespace {

struct Choice {
  Plan plan;
  Schedule schedule;
};

// Planning takes several times as long as a launch, and programs repeat a few problems many times.
Choice best_choice(const Problem& problem) {
  struct Entry {
    Problem problem;
    Choice choice;
  };
  constexpr int index_bits = 7;
  static thread_local const auto cache = std::make_unique<std::array<Entry, 1 << index_bits>>();
  std::uint64_t hash = problem.input + problem.a_k_major * 256 + problem.b_k_major * 512 + problem.is_fallback * 1024;
  for (const Size part : {problem.m, problem.n, problem.k, problem.batch_count, problem.room}) {
    hash = (hash + part) * 0x9e3779b97f4a7c15;
  }
  Entry& entry = (*cache)[hash >> (64 - index_bits)];
  if (entry.problem != problem) {
    const Plan plan = plans(problem).front();
    entry = {problem, {plan, plan.schedule()}};
  }
  return entry.choice;
}

Choice named_choice(const Problem& problem, int solution) {
  const std::vector<Plan> list = plans(problem);
  const auto plan = std::ranges::find(list, solution, &Plan::solution);
  if (plan == list.end()) throw Error{rocblas_status_invalid_value};
  return {*plan, plan->schedule()};
}

// The part of a product that starts at `first`. Later panels of k add to what the first left in d.
Product panel_of(const Product& whole, const Extents& first, const Extents& size) {
  const auto factor = [&](Factor f, Size row) {
    f.matrix = f.matrix.skipping(first.batch_count).shifted(row * f.row_step() + first.k * f.k_step());
    return f;
  };
  const auto result = [&](const Operand& x) {
    return x.skipping(first.batch_count).shifted(first.m + first.n * x.step);
  };
  return {{std::min(size.m, whole.m - first.m), std::min(size.n, whole.n - first.n),
           std::min(size.k, whole.k - first.k), std::min(size.batch_count, whole.batch_count - first.batch_count)},
          whole.alpha,
          factor(whole.a, first.m),
          factor(whole.b, first.n),
          first.k == 0 ? whole.beta : Scalar::of(1),
          result(first.k == 0 ? whole.c : whole.d),
          result(whole.d)};
}

// `workspace` holds the copy of a, that of b, and then the partial sums unless the scratch has room for them.
void launch(Queue& queue, const Product& product, const Choice& choice, std::byte* workspace, bool with_fallback) {
  const Plan& plan = choice.plan;
  Job job{product, choice.schedule, plan.team};
  if (with_fallback) job.fallback = reinterpret_cast<Fallback*>(queue.scratch()->counters);
  if (plan.parts > 1) {
    Scratch* scratch = queue.scratch();
    job.schedule.counters = scratch->counters + sizeof(Fallback) / sizeof(unsigned);
    job.schedule.partials =
        plan.partial_bytes > Scratch::partial_bytes ? workspace + plan.a_bytes + plan.b_bytes : scratch->partials;
  }
  plan.method->run(queue, job,
                   {plan.a_bytes > 0 ? workspace : nullptr, plan.b_bytes > 0 ? workspace + plan.a_bytes : nullptr});
}

void run_panel(Queue& queue, const Product& product, Problem problem, const Choice& choice, std::byte* workspace) {
  const bool splits = choice.plan.method->splits;
  launch(queue, product, choice, workspace, splits);
  if (!splits) return;
  problem.method = nullptr;
  problem.fma_only = problem.is_fallback = true;
  problem.room = choice.plan.workspace_bytes();
  launch(queue, product, best_choice(problem), workspace, true);
}

void run(Queue& queue, const Product& product, Problem problem, const Choice& choice, std::byte* workspace) {
  const Extents size = choice.plan.panel;
  if (size == product) return run_panel(queue, product, problem, choice, workspace);
  problem.method = choice.plan.method;
  problem.room = choice.plan.workspace_bytes();
  for (Size member = 0; member < product.batch_count; member += size.batch_count) {
    for (Size column = 0; column < product.n; column += size.n) {
      for (Size row = 0; row < product.m; row += size.m) {
        for (Size k = 0; k < product.k; k += size.k) {
          const Product panel = panel_of(product, {row, column, k, member}, size);
          static_cast<Extents&>(problem) = panel;
          run_panel(queue, panel, problem, best_choice(problem), workspace);
        }
      }
    }
  }
}

bool is_matvec(const Product& p) {
  const bool in_place = p.beta.is(0) || (p.c.data == p.d.data && p.c.offset == p.d.offset);
  return (p.m == 1 || p.n == 1) && p.k > 0 && in_place && p.a.matrix.type != types::i8;
}

Matvec as_matvec(const Product& p) {
  const bool is_column = p.n == 1;
  const Factor &matrix = is_column ? p.a : p.b, &vector = is_column ? p.b : p.a;
  const Size length = is_column ? p.m : p.n;
  Operand x = vector.matrix, y = p.d;
  x.step = vector.k_step();
  if (is_column) y.step = 1;
  return {matrix.k_major,
          matrix.conjugate,
          vector.conjugate,
          matrix.k_major ? p.k : length,
          matrix.k_major ? length : p.k,
          p.alpha,
          matrix.matrix,
          x,
          p.beta,
          y,
          p.batch_count};
}

// A product that alpha removes plans like one of no depth.
Product without_dead_factors(Product product) {
  if (product.alpha.is(0)) product.k = 0;
  return product;
}

}  // namespace

void multiply(Queue& queue, const Product& given, int solution) {
  const Product product = solution > 0 ? given : without_dead_factors(given);
  if (solution <= 0 && is_matvec(product)) return matvec(queue, as_matvec(product));
  Problem problem = Problem::of(queue, product);
  const Choice choice = solution > 0 ? named_choice(problem, solution) : best_choice(problem);
  queue.plan = {choice.plan.method->name.c_str(), choice.plan.parts};
  const Queue::Lease workspace(queue, choice.plan.workspace_bytes());
  if (workspace.data != nullptr) return run(queue, product, problem, choice, workspace.data);
  problem.room = 0;  // the device is out of memory
  run(queue, product, problem, best_choice(problem), nullptr);
}

std::vector<int> solutions(const Queue& queue, const Product& product) {
  std::vector<int> list;
  for (const Plan& plan : plans(Problem::of(queue, product))) list.push_back(plan.solution);
  return list;
}

std::vector<int> solutions(const Queue& queue, Type input) {
  std::vector<int> list;
  for (const Candidate candidate : candidates(queue.chip, input, queue.force_fma)) {
    for (int i = 0; i < solutions_of_method; ++i) list.push_back(candidate.first_solution + i);
  }
  return list;
}

double estimated_clocks(const Queue& queue, const Product& product) {
  return plans(Problem::of(queue, product)).front().clocks;
}

}  // namespace rook

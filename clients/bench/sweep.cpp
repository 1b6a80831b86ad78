// Draws speed cases at random. docs/bench.md gives the distribution.
#include <algorithm>

#include "bench/cases.hpp"
#include "common/device.hpp"
#include "common/random.hpp"
#include "common/routine.hpp"
#include "common/text.hpp"

namespace rook::client {
namespace {

int64_t log_uniform(Random& random, double least, double most) {
  return std::llround(least * std::pow(most / least, random.uniform()));
}

// Single calls are the most common, and all that a peer has of most routines.
Problem draw_variant(std::string_view family, Random& random) {
  const std::vector<Problem> all = variants(family);
  while (true) {
    const Problem& variant = random.pick(all);
    if (variant.function->form == Form::plain || random.one_in(family.starts_with("gemm") ? 2 : 6)) return variant;
  }
}

void draw_arguments(Problem& p, Random& random) {
  const int level = p.routine().level;
  const bool is_round = p.types[0]->integer() || random.one_in(2);  // cuBLAS refuses most other int8 sizes
  for (const Parameter& parameter : p.function->parameters) {
    const std::string_view name = parameter.name;
    if (parameter.is_enum()) draw_letter(p, parameter, random);
    if (parameter.kind == Kind::batch) p.batch_count = log_uniform(random, 2, 1e5);
    if (parameter.kind != Kind::size) continue;
    const int64_t size = level == 1 ? log_uniform(random, 100, 1e8) : log_uniform(random, 4, level == 2 ? 32768 : 8192);
    p.set(name, level == 2 && name.starts_with('k') ? log_uniform(random, 1, 256)
                : is_round                          ? (size + 15) / 16 * 16
                                                    : size);
  }
  if (p.function->has("alpha")) p.alpha = -1;
  if (p.function->has("beta")) p.beta = p.types[0]->integer() ? random.pick({0.0, 1.0}) : random.pick({0.0, 1.0, 0.5});
  p.device_mode = random.one_in(3);
  p.out_of_place = p.is("trmm");  // as cuBLAS has them
  if (random.one_in(5)) p.step.x = p.step.y = random.pick({2, 3, p.function->has("y") ? -1 : 2});
  p.fit();
  const int64_t padding = random.one_in(4) ? (is_round ? 16 : random.between(1, 9)) : 0;
  for (const Slot slot : {Slot::a, Slot::b, Slot::c, Slot::d}) p.step[slot] += padding;
  p.fit();
}

bool is_reasonable(const Problem& p) {
  const Routine& routine = p.routine();
  const double scale = on_gpu() ? 1 : 1e-4;
  double bytes = 0;
  for (const Layout& operand : layouts(p)) bytes += operand.bytes();
  const bool fits_band = routine.level != 2 || (std::max(p.k, p.ku) < p.n && (p.kl == 0 || p.kl < p.m));
  return fits_band && bytes <= scale * 1e9 && routine.work(p).flops * as_double(p.batch_count) <= scale * 2e11 &&
         (routine.accepts == nullptr || routine.accepts(p));
}

std::string label_of(const Problem& p) {
  std::string label = without(p.function->name, "rocblas_");
  if (!p.routine().combinations.empty())
    label += concat(' ', p.types[0]->letter, p.types[2]->letter, p.types[4]->letter);
  for (const Parameter& parameter : p.function->parameters) {
    if (parameter.is_enum()) label += concat(' ', p.text(parameter.name));
    if (parameter.kind == Kind::size || parameter.kind == Kind::batch)
      label += concat(' ', parameter.name[0] == 'b' ? "batch" : parameter.name, '=', p.get(parameter.name));
  }
  return label + (p.step.x != 1 && p.function->has("incx") ? concat(" inc=", p.step.x) : "") +
         (p.device_mode ? " device" : "");
}

}  // namespace

std::vector<Case> draw_cases(int64_t count, uint64_t seed) {
  std::vector<std::string_view> families = described_families();
  std::erase_if(families, [](std::string_view family) { return family == "rotg" || family.starts_with("rotm"); });
  families.insert(families.end(), 5, "gemm");  // what most programs spend their time in
  families.insert(families.end(), 5, "gemm_ex");
  Random random(seed);
  std::vector<Case> cases;
  while (std::ssize(cases) < count) {
    const Problem variant = draw_variant(random.pick(families), random);
    Problem p;
    do {
      draw_arguments(p = variant, random);
    } while (!is_reasonable(p));
    cases.push_back({"sweep", label_of(p), p});
  }
  return cases;
}

}  // namespace rook::client

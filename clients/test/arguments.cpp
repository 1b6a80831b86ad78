// The statuses that rocBLAS gives for bad arguments, made bad in turn. The rules that hold for a whole level are here,
// and a routine's own rules are with its other tests.
#include <algorithm>

#include "common/text.hpp"
#include "test/support.hpp"

namespace rook::client {
namespace {

using Changes = std::vector<std::pair<std::string_view, int64_t>>;

class ArgumentChecks {
 public:
  ArgumentChecks(const Handle& handle, const Problem& problem)
      : handle_(handle), trial_(problem), level_(problem.routine().level) {
    for (const Layout& operand : layouts(problem)) {
      if (!operand.parameter->is_result()) null_pointers_.emplace_back(operand.parameter->name, 0);
    }
  }

  void run() {
    if (trial_.call()(nullptr) != rocblas_status_invalid_handle)
      report(trial_.problem, "A null handle is not invalid_handle");
    const std::vector<Layout> operands = layouts(trial_.problem);
    auto operand = operands.begin();
    for (const Parameter& parameter : trial_.problem.function->parameters) {
      if (parameter.is_enum()) enumerator(parameter);
      if (parameter.kind == Kind::size || parameter.kind == Kind::batch) size(parameter.name);
      if (parameter.kind == Kind::type)
        expect({{parameter.name, rocblas_datatype_u32_c}}, rocblas_status_not_implemented);
      if (parameter.is_operand()) pointer(*operand++);
      if (parameter.kind == Kind::step) step(parameter.name, operand[-1]);
      if (parameter.kind == Kind::step || parameter.kind == Kind::stride) span(parameter, operand[-1]);
    }
  }

 private:
  void expect(const Changes& changes, rocblas_status status) { expect_status(handle_, trial_, changes, status); }

  // Pointers are checked last, so they must make no difference.
  void expect_whatever_the_pointers(Changes changes, rocblas_status status) {
    expect(changes, status);
    changes.insert(changes.end(), null_pointers_.begin(), null_pointers_.end());
    expect(changes, status);
  }

  void enumerator(const Parameter& parameter) {
    const std::string_view name = parameter.name;
    expect_whatever_the_pointers({{name, 0}}, rocblas_status_invalid_value);
    expect({{name, 0}, {"n", -1}}, rocblas_status_invalid_value);
    expect({{name, 0}, {"n", 0}}, trial_.problem.is("herk_ex") ? rocblas_status_success : rocblas_status_invalid_value);
    if (parameter.kind == Kind::fill) expect({{name, rocblas_fill_full}}, rocblas_status_invalid_value);
    if (parameter.kind == Kind::side) expect({{name, rocblas_side_both}}, rocblas_status_invalid_value);
  }

  void size(std::string_view name) {
    expect_whatever_the_pointers({{name, -1}}, level_ == 1 ? rocblas_status_success : rocblas_status_invalid_size);
    if (name != "m" && name != "n" && name != "batch_count") return;
    if (trial_.problem.function->wide) expect({{name, INT64_MAX}}, rocblas_status_invalid_size);
    expect_whatever_the_pointers({{name, 0}}, rocblas_status_success);
  }

  void step(std::string_view name, const Layout& operand) {
    if (operand.parameter->kind == Kind::matrix) {
      expect_whatever_the_pointers({{name, operand.shape.least_leading_dimension() - 1}}, rocblas_status_invalid_size);
    } else if (level_ == 2) {
      expect_whatever_the_pointers({{name, 0}}, rocblas_status_invalid_size);
    }
  }

  // No memory can hold an operand whose span overflows 64 bits.
  void span(const Parameter& distance, const Layout& operand) {
    if (is_optional(operand) || (distance.kind == Kind::step && !trial_.problem.function->wide)) return;
    expect({{distance.name, INT64_MAX}}, rocblas_status_invalid_size);
    if (distance.kind == Kind::stride || level_ > 1) expect({{distance.name, INT64_MIN}}, rocblas_status_invalid_size);
  }

  void pointer(const Layout& operand) {
    if (!is_optional(operand)) expect({{operand.parameter->name, 0}}, rocblas_status_invalid_pointer);
  }

  static bool is_optional(const Layout& operand) { return operand.parameter->kind == Kind::blocks; }

  const Handle& handle_;
  Trial trial_;
  int level_;
  Changes null_pointers_;
};

}  // namespace

void test_argument_checks(std::string_view family) {
  const Handle handle;
  const Function* last = nullptr;
  for (const Problem& variant : variants(family)) {
    if (too_many_failures()) return;
    if (std::exchange(last, variant.function) == variant.function) continue;  // one combination of types will do
    Problem problem = typical_problem(variant);
    problem.device_mode = problem.device_mode || variant.function->wide;  // both modes, at half the cost
    ArgumentChecks(handle, problem).run();
  }
}

// A size query needs no memory, so any sizes can reach the planners. It must return at once, with a need within the
// limit.
void test_size_queries(std::string_view family) {
  const Handle handle;
  const std::vector<Problem> all = variants(family);
  Random random = seeded(concat(family, " in a size query"));
  for (int64_t done = 0; done < 200 * effort() && !too_many_failures(); ++done) {
    Problem p = random_problem(random.pick(all), random, 8, false);
    const int64_t most_bits = p.function->wide ? random.pick({24, 32, 61}) : 29;
    for (int64_t* size : {&p.m, &p.n, &p.k, &p.kl, &p.ku, &p.batch_count})
      *size = random.between(1, int64_t{1} << random.between(0, most_bits));
    p.fit();
    size_t bytes = 0;
    check(rocblas_start_device_memory_size_query(handle));
    const rocblas_status status = bind(p, {})(handle);
    check(rocblas_stop_device_memory_size_query(handle, &bytes));
    const bool is_answer = status == (bytes > 0 ? rocblas_status_size_increased : rocblas_status_size_unchanged);
    if ((!is_answer && status != rocblas_status_invalid_size) || bytes > size_t{512} << 20)
      report(p, concat("A size query gave ", rocblas_status_to_string(status), " and ", bytes, " bytes"));
  }
}

}  // namespace rook::client

#include <chrono>
#include <iostream>

#include "bench/modes.hpp"
#include "common/text.hpp"
#include "common/trial.hpp"

namespace rook::client {
namespace {

// A header line and a value line.
class Csv {
 public:
  void argument(std::string_view name, std::string_view value) { add(name, ",", value); }
  void measure(std::string_view name, auto value) { add(name, ", ", concat(value)); }
  [[nodiscard]] std::string text() const { return concat(header_, '\n', values_); }

 private:
  void add(std::string_view name, std::string_view separator, std::string_view value) {
    values_ += concat(header_.empty() ? "" : separator, value);
    header_ += concat(header_.empty() ? "" : ",", name);
  }

  std::string header_, values_;
};

Csv arguments(const Problem& problem, const Settings& settings) {
  Csv csv;
  const Form form = problem.function->form;
  if (settings.log_function_name) csv.argument("function", bench_name(*problem.function));
  for (size_t flag = 0; settings.log_datatype && flag < type_flags.size(); ++flag) {
    csv.argument(type_flags[flag], problem.types[flag]->name);
  }
  for (const std::string_view column : split(problem.routine().columns)) {
    if (column.starts_with("stride_") && form != Form::strided_batched) continue;
    if (column == "batch_count" && form == Form::plain) continue;
    const std::string name = without(column, "+");
    csv.argument(name, problem.text(lower_case(name)));
  }
  csv.measure("cold_iters", settings.cold_iterations);
  csv.measure("hot_iters", settings.iterations);
  return csv;
}

int64_t copies_wanted(const Problem& problem, const Settings& settings) {
  double bytes = 1;
  for (const Layout& operand : layouts(problem)) bytes += operand.bytes();
  const int64_t by_size = static_cast<int64_t>(std::ceil(as_double(settings.flush_memory_size) / bytes));
  const int64_t calls = std::max({settings.iterations, settings.cold_iterations, int64_t{1}});
  return std::min(calls, std::max(settings.flush_batch_count, by_size));
}

double microseconds_for(int64_t count, const std::vector<Call>& calls, const Handle& handle) {
  check(hipStreamSynchronize(handle.stream()), "The device");
  const auto start = std::chrono::steady_clock::now();
  for (int64_t done = 0; done < count; ++done) {
    const Call& call = calls[done % calls.size()];
    check(call(handle), call.function->name);
  }
  check(hipStreamSynchronize(handle.stream()), "The device");
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

void require_defined_outputs(const Problem& problem) {
  for (const Layout& operand : layouts(problem)) {
    if (operand.parameter->out && operand.parameter->kind == Kind::vector && operand.step == 0)
      fail("With inc", letter_of(operand.slot), " = 0, the output has no defined value to check");
  }
}

}  // namespace

Timing time_problem(const Problem& problem, const Settings& settings) {
  const bool checked = settings.verify != 0 || settings.test != 0;
  if (checked) require_defined_outputs(problem);
  const int64_t copies = copies_wanted(problem, settings);
  Trial::require_room(problem, checked, as_double(copies));
  const Handle handle(settings.workspace);
  handle.set_device_mode(problem.device_mode);
  set_scalar_strides(handle, problem);
  if (settings.atomics)
    check(rocblas_set_atomics_mode(handle, *settings.atomics ? rocblas_atomics_allowed : rocblas_atomics_not_allowed));
  if (settings.math_mode != 0) check(rocblas_set_math_mode(handle, rocblas_xf32_xdl_math_op));

  std::vector<Trial> trials;
  std::vector<Call> calls(copies);
  for (Call& call : calls) call = trials.emplace_back(problem).call();
  Verdict verdict;
  if (checked) {
    check(calls[0](handle), problem.function->name);
    verdict = trials[0].verify();
  }
  microseconds_for(settings.cold_iterations, calls, handle);
  double us = 0;
  if (settings.iterations > 0) {
    us = microseconds_for(settings.iterations, calls, handle) / as_double(settings.iterations);
    const Work work = problem.routine().work(problem);
    const double billions = product(problem.batch_count, 1e-3);
    const auto operands = layouts(problem);
    const Layout& data =
        *std::ranges::find_if(operands, [](const Layout& operand) { return operand.slot < Slot::alpha; });
    Csv csv = arguments(problem, settings);
    if (work.flops > 0) csv.measure("rocblas-Gflops", work.flops * billions / us);
    if (work.elements > 0) csv.measure("rocblas-GB/s", product(work.elements, data.type->size) * billions / us);
    csv.measure("us", us);
    if (checked && work.flops > 0) csv.measure("CPU-Gflops", work.flops * billions / verdict.reference_us);
    if (checked) csv.measure("CPU-us", verdict.reference_us);
    for (size_t output = 0; settings.verify != 0 && output < verdict.norm_errors.size(); ++output) {
      csv.measure(concat("norm_error_", output + 1), verdict.norm_errors[output]);
    }
    print(csv.text());
  }
  if (!verdict.fault.empty()) std::cerr << concat("Wrong result: ", verdict.fault, '\n');
  return {verdict.fault.empty(), us};
}

}  // namespace rook::client

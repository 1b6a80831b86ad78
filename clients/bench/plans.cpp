// Prints plans without running them: each call goes into a graph that is never launched.
#include <sys/mman.h>

#include <array>
#include <fstream>

#include "bench/modes.hpp"
#include "common/device.hpp"
#include "common/routine.hpp"
#include "common/text.hpp"

namespace rook::client {
namespace {

// The internal log of the handles that are made after it.
class InternalLog {
 public:
  InternalLog() : path_(concat("/proc/self/fd/", memfd_create("plans", 0))), lines_(path_) {
    setenv("ROCBLAS_LAYER", "8", 1);
    setenv("ROCBLAS_LOG_TRACE_PATH", path_.c_str(), 1);
    unsetenv("ROCBLAS_CHECK_NUMERICS");
  }

  std::string next_plan() {
    std::string line;
    lines_.clear();
    return std::getline(lines_, line) ? std::string(split(line, ",").at(1)) : "nothing";
  }

 private:
  std::string path_;
  std::ifstream lines_;
};

// A call whose operands in device memory have addresses, far apart, but do not exist.
class ImaginaryCall {
 public:
  explicit ImaginaryCall(Problem problem) {
    const auto is_result = [](const Layout& operand) { return operand.parameter->is_result(); };
    problem.device_mode |= std::ranges::any_of(layouts(problem), is_result);  // a graph takes none on the host
    PerSlot<void*> pointers;
    for (const Layout& operand : layouts(problem)) {
      const auto place = static_cast<uintptr_t>(operand.shape.overwrites.value_or(operand.slot)) + 1;
      const uintptr_t address = (place << 42) + (problem.misaligned ? operand.type->size : 0);
      pointers[operand.slot] = operand.on_host ? on_host_[operand.slot].data() : std::bit_cast<void*>(address);
      if (operand.on_host && operand.parameter->kind == Kind::scalar)
        operand.type->store(on_host_[operand.slot].data(), operand.slot == Slot::alpha ? problem.alpha : problem.beta);
    }
    if (pointers.d == nullptr) pointers.d = pointers.c;
    device_mode = problem.device_mode;
    call = bind(problem, pointers);
  }

  void capture(const Handle& handle) const {
    handle.set_device_mode(device_mode);
    check(hipStreamBeginCapture(handle.stream(), hipStreamCaptureModeGlobal));
    const rocblas_status status = call(handle);
    hipGraph_t graph = nullptr;
    check(hipStreamEndCapture(handle.stream(), &graph));
    check(hipGraphDestroy(graph));
    check(status, call.function->name);
  }

  Call call;
  bool device_mode = false;

 private:
  PerSlot<std::array<std::byte, 8 * sizeof(Value)>> on_host_{};
};

}  // namespace

bool print_plans(const std::vector<Case>& cases, const Settings& settings) {
  InternalLog log;
  const Handle handle(settings.workspace);
  for (const Case& each : cases) {
    ImaginaryCall(each.problem).capture(handle);
    print(concat(each.label, ": ", log.next_plan()));
    if (!settings.all_solutions || !(each.problem.is("gemm") || each.problem.is("gemm_ex"))) continue;
    Problem problem = with_solution_index(each.problem);
    for (const rocblas_int index : solutions(handle, ImaginaryCall(problem).call)) {
      problem.solution_index = index;
      ImaginaryCall(problem).capture(handle);
      print(concat("  ", index, ' ', log.next_plan()));
    }
  }
  return true;
}

}  // namespace rook::client

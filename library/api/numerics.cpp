#include <fmt/format.h>

#include <algorithm>

#include "api/checks.hpp"
#include "kernels/common/scan.hpp"
#include "runtime/output.hpp"

namespace rook {
namespace {

void report(unsigned mode, const char* function, Moment moment, unsigned found) {
  const bool ignores_subnormals = (mode & rocblas_check_numerics_mode_only_nan_inf) != 0;
  const bool abnormal = (found & (found_nan | found_infinity | (ignores_subnormals ? 0 : found_subnormal))) != 0;
  if ((mode & rocblas_check_numerics_mode_info) != 0 || (abnormal && (mode & rocblas_check_numerics_mode_warn) != 0)) {
    const auto has = [&](unsigned kind) { return (found & kind) != 0 ? 1 : 0; };
    const std::string line = fmt::format("Function name:\t{} :- {} :\t has_NaN {} has_zero {} has_Inf {} has_denorm {}",
                                         function, moment == Moment::before ? "Input" : "Output", has(found_nan),
                                         has(found_zero), has(found_infinity), has(found_subnormal));
    write_line(STDERR_FILENO, line);
  }
  if (abnormal && (mode & rocblas_check_numerics_mode_fail) != 0) throw Error{rocblas_status_check_numerics_fail};
}

}  // namespace

void check_numerics(Handle& handle, const Entry& entry, const Checks& checks, Moment moment, bool all) {
  Queue& queue = handle.queue;
  const auto is_integer = [](const auto& each) { return is_one_of(each.operand->type, {types::i8, types::i32}); };
  if (queue.sizing() || queue.capturing() || std::ranges::any_of(checks.described(), is_integer)) return;

  std::optional<unsigned> in_items;  // the single numbers of rotg and rotmg share a line
  for (const auto& [operand, shape, use] : checks.described()) {
    if (!all && !(moment == Moment::before ? use.read : use.written)) continue;
    if (operand->data == nullptr || shape.rows <= 0 || shape.columns <= 0) continue;
    const unsigned found = scan(queue, *operand, shape, checks.batch_count());
    if (shape.layout == Shape::Layout::item) {
      in_items = in_items.value_or(0) | found;
    } else {
      report(handle.check_numerics, entry.name, moment, found);
    }
  }
  if (in_items) report(handle.check_numerics, entry.name, moment, *in_items);
}

}  // namespace rook

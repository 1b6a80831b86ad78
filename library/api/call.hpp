// The one sequence that every compute function follows.
#pragma once

#include "api/call_log.hpp"
#include "api/checks.hpp"

namespace rook {

template <class Routine> [[gnu::cold]] void log_call(CallLog& log, Routine& routine) {
  routine.describe(log);
  routine.adjust(log);
  log.write();
}

[[gnu::cold]] inline void scan_call(Handle& handle, const Entry& entry, const Checks& checks, Moment moment) {
  check_numerics(handle, entry, checks, moment, checks.scans_inputs_again && moment == Moment::after);
  if (checks.for_each_part)
    checks.for_each_part([&](const Checks& part) { check_numerics(handle, entry, part, moment); });
}

template <class Routine> [[gnu::noinline]] rocblas_status call(Handle* handle, const Entry& entry, Routine routine) {
  return with_handle(handle, [&] {
    Queue& queue = handle->queue;
    const Queue::Call scope(queue);

    std::optional<CallLog> log;
    if (handle->layers != 0 && !queue.sizing() && !entry.is_private) log_call(log.emplace(*handle, entry), routine);

    Checks checks(*handle, entry, routine);
    if (!checks.passed()) return checks.status();

    const bool scans = handle->check_numerics != 0 && !entry.is_private;
    if (scans) scan_call(*handle, entry, checks, Moment::before);
    checks.move_scalars_out_of_outputs();
    const std::optional<Size> wanted_before = queue.wanted_bytes;
    routine.run(queue);
    if (wanted_before && !entry.is_private)
      return queue.wanted_bytes > wanted_before ? rocblas_status_size_increased : rocblas_status_size_unchanged;

    if (log) log->write_plan();
    if (scans) scan_call(*handle, entry, checks, Moment::after);
    return rocblas_status_success;
  });
}

}  // namespace rook

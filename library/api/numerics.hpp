// The numerics checker: scans a call's operands as ROCBLAS_CHECK_NUMERICS asks.
#pragma once

#include "api/checks.hpp"

namespace rook {

enum class Moment : std::uint8_t { before, after };

// Scans the operands that are read, before the call, or those that are written, after it. `all` takes every operand.
// Throws check_numerics_fail if the mode says so.
void check_numerics(Handle& handle, const Entry& entry, const Checks& checks, Moment moment, bool all = false);

}  // namespace rook

#pragma once

#include "test/support.hpp"

namespace rook::client {

// Calls `test` with fresh data and the default plan, and again with each listed solution chosen in the trial's problem.
void for_each_plan(const Handle& handle, Trial& trial, const std::function<void()>& test);
void expect_every_plan_right(const Handle& handle, const Problem& problem);

// Fetches the result, and expects exactly these values in every member of the batch. A NaN matches any NaN.
void expect_product(Trial& trial, const std::function<Value(int64_t i, int64_t j)>& expected);

}  // namespace rook::client

// Choosing how to run a product: pure functions of the problem, the chip's features and its tuning.
//
// A solution index has the digits IIITSK0: the kernel's id and type; S, for a cluster or k_waves of up to 2^S; and K,
// which is 0 for whole tiles, 1 to 7 for ever finer split-K, and 8 for stream-K. Where a problem or the workspace is
// too small for S or K, it gets less. So an index is valid wherever its kernel accepts the problem, whatever the costs.
#pragma once

#include "kernels/gemm/plan/kernel_config.hpp"

namespace rook {

// Every index that gemm may take for this type on this chip.
std::vector<int> all_solutions(const Chip& chip, Type input, bool fma_only);

// The plans that are worth trying, the most promising first. Never empty.
std::vector<Plan> plans(const Problem& problem);

// The first of those, found sooner; or the one of the problem's solution. Throws if that is not valid.
Plan best_plan(const Problem& problem);

// The time that a plan is expected to take, in clocks of one multiprocessor (costs.cpp).
double estimate(const Problem& problem, const Plan& plan);
double least_estimate(const Problem& problem, const KernelConfig& kernel);  // quickly, for any plan of the kernel

// Decides which factors the plan packs, and in what panels they fit the room. False if none does (panels.cpp).
bool plan_packing(const Problem& problem, Plan& plan);

}  // namespace rook

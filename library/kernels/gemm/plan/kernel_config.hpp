// What a GEMM kernel declares to the planner, and what it is given to run.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/gemm/plan/problem.hpp"

namespace rook {

// One launch.
struct GemmParams {
  Product product;
  StreamKSchedule schedule;
  int cluster_size, k_waves;
  Fallback* fallback;     // if set, a stand-in runs only while it is raised, and any other kernel only while it is not
  std::byte* own_memory;  // as much as the kernel asked for
};

// The time of one work item, in the terms of MainloopCosts.
struct ItemCost {
  double step_busy, step_latency, item_busy, item_latency;
  double least_busy = 0;
};

// A mainloop with one type and tile. Each mainloop derives its own, and overrides what it does differently.
struct KernelConfig {
  enum class Schedules : std::uint8_t { whole_tiles, split_k, stream_k };  // each includes those before it

  virtual ~KernelConfig() = default;

  virtual bool accepts(const Problem& problem) const { return problem.k > 0; }
  virtual bool reads_in_place(const Problem::Side& side) const { return !side.structured; }
  virtual int largest_cluster(const Problem& /*problem*/) const { return 1; }
  virtual int most_k_waves(const Problem& /*problem*/) const { return 1; }
  virtual Size own_bytes(const Problem& /*problem*/, const Plan& /*plan*/) const { return 0; }
  virtual bool may_decline(const Plan& /*plan*/) const { return false; }

  // In costs.cpp.
  virtual double narrow_loads(const Problem& problem, const Plan& plan) const;  // in a step
  virtual ItemCost item_cost(const Problem& problem, const Plan& plan) const;
  virtual double launch_cost(const Problem& problem, const Plan& plan) const;

  // `id` numbers a row of a tile table, for good. With the type it makes the index, which is the first solution.
  int id = 0, index = 0;
  std::string name, variant;  // `variant` tells apart the names of kernels that have the same tile
  const char *mainloop = "", *instruction = "";
  Type input = types::none;
  TileShape tile{};
  int waves = 0;  // in a block, that hold accumulators
  int items_in_block = 1, occupancy = 1;
  int accumulator_bytes = 0;
  int most_sharing = 1;  // the largest cluster, or the most waves along k, on any problem
  Schedules schedules = Schedules::split_k;
  Packing packing = Packing::plain;
  bool uses_fma = false, is_persistent = false, can_stand_in = false;
  bool widens_in_place = false;  // reads single precision for sums in double, without packing
  bool multiplies_zeros = true;  // beside a triangular factor's diagonal, which makes NaNs to repair
  bool needs_structure = false;  // so that it serves no gemm
  double efficiency = 1;         // of this tile, beside its mainloop's share of the rate
  using CostsField = MainloopCosts Tuning::*;
  CostsField costs = &Tuning::own_mainloop;
  double (*rate)(const Family&) = nullptr;  // multiply-adds a clock on one multiprocessor
  bool (*runs_on)(const Family&) = nullptr;
  void (*run)(Queue&, const GemmParams&) = nullptr;
};

using Kernels = std::vector<std::unique_ptr<KernelConfig>>;

// A file of targets/ registers one of these. Its label ends the names of its kernels.
struct KernelList {
  const char* label;
  void (*add)(Kernels&);
};

const Kernels& all_kernels();  // in the order of their indices

}  // namespace rook

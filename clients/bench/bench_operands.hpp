// The operands of a speed case. They may take gigabytes, so they are made, restored and sampled on the device.
#pragma once

#include <vector>

#include "common/device.hpp"
#include "common/routine.hpp"

namespace rook::client {

// Several sets of equal operands, used in rotation so that the cache holds none of them.
class BenchOperands {
 public:
  BenchOperands(const Problem& problem, Arena& arena);

  [[nodiscard]] std::vector<Call> calls(const Problem& problem) const;  // one for each set; also of its gemm_ex twin
  void restore(bool only_first_set = false);                            // undoes what calls have written
  [[nodiscard]] double bytes_moved() const;                             // by a call, at the least

  // Values from all over the outputs of the first set, and whether two such samples differ by more than rounding.
  [[nodiscard]] std::vector<Value> sample() const;
  [[nodiscard]] bool agree(const std::vector<Value>& ours, const std::vector<Value>& theirs) const;

 private:
  [[nodiscard]] std::byte* memory(const Layout& operand, int64_t set) const;

  Problem problem_;
  std::vector<Layout> layouts_;
  int64_t sets_ = 1;  // one more set, the last, keeps the first values
  size_t set_bytes_ = 0;
  std::byte* base_ = nullptr;
  PerSlot<size_t> offsets_;
  mutable PerSlot<std::vector<std::byte>> on_host_;  // scalars and results, which all sets share
  std::vector<PerSlot<void*>> pointers_;
  std::vector<DeviceMemory> pointer_arrays_;
};

}  // namespace rook::client

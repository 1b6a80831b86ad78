// What planning needs to know about a device.
#pragma once

#include <hip/hip_runtime_api.h>

#include "runtime/target.hpp"

namespace rook {

struct Chip {
  int device;
  const Family* family;  // of the code that it runs, which may be a generic target's
  const Target* target;
  int multiprocessors;
  bool has_clusters;            // of blocks that share memory
  bool maps_memory;             // whether its runtime can be trusted to add pages to an allocation
  bool updates_forget_objects;  // whether an updated instance of a graph lacks the new graph's user objects
  Size cache_bytes;             // of the L2
  Size max_blocks;              // of one launch

  bool keeps_in_cache(Size bytes) const {
    return bytes <= greater(cache_bytes, Size{target->tuning.last_cache_mib} << 20);
  }
  int chiplets() const { return family->chiplet_size == 0 ? 1 : divide_up(multiprocessors, family->chiplet_size); }
};

// Throws if the library has no code for it. The reference stays valid for the life of the process.
const Chip& current_chip();

// Differs between any two streams that exist at the same time.
std::uint64_t stream_address(hipStream_t stream);

// Differs between any two streams that can have work queued at the same time, even if one reuses the other's address.
// The stream must not be capturing.
std::uint64_t stream_identity(hipStream_t stream);

}  // namespace rook

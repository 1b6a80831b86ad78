// What planning needs to know about a device.
#pragma once

#include <hip/hip_runtime_api.h>

#include "arch/family.hpp"

namespace rook {

struct Chip {
  int device;
  Family family;  // of the code that it runs, which may be a generic target's
  int multiprocessors;
  int wave_width;
  bool has_clusters;            // of blocks that share memory
  bool maps_memory;             // whether its runtime can be trusted to add pages to an allocation
  bool updates_forget_objects;  // whether an updated instance of a graph lacks the new graph's user objects
  Size shared_bytes;            // the most that one block can have
  Size cache_bytes;             // of the L2
  Size max_blocks;              // of one launch
};

// Throws if the library has no code for it. The reference stays valid for the life of the process.
const Chip& current_chip();

// In a kernel, the family that it was compiled for. `host` takes it from the chip that it poses as.
#if defined(ROOK_HOST)
inline Family target_family() {
  static const Family family = current_chip().family;
  return family;
}
#elif defined(__amdgcn_target_id__)
constexpr Family compiled_family = family_of(__amdgcn_target_id__);
constexpr Family target_family() { return compiled_family; }
#elif defined(ROOK_AMD)
constexpr Family target_family() { return Family::plain; }  // in the compiler's pass for the CPU, which emits no kernel
#endif

// Differs between any two streams that exist at the same time.
std::uint64_t stream_address(hipStream_t stream);

// Differs between any two streams that can have work queued at the same time, even if one reuses the other's address.
// The stream must not be capturing.
std::uint64_t stream_identity(hipStream_t stream);

}  // namespace rook

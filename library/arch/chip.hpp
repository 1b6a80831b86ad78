// What planning needs to know about a device.
#pragma once

#include <hip/hip_runtime_api.h>

#include "arch/portability.hpp"

namespace rook {

// Chips of one family have the same matrix instructions.
enum class Family : std::uint8_t {
  plain,   // none
  nvidia,  // mma.sync, but slow in double precision
  ampere,  // sm_80
  hopper,  // sm_90
};

struct Chip {
  int device;
  Family family;
  int multiprocessors;
  int wave_width;
  bool has_clusters;  // of blocks that share memory
  Size shared_bytes;  // the most that one block can have
  Size max_blocks;    // of one launch
};

// The reference stays valid for the life of the process.
const Chip& current_chip();

// Differs between any two streams that can have work queued at the same time, even if one reuses the other's address.
std::uint64_t stream_identity(hipStream_t stream);

}  // namespace rook

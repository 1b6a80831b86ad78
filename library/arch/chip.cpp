#include "arch/chip.hpp"

#include <map>
#include <mutex>
#include <string>

#include "arch/error.hpp"

#ifdef ROOK_CUDA
#include <cuda_runtime_api.h>
#endif

namespace rook {
namespace {

#ifdef ROOK_CUDA
constexpr bool is_cuda = true;
#else
constexpr bool is_cuda = false;
#endif

Family family_of(const std::string& architecture) {
  if (architecture == "sm_90") return Family::hopper;
  if (architecture == "sm_80") return Family::ampere;
  return architecture.starts_with("sm_") ? Family::nvidia : Family::plain;
}

Chip examine(int device) {
  hipDeviceProp_t properties{};
  must(hipGetDeviceProperties(&properties, device));
  return {.device = device,
          .family = family_of(properties.gcnArchName),
          .multiprocessors = properties.multiProcessorCount,
          .wave_width = properties.warpSize,
          .has_clusters = is_cuda && properties.major == 9,
          .shared_bytes = static_cast<Size>(greater(properties.sharedMemPerBlock, properties.sharedMemPerBlockOptin)),
          .max_blocks = properties.maxGridSize[0]};
}

}  // namespace

const Chip& current_chip() {
  static std::mutex mutex;
  static auto& known = *new std::map<int, Chip>;  // handles may be used by other static destructors
  int device = 0;
  must(hipGetDevice(&device));
  const std::scoped_lock lock(mutex);
  const auto found = known.find(device);
  return found != known.end() ? found->second : known[device] = examine(device);
}

std::uint64_t stream_identity(hipStream_t stream) {
#ifdef ROOK_CUDA
  unsigned long long identity = 0;
  if (cudaStreamGetId(reinterpret_cast<cudaStream_t>(stream), &identity) != cudaSuccess) must(hipErrorInvalidValue);
  return identity;
#else
  // HIP drains a stream when it is destroyed. hipStreamPerThread names another stream on each thread.
  static thread_local const char this_thread = 0;
  return reinterpret_cast<std::uintptr_t>(stream == hipStreamPerThread ? static_cast<const void*>(&this_thread)
                                                                       : stream);
#endif
}

}  // namespace rook

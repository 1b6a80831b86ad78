#include "runtime/chip.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <string>

#include "runtime/error.hpp"

#ifdef ROOK_CUDA
#include <cuda_runtime_api.h>
constexpr bool is_cuda = true;
#else
constexpr bool is_cuda = false;
#endif

namespace rook {
namespace {

// Asking before the first launch gives a status where some HIP runtimes would abort.
std::string_view compiled_target(std::string_view chip) {
  if (!chip.starts_with("gfx")) return chip;
  static constexpr std::string_view targets[] = {ROOK_AMD_TARGETS};
  if (const std::string_view target = target_for(chip, targets, HIP_VERSION_MAJOR); !target.empty()) return target;
  warn("this build has no code for the GPU; rebuild with -DGPU_TARGETS=", std::string(chip, 0, chip.find(':')).c_str());
  throw Error{rocblas_status_arch_mismatch};
}

Chip examine(int device) {
  hipDeviceProp_t properties{};
  must(hipGetDeviceProperties(&properties, device));
  const std::string_view name = properties.gcnArchName;
  const Family& family = family_of(compiled_target(name));
  return {.device = device,
          .family = &family,
          .target = &target_of(family),
          .multiprocessors = properties.multiProcessorCount,
          .has_clusters = is_cuda && family.has_wgmma,
          .maps_memory = !name.starts_with("gfx"),
          .updates_forget_objects = name.starts_with("gfx"),
          .cache_bytes = properties.l2CacheSize,
          .max_blocks = properties.maxGridSize[0]};
}

}  // namespace

const Target& target_of(const Family& family) {
  for (const auto* target = Registered<Target>::first; target != nullptr; target = target->next) {
    if (std::ranges::count(target->families, family.name) > 0) return *target;
  }
  throw Error{rocblas_status_arch_mismatch};
}

#ifdef ROOK_HOST
const Family& target_family() {
  static const Family& family = *current_chip().family;
  return family;
}
#endif

const Chip& current_chip() {
  static std::mutex mutex;
  static auto& known = *new std::map<int, Chip>;  // handles may be used by other static destructors
  int device = 0;
  must(hipGetDevice(&device));
  const std::scoped_lock lock(mutex);
  const auto found = known.find(device);
  return found != known.end() ? found->second : known[device] = examine(device);
}

std::uint64_t stream_address(hipStream_t stream) {
  static thread_local const char this_thread = 0;  // hipStreamPerThread names another stream on each thread
  const void* address = stream == hipStreamPerThread ? static_cast<const void*>(&this_thread) : stream;
  return reinterpret_cast<std::uintptr_t>(address);
}

std::uint64_t stream_identity(hipStream_t stream) {
#ifdef ROOK_CUDA
  unsigned long long identity = 0;
  if (cudaStreamGetId(reinterpret_cast<cudaStream_t>(stream), &identity) != cudaSuccess) must(hipErrorInvalidValue);
  return identity;
#else
  return stream_address(stream);  // HIP drains a stream when it is destroyed
#endif
}

}  // namespace rook

// Starts one grid on each back end. Kernels use kernels/common/launch.hpp, which also keeps to the grid limits.
#pragma once

#include <atomic>
#include <typeinfo>

#include "arch/wave.hpp"
#include "runtime/chip.hpp"
#include "runtime/error.hpp"

namespace rook {

struct KernelTraits {
  int occupancy = 1;                         // blocks that must fit on a multiprocessor
  int shared_bytes = 0;                      // of what shared_memory() gives
  bool (*runs_on)(const Family&) = nullptr;  // needed with a fixed wave width or a matrix instruction
  bool prefetches_early = false;
};

// A library for many targets holds a kernel's body only for those that can run it.
template <class Kernel> constexpr bool is_built_for(const Family& family) {
  constexpr KernelTraits traits = Kernel::traits;
  return (traits.runs_on == nullptr || traits.runs_on(family)) && traits.shared_bytes <= family.shared_kib << 10;
}

template <class Kernel> void require_body(const Chip& chip) {
  if (!is_built_for<Kernel>(*chip.family)) throw_runtime_error(hipErrorInvalidDeviceFunction);
}

#if defined(ROOK_HOST)

constexpr bool built_for_hopper = true;

template <class Kernel>
inline minihip::KnownKernel known_kernel(typeid(Kernel).name(), [] { return is_built_for<Kernel>(target_family()); });

template <class Kernel>
void start(const Chip& chip, hipStream_t stream, const Kernel& kernel, Size first, unsigned blocks,
           unsigned /*cluster*/) {
  require_body<Kernel>(chip);
  known_kernel<Kernel>.was_launched = true;
  must(minihip::launch(dim3(blocks), dim3(Kernel::threads), Kernel::traits.shared_bytes, stream,
                       [kernel, first] { kernel(first + blockIdx.x); }));
}

#elif defined(ROOK_AMD)

// A multiprocessor has four SIMDs. Beyond two waves on each, the compiler weighs registers against waves by itself,
// except on the larger Radeons, where six cost a wave only 16 of its 256 registers.
template <class Kernel>
constexpr int least_waves_on_simd = [] {
  const int lanes = target_family().lanes,
            lds_bytes = lanes == 32 ? 128 << 10 : 64 << 10;  // CDNA4 has more LDS, but no more registers
  const int blocks = lesser(Kernel::traits.occupancy, lds_bytes / greater(Kernel::traits.shared_bytes, 1));
  const int waves = blocks * Kernel::threads / lanes / 4;
#if (defined(__gfx1100__) || defined(__gfx1201__)) && __clang_major__ >= 22
  if (waves >= 6) return 6;
#elif defined(__gfx9_generic__) || (defined(__gfx906__) && __clang_major__ < 22)
  if (waves >= 2) return 1;  // some kernels for f16 and int8 need more than 128 registers
#endif
  return waves >= 2 ? 2 : 1;
}();

// The arguments are read from where they lie. As a copy, all would be loaded at once and crowd the scalar registers.
// On most chips that is host memory, so all their cache lines are asked for together, and cross the bus only once.
template <class Kernel> ROOK_DEVICE const Kernel& fetched_arguments() {
  constexpr int line_bytes = 64;
  const auto* words = (const int*)__builtin_amdgcn_kernarg_segment_ptr();
  int any = 0;
  repeat<divide_up(sizeof(Kernel), line_bytes)>([&](int line) { any |= words[line * line_bytes / sizeof(int)]; });
#ifdef __AMDGCN__
  asm volatile("" ::"s"(any));
#endif
  return *reinterpret_cast<const Kernel*>(words);
}

template <class Kernel>
__global__ __launch_bounds__(Kernel::threads, least_waves_on_simd<Kernel>) void run_kernel(Kernel /*kernel*/,
                                                                                           Size first) {
  if constexpr (is_built_for<Kernel>(target_family()))
    fetched_arguments<Kernel>()(first + blockIdx.x);
  else
    __builtin_trap();
}

template <class Kernel>
void start(const Chip& chip, hipStream_t stream, const Kernel& kernel, Size first, unsigned blocks,
           unsigned /*cluster*/) {
  require_body<Kernel>(chip);
  void* arguments[] = {const_cast<Kernel*>(&kernel), &first};
  must(hipLaunchKernel(reinterpret_cast<const void*>(run_kernel<Kernel>), blocks, Kernel::threads, arguments, 0,
                       stream));
}

#else

// Without code of its own, Hopper runs that of an older target.
constexpr bool built_for_hopper = [] {
  for (const int target : {__CUDA_ARCH_LIST__}) {
    if (target == 900) return true;
  }
  return false;
}();

// On Hopper a grid is set up while the one before it drains, and waits here for its results.
template <class Kernel>
__global__ __launch_bounds__(Kernel::threads,
                             Kernel::traits.occupancy) void run_kernel(const __grid_constant__ Kernel kernel,
                                                                       Size first) {
#if __CUDA_ARCH__ >= 900
  if constexpr (Kernel::traits.prefetches_early) kernel.prefetch_early(first + blockIdx.x);
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  kernel(first + blockIdx.x);
}

inline void must(cudaError_t error) {
  switch (error) {
    case cudaSuccess: return;
    case cudaErrorMemoryAllocation:
    case cudaErrorLaunchOutOfResources: throw_runtime_error(hipErrorOutOfMemory);
    case cudaErrorInvalidResourceHandle: throw_runtime_error(hipErrorInvalidResourceHandle);
    case cudaErrorNoKernelImageForDevice: throw_runtime_error(hipErrorNoBinaryForGpu);
    default: warn("a kernel could not start: ", cudaGetErrorString(error)); throw Error{rocblas_status_internal_error};
  }
}

template <class Kernel>
void start(const Chip& chip, hipStream_t stream, const Kernel& kernel, Size first, unsigned blocks, unsigned cluster) {
  constexpr std::size_t shared_bytes = Kernel::traits.shared_bytes;
  if constexpr (shared_bytes > 48 << 10) {
    static std::atomic<std::uint64_t> allowed_devices;
    const std::uint64_t device = chip.device < 64 ? std::uint64_t{1} << chip.device : 0;
    if ((allowed_devices & device) == 0) {
      must(cudaFuncSetAttribute(run_kernel<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
      allowed_devices |= device;
    }
  }
  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[0].val.programmaticStreamSerializationAllowed = 1;
  attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {cluster, 1, 1};
  const unsigned attribute_count = !built_for_hopper || !chip.family->has_wgmma ? 0 : cluster > 1 ? 2 : 1;
  const cudaLaunchConfig_t config{blocks,     Kernel::threads, shared_bytes, reinterpret_cast<cudaStream_t>(stream),
                                  attributes, attribute_count};
  void* arguments[] = {const_cast<Kernel*>(&kernel), &first};
  must(cudaLaunchKernelExC(&config, reinterpret_cast<const void*>(run_kernel<Kernel>), arguments));
}

#endif

}  // namespace rook

// Addresses and pages apart, which only CUDA's driver offers.
#include <cuda.h>
#include <cuda_runtime_api.h>

#include "common/backend.hpp"

using namespace minihip;

namespace {

static_assert(+hipMemAllocationTypePinned == +CU_MEM_ALLOCATION_TYPE_PINNED &&
              +hipMemLocationTypeDevice == +CU_MEM_LOCATION_TYPE_DEVICE &&
              +hipMemAccessFlagsProtReadWrite == +CU_MEM_ACCESS_FLAGS_PROT_READWRITE &&
              sizeof(hipMemAccessDesc) == sizeof(CUmemAccessDesc));

// The function is looked up at run time, so that minihip loads on a machine without the driver.
template <class Function> hipError_t call(const char* name, auto... arguments) {
  void* function = nullptr;
  if (cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, nullptr) != cudaSuccess || !function)
    return report(hipErrorInsufficientDriver);
  const int error = reinterpret_cast<Function*>(function)(arguments...);
  return report(is_known_error(error) ? static_cast<hipError_t>(error) : hipErrorUnknown);
}
#define CALL_DRIVER(function, ...) call<decltype(function)>(#function, __VA_ARGS__)

CUdeviceptr address(void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

CUmemGenericAllocationHandle to_cuda(hipMemGenericAllocationHandle_t pages) {
  return reinterpret_cast<CUmemGenericAllocationHandle>(pages);
}

CUmemAllocationProp to_cuda(const hipMemAllocationProp& from) {
  CUmemAllocationProp to{};
  to.type = static_cast<CUmemAllocationType>(from.type);
  to.requestedHandleTypes = static_cast<CUmemAllocationHandleType>(from.requestedHandleType);
  to.location.type = static_cast<CUmemLocationType>(from.location.type);
  to.location.id = from.location.id;
  return to;
}

}  // namespace

hipError_t hipMemGetAllocationGranularity(size_t* bytes, const hipMemAllocationProp* properties,
                                          hipMemAllocationGranularity_flags option) {
  if (!properties) return report(hipErrorInvalidValue);
  const CUmemAllocationProp converted = to_cuda(*properties);
  return CALL_DRIVER(cuMemGetAllocationGranularity, bytes, &converted,
                     static_cast<CUmemAllocationGranularity_flags>(option));
}

hipError_t hipMemAddressReserve(void** pointer, size_t bytes, size_t alignment, void* hint, unsigned long long flags) {
  return CALL_DRIVER(cuMemAddressReserve, reinterpret_cast<CUdeviceptr*>(pointer), bytes, alignment, address(hint),
                     flags);
}

hipError_t hipMemAddressFree(void* pointer, size_t bytes) {
  return CALL_DRIVER(cuMemAddressFree, address(pointer), bytes);
}

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t* pages, size_t bytes, const hipMemAllocationProp* properties,
                        unsigned long long flags) {
  if (!properties) return report(hipErrorInvalidValue);
  const CUmemAllocationProp converted = to_cuda(*properties);
  return CALL_DRIVER(cuMemCreate, reinterpret_cast<CUmemGenericAllocationHandle*>(pages), bytes, &converted, flags);
}

hipError_t hipMemRelease(hipMemGenericAllocationHandle_t pages) { return CALL_DRIVER(cuMemRelease, to_cuda(pages)); }

hipError_t hipMemMap(void* pointer, size_t bytes, size_t offset, hipMemGenericAllocationHandle_t pages,
                     unsigned long long flags) {
  return CALL_DRIVER(cuMemMap, address(pointer), bytes, offset, to_cuda(pages), flags);
}

hipError_t hipMemUnmap(void* pointer, size_t bytes) { return CALL_DRIVER(cuMemUnmap, address(pointer), bytes); }

hipError_t hipMemSetAccess(void* pointer, size_t bytes, const hipMemAccessDesc* accesses, size_t count) {
  return CALL_DRIVER(cuMemSetAccess, address(pointer), bytes, reinterpret_cast<const CUmemAccessDesc*>(accesses),
                     count);
}

// The functions that follow from others, and so are the same on both back ends.
#include <cstdio>

#include "common/backend.hpp"

using namespace minihip;

static_assert(sizeof(hipDeviceProp_t) == 1472 && offsetof(hipDeviceProp_t, gcnArchName) == 1160, "HIP's layout");

namespace {

size_t attribute_of(const hipDeviceProp_t& device, hipDeviceAttribute_t attribute) {
  switch (attribute) {
    case hipDeviceAttributeCanMapHostMemory: return device.canMapHostMemory;
    case hipDeviceAttributeClockRate: return device.clockRate;
    case hipDeviceAttributeConcurrentKernels: return device.concurrentKernels;
    case hipDeviceAttributeConcurrentManagedAccess: return device.concurrentManagedAccess;
    case hipDeviceAttributeIntegrated: return device.integrated;
    case hipDeviceAttributeL2CacheSize: return device.l2CacheSize;
    case hipDeviceAttributeComputeCapabilityMajor: return device.major;
    case hipDeviceAttributeComputeCapabilityMinor: return device.minor;
    case hipDeviceAttributeManagedMemory: return device.managedMemory;
    case hipDeviceAttributeMaxBlockDimX: return device.maxThreadsDim[0];
    case hipDeviceAttributeMaxBlockDimY: return device.maxThreadsDim[1];
    case hipDeviceAttributeMaxBlockDimZ: return device.maxThreadsDim[2];
    case hipDeviceAttributeMaxGridDimX: return device.maxGridSize[0];
    case hipDeviceAttributeMaxGridDimY: return device.maxGridSize[1];
    case hipDeviceAttributeMaxGridDimZ: return device.maxGridSize[2];
    case hipDeviceAttributeMaxThreadsPerBlock: return device.maxThreadsPerBlock;
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: return device.maxThreadsPerMultiProcessor;
    case hipDeviceAttributeMemoryBusWidth: return device.memoryBusWidth;
    case hipDeviceAttributeMemoryClockRate: return device.memoryClockRate;
    case hipDeviceAttributeMultiprocessorCount: return device.multiProcessorCount;
    case hipDeviceAttributePageableMemoryAccess: return device.pageableMemoryAccess;
    case hipDeviceAttributePciBusId: return device.pciBusID;
    case hipDeviceAttributePciDeviceId: return device.pciDeviceID;
    case hipDeviceAttributeMaxRegistersPerBlock: return device.regsPerBlock;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: return device.sharedMemPerBlock;
    case hipDeviceAttributeSharedMemPerBlockOptin: return device.sharedMemPerBlockOptin;
    case hipDeviceAttributeMaxSharedMemoryPerMultiprocessor: return device.sharedMemPerMultiprocessor;
    case hipDeviceAttributeUnifiedAddressing: return device.unifiedAddressing;
    case hipDeviceAttributeWarpSize: return device.warpSize;
    case hipDeviceAttributeMemoryPoolsSupported: return device.memoryPoolsSupported;
  }
  throw hipErrorInvalidValue;
}

}  // namespace

hipError_t hipInit(unsigned flags) {
  int count = 0;
  return flags == 0 ? hipGetDeviceCount(&count) : report(hipErrorInvalidValue);
}

hipError_t hipRuntimeGetVersion(int* version) {
  return guarded([&] {
    require(version);
    *version = HIP_VERSION;
  });
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  return guarded([&] {
    require(properties);
    *properties = properties_of(device);
  });
}

hipError_t hipDeviceGetName(char* name, int length, hipDevice_t device) {
  return guarded([&] {
    require(name && length > 0);
    std::snprintf(name, length, "%s", properties_of(device).name);
  });
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return guarded([&] {
    require(value);
    *value = static_cast<int>(attribute_of(properties_of(device), attribute));
  });
}

hipError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  const hipError_t error = hipMemcpyAsync(to, from, bytes, kind, stream);
  return error == hipSuccess ? hipStreamSynchronize(stream) : error;
}

hipError_t hipMemcpyHtoD(void* to, const void* from, size_t bytes) {
  return hipMemcpy(to, from, bytes, hipMemcpyHostToDevice);
}
hipError_t hipMemcpyDtoH(void* to, void* from, size_t bytes) {
  return hipMemcpy(to, from, bytes, hipMemcpyDeviceToHost);
}
hipError_t hipMemcpyDtoD(void* to, void* from, size_t bytes) {
  return hipMemcpy(to, from, bytes, hipMemcpyDeviceToDevice);
}
hipError_t hipMemcpyHtoDAsync(void* to, const void* from, size_t bytes, hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyHostToDevice, stream);
}
hipError_t hipMemcpyDtoHAsync(void* to, void* from, size_t bytes, hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToHost, stream);
}
hipError_t hipMemcpyDtoDAsync(void* to, void* from, size_t bytes, hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToDevice, stream);
}

hipError_t hipDriverGetVersion(int* version) { return hipRuntimeGetVersion(version); }
hipError_t hipStreamCreate(hipStream_t* stream) { return hipStreamCreateWithFlags(stream, hipStreamDefault); }
hipError_t hipEventCreate(hipEvent_t* event) { return hipEventCreateWithFlags(event, hipEventDefault); }
hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  return hipStreamGetCaptureInfo(stream, status, nullptr);
}
hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id) {
  return hipStreamGetCaptureInfo_v2(stream, status, id);
}
hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph, hipGraphNode_t*, char*, size_t) {
  return hipGraphInstantiateWithFlags(executable, graph, 0);
}

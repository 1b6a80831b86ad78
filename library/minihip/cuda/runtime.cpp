// HIP over the CUDA runtime. Pointers, streams, events and graphs are CUDA's own, and so are most enum values.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <mutex>

#include "common/backend.hpp"

using namespace minihip;

namespace {

static_assert(+hipMemcpyDefault == +cudaMemcpyDefault && +hipMemoryTypeManaged == +cudaMemoryTypeManaged &&
              +hipStreamCaptureModeRelaxed == +cudaStreamCaptureModeRelaxed &&
              +hipStreamCaptureStatusInvalidated == +cudaStreamCaptureStatusInvalidated &&
              +hipErrorStreamCaptureWrongThread == +cudaErrorStreamCaptureWrongThread);

// HIP's higher flag bits are hints about AMD's caches.
constexpr unsigned cuda_flag_bits = 0xF;

hipError_t to_hip(cudaError_t error) {
  switch (error) {
    case cudaSuccess: return hipSuccess;
    case cudaErrorStubLibrary:
    case cudaErrorCallRequiresNewerDriver:
    case cudaErrorSystemDriverMismatch: return hipErrorInsufficientDriver;
    case cudaErrorDevicesUnavailable: return hipErrorNoDevice;
    case cudaErrorUnsupportedPtxVersion: return hipErrorNoBinaryForGpu;
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace: return hipErrorIllegalAddress;
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorInvalidPc: return hipErrorLaunchFailure;
    default: return is_known_error(error) ? static_cast<hipError_t>(error) : hipErrorUnknown;
  }
}

template <class To, class From> To to_cuda(From value) {
  if constexpr (std::is_pointer_v<To> && !std::is_convertible_v<From, To>)
    return reinterpret_cast<To>(value);
  else
    return static_cast<To>(value);
}

// Calls a CUDA function with HIP's arguments.
template <class... Parameters> hipError_t call(cudaError_t (*function)(Parameters...), auto... arguments) {
  return report(to_hip(function(to_cuda<Parameters>(arguments)...)));
}

// CUDA's blocking copy returns once pageable data is staged, and a non-blocking stream does not wait for the rest.
hipError_t completed(hipError_t copy) {
  if (copy != hipSuccess) return copy;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;  // so that the wait spoils nobody's capture
  cudaThreadExchangeStreamCaptureMode(&mode);
  const hipError_t error = call(cudaStreamSynchronize, cudaStreamLegacy);
  cudaThreadExchangeStreamCaptureMode(&mode);
  return error;
}

hipDeviceProp_t describe(int device) {
  cudaDeviceProp from{};
  hipDeviceProp_t to{};
  check(call(cudaGetDeviceProperties, &from, device));
  check(call(cudaDeviceGetAttribute, &to.clockRate, cudaDevAttrClockRate, device));
  check(call(cudaDeviceGetAttribute, &to.memoryClockRate, cudaDevAttrMemoryClockRate, device));
  check(call(cudaDeviceGetAttribute, &to.computeMode, cudaDevAttrComputeMode, device));
  check(call(cudaDeviceGetAttribute, &to.kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout, device));
  std::snprintf(to.gcnArchName, sizeof to.gcnArchName, "sm_%d%d", from.major, from.minor);
  std::ranges::copy(from.name, to.name);
  std::ranges::copy(from.uuid.bytes, to.uuid.bytes);
  std::ranges::copy(from.maxThreadsDim, to.maxThreadsDim);
  std::ranges::copy(from.maxGridSize, to.maxGridSize);
  const auto same_fields = [](auto& p) {
    return std::tie(p.totalGlobalMem, p.sharedMemPerBlock, p.regsPerBlock, p.warpSize, p.memPitch, p.maxThreadsPerBlock,
                    p.totalConstMem, p.major, p.minor, p.multiProcessorCount, p.integrated, p.canMapHostMemory,
                    p.concurrentKernels, p.ECCEnabled, p.pciBusID, p.pciDeviceID, p.pciDomainID, p.tccDriver,
                    p.asyncEngineCount, p.unifiedAddressing, p.memoryBusWidth, p.l2CacheSize,
                    p.persistingL2CacheMaxSize, p.maxThreadsPerMultiProcessor, p.sharedMemPerMultiprocessor,
                    p.regsPerMultiprocessor, p.managedMemory, p.pageableMemoryAccess, p.concurrentManagedAccess,
                    p.sharedMemPerBlockOptin, p.maxBlocksPerMultiProcessor, p.memoryPoolsSupported);
  };
  same_fields(to) = same_fields(from);
  to.maxSharedMemoryPerMultiProcessor = from.sharedMemPerMultiprocessor;
  return to;
}

}  // namespace

// Asking CUDA takes up to milliseconds. The answers are never destroyed, for the sake of programs' static destructors.
const hipDeviceProp_t& minihip::properties_of(int device) {
  static std::mutex mutex;
  static auto& known = *new std::map<int, hipDeviceProp_t>;
  const std::lock_guard lock(mutex);
  if (!known.contains(device)) known.emplace(device, describe(device));
  return known.at(device);
}

hipError_t hipGetDeviceCount(int* count) {
  if (count) *count = 0;
  return call(cudaGetDeviceCount, count);
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  return guarded([&] {
    require(attributes);
    cudaPointerAttributes found{};
    check(call(cudaPointerGetAttributes, &found, pointer));
    const auto type = static_cast<hipMemoryType>(found.type);
    *attributes = {type, found.device, found.devicePointer, found.hostPointer, type == hipMemoryTypeManaged, 0};
  });
}

hipError_t hipMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  size_t unwanted = 0;
  return call(cudaMemGetInfo, free_bytes ? free_bytes : &unwanted, total_bytes ? total_bytes : &unwanted);
}

// clang-format off
hipError_t hipGetDevice(int* device) { return call(cudaGetDevice, device); }
hipError_t hipSetDevice(int device) { return call(cudaSetDevice, device); }
hipError_t hipDeviceSynchronize() { return call(cudaDeviceSynchronize); }
hipError_t hipDeviceReset() { return call(cudaDeviceReset); }

hipError_t hipMalloc(void** pointer, size_t bytes) { return call(cudaMalloc, pointer, bytes); }
hipError_t hipMallocAsync(void** pointer, size_t bytes, hipStream_t stream) { return call(cudaMallocAsync, pointer, bytes, stream); }
hipError_t hipMallocManaged(void** pointer, size_t bytes, unsigned flags) { return call(cudaMallocManaged, pointer, bytes, flags); }
hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned flags) { return call(cudaHostAlloc, pointer, bytes, flags & cuda_flag_bits); }
hipError_t hipFree(void* pointer) { return call(cudaFree, pointer); }
hipError_t hipFreeAsync(void* pointer, hipStream_t stream) { return call(cudaFreeAsync, pointer, stream); }
hipError_t hipHostFree(void* pointer) { return call(cudaFreeHost, pointer); }
hipError_t hipHostRegister(void* pointer, size_t bytes, unsigned flags) { return call(cudaHostRegister, pointer, bytes, flags); }
hipError_t hipHostUnregister(void* pointer) { return call(cudaHostUnregister, pointer); }
hipError_t hipHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned flags) { return call(cudaHostGetDevicePointer, device_pointer, host_pointer, flags); }

hipError_t hipMemset(void* to, int value, size_t bytes) { return call(cudaMemset, to, value, bytes); }
hipError_t hipMemsetAsync(void* to, int value, size_t bytes, hipStream_t stream) { return call(cudaMemsetAsync, to, value, bytes, stream); }
hipError_t hipMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) { return call(cudaMemset2D, to, pitch, value, width, height); }
hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, hipStream_t stream) { return call(cudaMemset2DAsync, to, pitch, value, width, height, stream); }
hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) { return completed(call(cudaMemcpy, to, from, bytes, kind)); }
hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t stream) { return call(cudaMemcpyAsync, to, from, bytes, kind, stream); }
hipError_t hipMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height, hipMemcpyKind kind) {
  return completed(call(cudaMemcpy2D, to, to_pitch, from, from_pitch, width, height, kind));
}
hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  return call(cudaMemcpy2DAsync, to, to_pitch, from, from_pitch, width, height, kind, stream);
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) { return call(cudaStreamCreateWithFlags, stream, flags); }
hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) { return call(cudaStreamGetFlags, stream, flags); }
hipError_t hipStreamDestroy(hipStream_t stream) { return call(cudaStreamDestroy, stream); }
hipError_t hipStreamQuery(hipStream_t stream) { return call(cudaStreamQuery, stream); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return call(cudaStreamSynchronize, stream); }
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) { return call(cudaStreamWaitEvent, stream, event, flags); }
hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) { return call(cudaLaunchHostFunc, stream, function, data); }
hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) { return call(cudaEventCreateWithFlags, event, flags & cuda_flag_bits); }
hipError_t hipEventDestroy(hipEvent_t event) { return call(cudaEventDestroy, event); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) { return call(cudaEventRecord, event, stream); }
hipError_t hipEventQuery(hipEvent_t event) { return call(cudaEventQuery, event); }
hipError_t hipEventSynchronize(hipEvent_t event) { return call(cudaEventSynchronize, event); }
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) { return call(cudaEventElapsedTime, milliseconds, start, stop); }

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) { return call(cudaStreamBeginCapture, stream, mode); }
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) { return call(cudaStreamEndCapture, stream, graph); }
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) { return call(cudaThreadExchangeStreamCaptureMode, mode); }
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph, unsigned long long flags) { return call(cudaGraphInstantiateWithFlags, executable, graph, flags); }
hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) { return call(cudaGraphLaunch, executable, stream); }
hipError_t hipGraphDestroy(hipGraph_t graph) { return call(cudaGraphDestroy, graph); }
hipError_t hipGraphExecDestroy(hipGraphExec_t executable) { return call(cudaGraphExecDestroy, executable); }

hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) { return call(cudaGraphCreate, graph, flags); }
hipError_t hipGraphClone(hipGraph_t* clone, hipGraph_t original) { return call(cudaGraphClone, clone, original); }
hipError_t hipGraphAddChildGraphNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies, size_t dependency_count, hipGraph_t child) {
  return call(cudaGraphAddChildGraphNode, node, graph, dependencies, dependency_count, child);
}
hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count) { return call(cudaGraphGetNodes, graph, nodes, count); }
hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType* type) { return call(cudaGraphNodeGetType, node, type); }

hipError_t hipUserObjectCreate(hipUserObject_t* object, void* data, hipHostFn_t destroy, unsigned references, unsigned flags) { return call(cudaUserObjectCreate, object, data, destroy, references, flags); }
hipError_t hipUserObjectRetain(hipUserObject_t object, unsigned count) { return call(cudaUserObjectRetain, object, count); }
hipError_t hipUserObjectRelease(hipUserObject_t object, unsigned count) { return call(cudaUserObjectRelease, object, count); }
hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t object, unsigned count, unsigned flags) { return call(cudaGraphRetainUserObject, graph, object, count, flags); }
// clang-format on

hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t* error_node,
                              hipGraphExecUpdateResult* result) {
  if (!error_node || !result) return report(hipErrorInvalidValue);
  cudaGraphExecUpdateResultInfo info{};
  const hipError_t error = call(cudaGraphExecUpdate, executable, graph, &info);
  *error_node = reinterpret_cast<hipGraphNode_t>(info.errorNode);
  const bool hip_knows_it = info.result <= cudaGraphExecUpdateErrorUnsupportedFunctionChange;
  *result = hip_knows_it ? static_cast<hipGraphExecUpdateResult>(info.result) : hipGraphExecUpdateError;
  return error;
}

// CUDA 13 has renamed the form that also tells of each dependency's kind.
hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id,
                                      hipGraph_t* graph, const hipGraphNode_t** dependencies,
                                      size_t* dependency_count) {
#if CUDART_VERSION >= 13000
  const auto get_info = cudaStreamGetCaptureInfo;
#else
  const auto get_info = cudaStreamGetCaptureInfo_v3;
#endif
  const cudaGraphEdgeData* kinds = nullptr;
  return call(get_info, stream, status, id, graph, dependencies, dependencies ? &kinds : nullptr, dependency_count);
}

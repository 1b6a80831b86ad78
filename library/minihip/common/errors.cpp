#include <algorithm>
#include <array>
#include <utility>

#include "common/backend.hpp"

namespace {

struct Description {
  hipError_t code;
  const char *name, *text;
};

#define DESCRIBE(code, text) \
  Description { code, #code, text }
constexpr std::array descriptions{
    DESCRIBE(hipSuccess, "no error"),
    DESCRIBE(hipErrorInvalidValue, "invalid argument"),
    DESCRIBE(hipErrorOutOfMemory, "out of memory"),
    DESCRIBE(hipErrorNotInitialized, "the runtime could not start"),
    DESCRIBE(hipErrorDeinitialized, "the runtime is shutting down"),
    DESCRIBE(hipErrorInvalidConfiguration, "the launch exceeds the device's limits"),
    DESCRIBE(hipErrorInvalidPitchValue, "invalid pitch"),
    DESCRIBE(hipErrorInvalidDevicePointer, "invalid device pointer"),
    DESCRIBE(hipErrorInvalidMemcpyDirection, "invalid direction for a copy"),
    DESCRIBE(hipErrorInsufficientDriver, "the GPU driver is missing or too old"),
    DESCRIBE(hipErrorInvalidDeviceFunction, "invalid kernel"),
    DESCRIBE(hipErrorNoDevice, "no device was found"),
    DESCRIBE(hipErrorInvalidDevice, "no device has this number"),
    DESCRIBE(hipErrorInvalidContext, "invalid device context"),
    DESCRIBE(hipErrorNoBinaryForGpu, "the kernel was not built for this GPU"),
    DESCRIBE(hipErrorInvalidHandle, "invalid stream or event"),
    DESCRIBE(hipErrorIllegalState, "the operation is not allowed in this state"),
    DESCRIBE(hipErrorNotReady, "the work has not finished"),
    DESCRIBE(hipErrorIllegalAddress, "a kernel used an invalid address"),
    DESCRIBE(hipErrorLaunchOutOfResources, "too few resources for the launch"),
    DESCRIBE(hipErrorLaunchTimeOut, "a kernel ran for too long"),
    DESCRIBE(hipErrorContextIsDestroyed, "the device context was destroyed"),
    DESCRIBE(hipErrorAssert, "an assertion failed in a kernel"),
    DESCRIBE(hipErrorHostMemoryAlreadyRegistered, "the memory is already registered"),
    DESCRIBE(hipErrorHostMemoryNotRegistered, "the memory is not registered"),
    DESCRIBE(hipErrorLaunchFailure, "a kernel failed"),
    DESCRIBE(hipErrorNotSupported, "the operation is not supported"),
    DESCRIBE(hipErrorStreamCaptureUnsupported, "the operation is not allowed during a capture"),
    DESCRIBE(hipErrorStreamCaptureInvalidated, "an earlier error spoiled the capture"),
    DESCRIBE(hipErrorStreamCaptureMerge, "the operation would merge two captures"),
    DESCRIBE(hipErrorStreamCaptureUnmatched, "the capture did not begin on this stream"),
    DESCRIBE(hipErrorStreamCaptureUnjoined, "a stream of the capture was not joined"),
    DESCRIBE(hipErrorStreamCaptureIsolation, "captured work would depend on work outside the capture"),
    DESCRIBE(hipErrorStreamCaptureImplicit, "the null stream would depend on a capturing stream"),
    DESCRIBE(hipErrorCapturedEvent, "the event was last recorded in a capture"),
    DESCRIBE(hipErrorStreamCaptureWrongThread, "the capture began on another thread"),
    DESCRIBE(hipErrorGraphExecUpdateFailure, "the graph cannot update this instance"),
    DESCRIBE(hipErrorUnknown, "unknown error")};
#undef DESCRIBE

// The last description serves for every code that has none.
const Description& describe(int code) {
  return *std::find_if(descriptions.begin(), descriptions.end() - 1, [&](auto& entry) { return entry.code == code; });
}

thread_local hipError_t last_error = hipSuccess;

}  // namespace

hipError_t minihip::report(hipError_t error) {
  if (error != hipSuccess && error != hipErrorNotReady) last_error = error;
  return error;
}

bool minihip::is_known_error(int code) { return describe(code).code == code; }

hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }
hipError_t hipPeekAtLastError() { return last_error; }
const char* hipGetErrorName(hipError_t error) { return describe(error).name; }
const char* hipGetErrorString(hipError_t error) { return describe(error).text; }

#include "runtime/error.hpp"

#include "runtime/output.hpp"

namespace rook {

void warn(const char* message, const char* detail) { write_line(STDERR_FILENO, "rookBLAS: ", message, detail); }

void throw_runtime_error(hipError_t error) {
  static_cast<void>(hipGetLastError());  // the status reports it, so the caller's next check must not
  switch (error) {
    case hipErrorOutOfMemory:
    case hipErrorLaunchOutOfResources: throw Error{rocblas_status_memory_error};
    case hipErrorInvalidDevicePointer: throw Error{rocblas_status_invalid_pointer};
    case hipErrorInvalidDevice:
    case hipErrorInvalidResourceHandle: throw Error{rocblas_status_invalid_handle};
    case hipErrorNoBinaryForGpu:
    case hipErrorInvalidDeviceFunction:
      warn("this build has no code for the GPU; rebuild with its name in GPU_TARGETS");
      throw Error{rocblas_status_arch_mismatch};
    case hipErrorNoDevice: warn("the HIP runtime finds no GPU"); throw Error{rocblas_status_internal_error};
    default: warn("the HIP runtime failed: ", hipGetErrorString(error)); throw Error{rocblas_status_internal_error};
  }
}

}  // namespace rook

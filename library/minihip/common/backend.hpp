// What the two back ends of minihip share.
#pragma once

#include <hip/hip_runtime_api.h>

#include <new>

namespace minihip {

// Keeps a failure as the thread's last error, and passes it on.
hipError_t report(hipError_t error);

// Runs the body of an API function, which may throw an error code, and reports the outcome.
hipError_t guarded(auto&& body) {
  try {
    body();
    return hipSuccess;
  } catch (const hipError_t& error) {
    return report(error);
  } catch (const std::bad_alloc&) {
    return report(hipErrorOutOfMemory);
  } catch (...) {
    return report(hipErrorUnknown);
  }
}

inline void require(bool condition, hipError_t otherwise = hipErrorInvalidValue) {
  if (!condition) throw hipError_t{otherwise};
}

inline void check(hipError_t error) { require(error == hipSuccess, error); }

// Whether hip_runtime_api.h names this code.
bool is_known_error(int code);

// Each back end defines this. It is cheap, and throws when there is no such device.
const hipDeviceProp_t& properties_of(int device);

}  // namespace minihip

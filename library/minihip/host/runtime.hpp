// What the parts of the host runtime ask of each other. Failures are thrown as hipError_t.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "common/backend.hpp"

namespace minihip {

constexpr int least_threads = 4;  // that run a long launch
constexpr int max_block_threads = 1024;

inline thread_local bool in_user_object_destructor = false;

// Guards the tables of allocations, streams, events and graphs. Work never runs under it. A user object's destructor
// must not call HIP, and is refused here.
[[nodiscard]] std::unique_lock<std::mutex> lock_tables();

// The one T of the process. It is never destroyed, because programs call HIP from their static destructors.
template <class T> T& immortal() {
  static T& object = *new T;
  return object;
}

int current_device();

// What a failed kernel left on the current device. Work is refused with it until the device is reset.
void set_device_fault(hipError_t fault);
void check_device_fault();

void free_device_memory(int device);

// Whether the chip is AMD's. Where ROCm's runtime is stricter or weaker than CUDA's, `host` then follows it.
bool poses_as_amd();

// Runs the work now, or adds it to the stream's capture as a node of that type. Returns whether it was captured.
bool submit(hipStream_t stream, hipGraphNodeType type, std::function<void()> work);

// Refuses a call that a graph could not replay, and spoils the captures that forbid it, as a GPU runtime does.
void forbid_during_capture();

// Runs the destructors of the user objects that this thread has let go. It must not hold the tables' lock.
void destroy_released_objects();

// Runs the body of an API function under that lock.
hipError_t locked(auto&& body) {
  const hipError_t error = guarded([&] {
    const auto lock = lock_tables();
    body();
  });
  destroy_released_objects();
  return error;
}

// The rest needs the tables' lock.

// The live objects of one kind, so that a stale handle gets an error.
template <class T> auto& live() { return immortal<std::unordered_map<T*, std::unique_ptr<T>>>(); }

template <class T> T& valid(T* handle, hipError_t otherwise = hipErrorInvalidHandle) {
  require(live<T>().contains(handle), otherwise);
  return *handle;
}

template <class T> void create(T** handle, T object) {
  require(handle);
  auto owner = std::make_unique<T>(std::move(object));
  T* address = owner.get();
  live<T>().emplace(address, std::move(owner));
  *handle = address;
}

// The graph that a capture fills.
hipGraph_t new_graph();
void add_node(hipGraph_t graph, hipGraphNodeType type, std::function<void()> work);
void destroy_graph(hipGraph_t graph);

}  // namespace minihip

// What the parts of the host runtime ask of each other. Failures are thrown as hipError_t.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "common/backend.hpp"

namespace minihip {

constexpr int multiprocessors = 4;  // few, so that small problems already need several rounds of blocks
constexpr int max_block_threads = 1024;

// Guards the tables of allocations, streams, events and graphs. Work never runs under it.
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

// Runs the work now, or adds it to the stream's capture. Returns whether it was captured.
bool submit(hipStream_t stream, std::function<void()> work);

// Refuses a call that a graph could not replay, and spoils the captures that forbid it, as a GPU runtime does.
void forbid_during_capture();

}  // namespace minihip

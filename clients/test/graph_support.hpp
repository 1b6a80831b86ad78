// Captures, instances, and the device's free memory.
#pragma once

#include <list>

#include "test/support.hpp"

namespace rook::client {

using Graph = Owner<hipGraph_t, hipGraphDestroy>;
using Instance = Owner<hipGraphExec_t, hipGraphExecDestroy>;

// These throw unless all goes well.
Graph capture(hipStream_t stream, const std::function<void()>& calls);
Graph capture(const Handle& handle, const Trial& trial);
Instance instantiate(const Graph& graph);
void update(const Instance& instance, const Graph& graph);

// Launches the instance on the trial's first data, and compares with the reference.
bool expect_replay_right(const Instance& instance, hipStream_t stream, Trial& trial, std::string_view circumstance);

// Captures the trial as the first call of a new handle. The graph must have only kernel, fill and copy nodes, and give
// a direct call's bits: on another stream, as a clone, as a child, as a second instance, after an update, and on new
// data once the handle is gone.
void expect_capturable(Trial& trial);

// One of each kind of call that uses the handle's counters, partial sums or workspace.
std::list<Trial> trials_that_share_memory();
void expect_all_verified(std::list<Trial>& trials);

// Takes all but about that much of the device's memory, as a caching allocator does.
std::vector<DeviceMemory> fill_device(size_t bytes_left);

// Whether that much is free, or becomes so within a few seconds. A runtime may release a graph's objects a bit later.
bool becomes_free(size_t bytes);

}  // namespace rook::client

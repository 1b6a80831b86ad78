// The memory of graphs: how much they take, how long it lasts, and who shares it. Free memory is counted, so a GPU must
// have no other users.
#include <gtest/gtest.h>
#include <unistd.h>

#include <optional>
#include <set>

#include "common/text.hpp"
#include "test/graph_support.hpp"
#include "test/loan.hpp"

namespace rook::client {
namespace {

constexpr size_t mebibyte = size_t{1} << 20;

// It works in place, on a copy of its vectors in the workspace.
Problem trmm_of(int64_t vectors) {
  return with(problem("trmm", "s"), {{"m", large_sizes() ? 256 : 24}, {"n", vectors}});
}

// Loading the kernels, and the runtime's first graph, take memory that does not come back.
size_t free_after_warm_up(const Trial& trial) {
  {
    const Handle handle;
    check(hipGraphLaunch(instantiate(capture(handle, trial)).get(), handle.stream()));
    check(hipDeviceSynchronize());
  }
  usleep(100000);
  return free_device_memory();
}

// The address of the graph's memory, as a loan shows it. The graph leaves `value` in `seen` by way of that memory.
const void* pass_through_loan(const Handle& handle, int value, const DeviceMemory& seen) {
  const Loan loan(handle, 4 * mebibyte);
  check(hipMemsetAsync(loan.data, value, 64, handle.stream()));
  check(hipMemcpyAsync(seen.get(), loan.data, 1, hipMemcpyDeviceToDevice, handle.stream()));
  return loan.data;
}

int replayed_byte(const Instance& instance, const DeviceMemory& seen) {
  check(hipGraphLaunch(instance.get(), nullptr));
  unsigned char byte = 0;
  copy_bytes(&byte, seen.get(), 1);
  return byte;
}

TEST(GraphMemory, EveryKindIsCapturable) {
  for (Trial& trial : trials_that_share_memory()) expect_capturable(trial);
}

TEST(GraphMemory, ReplaysOnAFullDevice) {
  for (const size_t lent_bytes : {size_t{0}, 32 * mebibyte}) {
    const Handle handle(lent_bytes);
    std::list<Trial> trials = trials_that_share_memory();
    if (large_sizes()) trials.emplace_back(with(problem("gemm", "s"), {{"m", 2048}, {"n", 2048}, {"k", 2048}}));
    std::vector<Instance> instances;
    for (const Trial& trial : trials) instances.push_back(instantiate(capture(handle, trial)));
    const auto filling = fill_device(0);
    for (auto instance = instances.begin(); Trial& trial : trials)
      expect_replay_right(*instance++, handle.stream(), trial, "On a full device");
  }
}

// ROCm cannot extend memory where it lies, so there each doubling leaves a block behind.
TEST(GraphMemory, IsNoMoreThanTheLargestCallNeeds) {
  const size_t unit = large_sizes() ? 16 * mebibyte : mebibyte;
  const auto expect_within = [&](std::initializer_list<size_t> sizes, size_t most) {
    const Stream stream = make_stream();
    const Handle user;
    check(rocblas_set_stream(user, stream.get()));
    const size_t before = free_device_memory();
    const Graph graph = capture(stream.get(), [&] {
      for (const size_t size : sizes) borrow_and_return(user, size * unit);
    });
    EXPECT_LE(before - std::min(before, free_device_memory()), (most * unit) + (4 * mebibyte));
  };
  expect_within({16, 3, 16, 9, 16, 16}, 16);
  expect_within({2, 5, 6, 9, 12, 15, 16}, is_amd() ? 4 * 16 : 16);
}

TEST(GraphMemory, ManyCallsShareIt) {
  const Trial trial(trmm_of(large_sizes() ? 8192 : 2048));
  const Handle handle;
  size_t need = 0;
  check(rocblas_start_device_memory_size_query(handle));
  EXPECT_EQ(trial.run(handle), rocblas_status_size_increased);
  check(rocblas_stop_device_memory_size_query(handle, &need));
  const Graph first = capture(handle, trial);  // which loads the kernels
  const size_t before = free_device_memory();
  const Graph graph = capture(handle.stream(), [&] {
    for (int call = 0; call < 100; ++call) check(trial.run(handle));
  });
  EXPECT_LE(before - free_device_memory(), need + (4 * mebibyte));
}

TEST(GraphMemory, AThousandGraphsLeaveItFlat) {
  Trial trial(trmm_of(large_sizes() ? 4096 : 8));
  const size_t before = free_after_warm_up(trial);
  {
    const Handle handle;
    for (int made = 0; made < 1000; ++made) {
      const Instance instance = instantiate(capture(handle, trial));
      if (made % 250 == 0) expect_replay_right(instance, handle.stream(), trial, concat("As graph ", made));
    }
    EXPECT_TRUE(becomes_free(before - (16 * mebibyte)));
  }
  EXPECT_TRUE(becomes_free(before));
}

TEST(GraphMemory, ComesBackWhicheverEndsLast) {
  const Trial trial(trmm_of(large_sizes() ? 4096 : 8));
  const size_t before = free_after_warm_up(trial);
  for (const bool handle_ends_first : {false, true}) {
    std::optional<Handle> handle(std::in_place);
    std::vector<Instance> instances;
    for (int made = 0; made < 8; ++made) {
      const Stream stream = make_stream();
      check(rocblas_set_stream(*handle, stream.get()));
      instances.push_back(instantiate(capture(stream.get(), [&] { check(trial.run(*handle)); })));
      check(hipGraphLaunch(instances.back().get(), stream.get()));
      check(hipStreamSynchronize(stream.get()));
    }
    if (handle_ends_first) handle.reset();
    instances.clear();
    handle.reset();
    EXPECT_TRUE(becomes_free(before)) << (handle_ends_first ? "The handle ended first" : "The graphs ended first");
  }
}

TEST(GraphMemory, OutlastsAReplayThatIsStillRunning) {
  std::list<Trial> trials = trials_that_share_memory();
  trials.emplace_back(trmm_of(large_sizes() ? 32768 : 8));
  const Stream stream = make_stream();
  const DeviceMemory delay = allocate(large_sizes() ? 1024 * mebibyte : 1);
  for (Trial& trial : trials) {
    Instance instance = instantiate(capture(Handle(), trial));
    for (int fill = 0; fill < 50; ++fill)
      check(hipMemsetAsync(delay.get(), 0, large_sizes() ? 1024 * mebibyte : 1, stream.get()));
    check(hipGraphLaunch(instance.get(), stream.get()));
    instance.reset();
    expect_verified(trial, rocblas_status_success, "Destroyed while it ran: ");
  }
}

// llama.cpp's way.
TEST(GraphMemory, AnInstanceUpdatedAHundredTimesStaysRightAndBounded) {
  Trial trmm(trmm_of(large_sizes() ? 4096 : 8));
  Trial gemm(with(problem("gemm", "s"), {{"m", 8}, {"n", 8}, {"k", 3000}}));
  const Handle handle;
  const auto capture_both = [&] {
    return capture(handle.stream(), [&] {
      check(trmm.run(handle));
      check(gemm.run(handle));
    });
  };
  const Instance instance = instantiate(capture_both());
  size_t settled = 0;
  for (int round = 0; round < 100 && !too_many_failures(); ++round) {
    update(instance, capture_both());
    gemm.reset();
    expect_replay_right(instance, handle.stream(), trmm, concat("After update ", round));
    expect_verified(gemm, rocblas_status_success, concat("After update ", round, ": "));
    if (round == 5) settled = free_device_memory();
  }
  EXPECT_TRUE(becomes_free(settled - (8 * mebibyte)));
}

TEST(GraphMemory, LastsInAnInstanceThatAnotherHandlesGraphUpdated) {
  const DeviceMemory seen = allocate(1);
  const auto graph_of = [&](int value) {
    const Handle handle;
    return capture(handle.stream(), [&] { pass_through_loan(handle, value, seen); });
  };
  const Instance instance = instantiate(graph_of(1));
  const size_t before = free_device_memory();
  for (int value = 2; value < 10; ++value) {
    update(instance, graph_of(value));
    EXPECT_EQ(replayed_byte(instance, seen), value);
  }
  EXPECT_GE(free_device_memory() + (64 * mebibyte), before);
}

TEST(GraphMemory, IsSharedByNoTwoGraphsOfAHandle) {
  const Handle handle;
  const DeviceMemory seen = allocate(1);
  const void* memory = nullptr;
  const auto graph_of = [&](int value) {
    return capture(handle.stream(), [&] { memory = pass_through_loan(handle, value, seen); });
  };
  const Instance first = instantiate(graph_of(1));
  update(first, graph_of(2));
  std::set in_use{memory};
  const Instance second = instantiate(graph_of(3));
  in_use.insert(memory);
  const Instance third = instantiate(graph_of(4));
  in_use.insert(memory);
  in_use.insert(Loan(handle, 4 * mebibyte).data);
  EXPECT_EQ(in_use.size(), 4U);
  EXPECT_EQ(replayed_byte(first, seen), 2);
  EXPECT_EQ(replayed_byte(second, seen), 3);
}

TEST(GraphMemory, TwoGraphsOfAHandleRunAtOnce) {
  const Handle handle;
  std::array sets{trials_that_share_memory(), trials_that_share_memory()};
  const std::array streams{make_stream(), make_stream()};
  std::vector<Instance> instances;
  instances.reserve(sets.size());
  for (const auto& trials : sets) {
    instances.push_back(instantiate(capture(handle.stream(), [&] {
      for (const Trial& trial : trials) check(trial.run(handle));
    })));
  }
  for (size_t i = 0; i < 2; ++i) check(hipGraphLaunch(instances[i].get(), streams.at(i).get()));
  for (auto& trials : sets) expect_all_verified(trials);
}

TEST(GraphMemory, BranchesOfOneCaptureHaveTheirOwn) {
  const Handle handle;
  const Stream branch = make_stream();
  const Event event = make_event();
  std::set<const void*> memories;
  capture(handle.stream(), [&] {
    check(hipEventRecord(event.get(), handle.stream()));
    check(hipStreamWaitEvent(branch.get(), event.get(), 0));
    for (hipStream_t stream : {handle.stream(), branch.get(), handle.stream(), branch.get()}) {
      check(rocblas_set_stream(handle, stream));
      memories.insert(Loan(handle, 1000).data);
    }
    check(hipEventRecord(event.get(), branch.get()));
    check(hipStreamWaitEvent(handle.stream(), event.get(), 0));
  });
  EXPECT_EQ(memories.size(), 2U);
}

}  // namespace
}  // namespace rook::client

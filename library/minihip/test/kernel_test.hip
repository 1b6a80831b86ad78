// The host back end's kernel language and settings. clients/test has the runtime API, which both back ends share.
#include <gtest/gtest.h>
#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdlib>
#include <numeric>
#include <thread>
#include <vector>

namespace {

using minihip::launch;

// Gives every lane the sum over its group.
template <int Width> int group_sum(int value) {
  minihip::collective(Width, &value, [](void* const* lanes) {
    int sum = 0;
    for (int lane = 0; lane < Width; ++lane) sum += *static_cast<int*>(lanes[lane]);
    for (int lane = 0; lane < Width; ++lane) *static_cast<int*>(lanes[lane]) = sum;
  });
  return value;
}

hipDeviceProp_t properties() {
  hipDeviceProp_t device{};
  EXPECT_EQ(hipGetDeviceProperties(&device, 0), hipSuccess);
  return device;
}

// Finishes only if that many blocks run at the same time.
hipError_t meet_across_blocks(int blocks) {
  int arrived = 0;
  return launch(blocks, 64, 0, nullptr, [&] {
    if (threadIdx.x == 0) atomicAdd(&arrived, 1);
    while (threadIdx.x == 0 && atomicAdd(&arrived, 0) < blocks) minihip::yield();
    __syncthreads();
  });
}

TEST(Kernel, RunsEveryThreadOnceAndKeepsItsIndexAcrossBarriers) {
  std::vector<int> visits(3 * 4 * 5 * 7 * 3 * 2);
  const auto visit = [&] {
    const unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    ++visits.at(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * (threadIdx.z + blockDim.z * block)));
  };
  ASSERT_EQ(launch({3, 4, 5}, {7, 3, 2}, 0, nullptr, visit), hipSuccess);
  ASSERT_EQ(launch({3, 4, 5}, {7, 3, 2}, 0, nullptr,
                   [&] {
                     visit();
                     __syncthreads();
                     visit();
                   }),
            hipSuccess);
  EXPECT_EQ(visits, std::vector(visits.size(), 3));
}

TEST(Kernel, SharedMemoryStartsAsNanAndReturnedThreadsCountAsArrived) {
  std::vector<float> sums(40);
  const auto reduce = [&] {
    auto* shared = static_cast<float*>(minihip::shared_memory());
    const unsigned me = threadIdx.x;
    shared[me] = std::isnan(shared[me]) && reinterpret_cast<uintptr_t>(shared) % 1024 == 0 ? me : NAN;
    for (unsigned half = 512; half > 0; half /= 2) {
      if (me >= half) return;
      __syncthreads();
      shared[me] += shared[me + half];
    }
    sums[blockIdx.x] = shared[0];
  };
  ASSERT_EQ(launch(sums.size(), 1024, 1024 * sizeof(float), nullptr, reduce), hipSuccess);
  EXPECT_EQ(sums, std::vector(sums.size(), 1023.F * 512));
}

TEST(Kernel, CollectivesOfDifferentWidthsOverlap) {
  std::vector<int> sums(256);
  const auto body = [&] {
    int value = group_sum<1>(threadIdx.x);
    if (threadIdx.x % 128 >= 64) value = group_sum<4>(value) + group_sum<32>(1);
    sums[threadIdx.x] = group_sum<128>(value);
  };
  ASSERT_EQ(launch(1, 256, 0, nullptr, body), hipSuccess);
  std::vector<int> expected(256);
  for (int i = 0; i < 256; ++i)
    for (int j = i / 128 * 128; j < i / 128 * 128 + 128; ++j) expected[i] += j % 128 < 64 ? j : j / 4 * 16 + 6 + 32;
  EXPECT_EQ(sums, expected);
}

TEST(Kernel, YieldLetsLaterThreadsRun) {
  int turn = 99;
  const auto count_down = [&] {
    while (turn != static_cast<int>(threadIdx.x)) minihip::yield();
    --turn;
  };
  ASSERT_EQ(launch(1, 100, 0, nullptr, count_down), hipSuccess);
  EXPECT_EQ(turn, -1);
}

TEST(Kernel, ResidentBlocksMeetWhileSeveralThreadsLaunch) {
  std::vector<std::jthread> threads(6);
  for (auto& thread : threads)
    thread = std::jthread([] {
      for (int i = 0; i < 10; ++i) EXPECT_EQ(meet_across_blocks(properties().multiProcessorCount), hipSuccess);
    });
}

TEST(Kernel, AtomicsHoldAcrossBlocks) {
  unsigned long long sum = 0;
  unsigned bits = 0;
  int owner = 0, firsts = 0;
  const auto body = [&] {
    atomicAdd(&sum, 1ULL << 32);
    atomicOr(&bits, 1U << blockIdx.x % 32);
    atomicAdd(&firsts, atomicExch(&owner, 1) == 0);
  };
  ASSERT_EQ(launch(1000, 64, 0, nullptr, body), hipSuccess);
  EXPECT_EQ(std::tuple(sum, bits, firsts), std::tuple(64000ULL << 32, ~0U, 1));
}

TEST(Kernel, LaunchKeepsToTheChipsLimits) {
  const hipDeviceProp_t device = properties();
  const auto never = [] { ADD_FAILURE(); };
  EXPECT_EQ(minihip::wave_width(), device.warpSize);
  for (const dim3 grid : {dim3(0), dim3(1U << 31), dim3(1, 65536), dim3(1, 1, 65536)})
    EXPECT_EQ(launch(grid, 1, 0, nullptr, never), hipErrorInvalidConfiguration);
  for (const dim3 block : {dim3(0), dim3(1025), dim3(33, 32)})
    EXPECT_EQ(launch(1, block, 0, nullptr, never), hipErrorInvalidConfiguration);
  if (std::string_view(device.gcnArchName).starts_with("gfx")) {
    EXPECT_EQ(launch(1 << 24, 256, 0, nullptr, never), hipErrorInvalidConfiguration);
  }
  EXPECT_EQ(launch(1, 1, device.sharedMemPerBlockOptin + 1, nullptr, never), hipErrorInvalidValue);
  EXPECT_EQ(launch(1, 1, device.sharedMemPerBlockOptin, nullptr, [] {}), hipSuccess);
}

TEST(Kernel, StuckBlockFaultsTheDeviceUntilItIsReset) {
  testing::internal::CaptureStderr();
  const auto stuck = [] {
    while (blockIdx.x == 0) minihip::yield();
    if (threadIdx.x % 2 == 0) return __syncthreads();
    minihip::collective(32, nullptr, [](void* const*) {});
  };
  EXPECT_EQ(launch(2, 64, 0, nullptr, stuck), hipErrorLaunchFailure);
  EXPECT_TRUE(testing::internal::GetCapturedStderr().starts_with("minihip: block (1, 0, 0) can never finish"));
  EXPECT_EQ(hipGetLastError(), hipErrorLaunchFailure);
  EXPECT_EQ(hipDeviceSynchronize(), hipErrorLaunchFailure);
  EXPECT_EQ(meet_across_blocks(1), hipErrorLaunchFailure);
  ASSERT_EQ(hipDeviceReset(), hipSuccess);
  EXPECT_EQ(meet_across_blocks(4), hipSuccess);
}

TEST(Kernel, ForkedChildLaunchesAndExits) {
  ASSERT_EQ(meet_across_blocks(4), hipSuccess);
  EXPECT_EXIT(std::exit(meet_across_blocks(4) != hipSuccess), testing::ExitedWithCode(0), "");
}

// Settings are read once, so each case needs a new process.
TEST(Settings, ChooseTheDeviceCountOrNameTheMistake) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto exit_with_device_count = [](const char* variable, const char* value) {
    setenv(variable, value, 1);
    int count = -1;
    std::exit(hipGetDeviceCount(&count) == (count == 0 ? hipErrorNoDevice : hipSuccess) ? count : 99);
  };
  EXPECT_EXIT(exit_with_device_count("MINIHIP_DEVICES", "3"), testing::ExitedWithCode(3), "");
  EXPECT_EXIT(exit_with_device_count("MINIHIP_DEVICES", "2x"), testing::ExitedWithCode(0), "MINIHIP_DEVICES is '2x'");
  EXPECT_EXIT(exit_with_device_count("MINIHIP_CHIP", "gfx1"), testing::ExitedWithCode(0), "must be one of: cpu sm_80");
}

}  // namespace

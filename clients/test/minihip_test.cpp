// minihip's runtime API, in what its two back ends must agree on.
#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>

#include <array>
#include <future>
#include <numeric>
#include <string>
#include <thread>

#ifndef __HIP_PLATFORM_AMD__  // AMD's runtime is not ours to test

#define ASSERT_HIP(call) ASSERT_EQ(call, hipSuccess)

namespace {

class Minihip : public testing::Test {
 protected:
  using Bytes = std::array<unsigned char, 64>;
  static constexpr size_t size = sizeof(Bytes);

  void SetUp() override {
    ASSERT_HIP(hipStreamCreate(&stream));
    ASSERT_HIP(hipStreamCreateWithFlags(&side, hipStreamNonBlocking));
    ASSERT_HIP(hipEventCreateWithFlags(&event, hipEventDisableTiming));
    ASSERT_HIP(hipMalloc(&memory, size));
    ASSERT_HIP(hipMemset(memory, 0, size));
    ASSERT_HIP(hipDeviceSynchronize());
  }

  void TearDown() override {
    ASSERT_HIP(hipFree(memory));
    ASSERT_HIP(hipEventDestroy(event));
    ASSERT_HIP(hipStreamDestroy(side));
    ASSERT_HIP(hipStreamDestroy(stream));
    hipGetLastError();
  }

  static Bytes all(unsigned char value) {
    Bytes bytes;
    bytes.fill(value);
    return bytes;
  }

  Bytes contents() {
    Bytes bytes = all(0xEE);
    EXPECT_EQ(hipMemcpyWithStream(bytes.data(), memory, size, hipMemcpyDeviceToHost, stream), hipSuccess);
    return bytes;
  }

  static hipStreamCaptureStatus capture_status(hipStream_t of) {
    hipStreamCaptureStatus status{};
    EXPECT_EQ(hipStreamIsCapturing(of, &status), hipSuccess);
    return status;
  }

  // Ends the capture, which must not have run yet, and must fill the memory with `value` at every replay.
  void expect_replays_fill(unsigned char value) {
    hipGraph_t graph = nullptr;
    hipGraphExec_t executable = nullptr;
    ASSERT_HIP(hipStreamEndCapture(stream, &graph));
    ASSERT_HIP(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    ASSERT_HIP(hipGraphDestroy(graph));
    for (int replay = 0; replay < 2; ++replay) {
      EXPECT_EQ(contents(), all(0));
      ASSERT_HIP(hipGraphLaunch(executable, stream));
      EXPECT_EQ(contents(), all(value));
      ASSERT_HIP(hipMemsetAsync(memory, 0, size, stream));
    }
    ASSERT_HIP(hipGraphExecDestroy(executable));
  }

  void expect_spoiled_capture() {
    hipGraph_t graph = nullptr;
    EXPECT_EQ(capture_status(stream), hipStreamCaptureStatusInvalidated);
    EXPECT_EQ(hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureInvalidated);
    EXPECT_EQ(capture_status(stream), hipStreamCaptureStatusNone);
  }

  hipStream_t stream = nullptr, side = nullptr;
  hipEvent_t event = nullptr;
  unsigned char* memory = nullptr;
};

TEST_F(Minihip, DescribesItsDevices) {
  int count = 0, wave_width = 0;
  hipDeviceProp_t device{};
  ASSERT_HIP(hipGetDeviceCount(&count));
  ASSERT_HIP(hipGetDeviceProperties(&device, count - 1));
  ASSERT_HIP(hipDeviceGetAttribute(&wave_width, hipDeviceAttributeWarpSize, count - 1));
  EXPECT_EQ(wave_width, std::string(device.gcnArchName).starts_with("gfx9") ? 64 : 32);
  EXPECT_GE(device.sharedMemPerBlockOptin, 64U * 1024);

  std::array<char, 3> name{};
  ASSERT_HIP(hipDeviceGetName(name.data(), name.size(), count - 1));
  EXPECT_EQ(name.data(), std::string(device.name, 2));
  EXPECT_EQ(hipSetDevice(count), hipErrorInvalidDevice);
  EXPECT_EQ(hipGetDeviceProperties(&device, -1), hipErrorInvalidDevice);
}

TEST_F(Minihip, KeepsEachThreadsLastErrorUntilItIsRead) {
  void* huge = nullptr;
  EXPECT_EQ(hipMalloc(&huge, size_t{1} << 50), hipErrorOutOfMemory);
  ASSERT_HIP(hipDeviceSynchronize());
  std::thread([] { EXPECT_EQ(hipGetLastError(), hipSuccess); }).join();
  EXPECT_EQ(hipPeekAtLastError(), hipErrorOutOfMemory);
  EXPECT_EQ(hipGetLastError(), hipErrorOutOfMemory);
  EXPECT_EQ(hipGetLastError(), hipSuccess);
  EXPECT_STREQ(hipGetErrorName(hipErrorOutOfMemory), "hipErrorOutOfMemory");
  EXPECT_STREQ(hipGetErrorString(static_cast<hipError_t>(998)), "unknown error");
}

TEST_F(Minihip, CopiesAndFillsRowsOnly) {
  Bytes source, expected = all(0);
  std::iota(source.begin(), source.end(), 1);
  ASSERT_HIP(hipMemcpy2DAsync(memory, 16, source.data(), 5, 3, 4, hipMemcpyHostToDevice, stream));
  ASSERT_HIP(hipMemset2DAsync(memory + 8, 16, 0xAB, 2, 4, stream));
  for (int row = 0; row < 4; ++row) {
    std::copy_n(&source[row * 5], 3, &expected[row * 16]);
    std::fill_n(&expected[row * 16 + 8], 2, 0xAB);
  }
  EXPECT_EQ(contents(), expected);
}

TEST_F(Minihip, RefusesBadCopiesAndFrees) {
  Bytes source = all(1);
  EXPECT_EQ(hipMemcpy(memory, nullptr, size, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(memory, source.data(), size, static_cast<hipMemcpyKind>(7)), hipErrorInvalidMemcpyDirection);
  EXPECT_EQ(hipMemcpy2D(memory, 4, source.data(), 8, 8, 2, hipMemcpyHostToDevice), hipErrorInvalidPitchValue);
  EXPECT_EQ(hipMemset(memory, 1, size_t{1} << 40), hipErrorInvalidValue);
  EXPECT_EQ(hipFree(memory + 1), hipErrorInvalidValue);
  EXPECT_EQ(hipFree(nullptr), hipSuccess);
  EXPECT_EQ(contents(), all(0));
}

TEST_F(Minihip, KnowsWhatKindOfMemoryAPointerIsIn) {
  const auto type_of = [](const void* pointer) {
    hipPointerAttribute_t attributes{};
    EXPECT_EQ(hipPointerGetAttributes(&attributes, pointer), hipSuccess);
    return attributes.type;
  };
  char *pinned = nullptr, *managed = nullptr;
  void* mapped = nullptr;
  ASSERT_HIP(hipHostMalloc(&pinned, size, hipHostMallocMapped | hipHostMallocCoherent));
  ASSERT_HIP(hipHostGetDevicePointer(&mapped, pinned, 0));
  ASSERT_HIP(hipMallocManaged(&managed, size));
  EXPECT_EQ(type_of(memory + size - 1), hipMemoryTypeDevice);
  EXPECT_EQ(type_of(mapped), hipMemoryTypeHost);
  EXPECT_EQ(type_of(managed), hipMemoryTypeManaged);
  ASSERT_HIP(hipFree(managed));
  ASSERT_HIP(hipHostFree(pinned));

  alignas(4096) static std::array<char, 4096> page;
  ASSERT_HIP(hipHostRegister(page.data(), page.size(), hipHostRegisterDefault));
  EXPECT_EQ(type_of(page.data()), hipMemoryTypeHost);
  EXPECT_EQ(hipHostRegister(page.data(), page.size(), hipHostRegisterDefault), hipErrorHostMemoryAlreadyRegistered);
  ASSERT_HIP(hipHostUnregister(page.data()));
  EXPECT_EQ(type_of(page.data()), hipMemoryTypeUnregistered);
}

TEST_F(Minihip, EventsOrderAndTimeStreams) {
  hipEvent_t start = nullptr, stop = nullptr;
  ASSERT_HIP(hipEventCreate(&start));
  ASSERT_HIP(hipEventCreate(&stop));
  ASSERT_HIP(hipEventRecord(start, side));
  ASSERT_HIP(hipMemsetAsync(memory, 3, size, side));
  ASSERT_HIP(hipEventRecord(stop, side));
  ASSERT_HIP(hipEventRecord(event, side));
  ASSERT_HIP(hipStreamWaitEvent(stream, event, 0));
  EXPECT_EQ(contents(), all(3));
  EXPECT_EQ(hipStreamQuery(stream), hipSuccess);
  EXPECT_EQ(hipEventQuery(stop), hipSuccess);

  float milliseconds = -1;
  ASSERT_HIP(hipEventElapsedTime(&milliseconds, start, stop));
  EXPECT_GE(milliseconds, 0);
  EXPECT_EQ(hipEventElapsedTime(&milliseconds, start, event), hipErrorInvalidHandle);
  ASSERT_HIP(hipEventDestroy(start));
  ASSERT_HIP(hipEventDestroy(stop));
}

TEST_F(Minihip, GraphOwnsWhatItAllocates) {
  void* scratch = nullptr;
  ASSERT_HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  ASSERT_HIP(hipMallocAsync(&scratch, size, stream));
  ASSERT_HIP(hipMemsetAsync(scratch, 5, size, stream));
  ASSERT_HIP(hipMemcpyDtoDAsync(memory, scratch, size, stream));
  ASSERT_HIP(hipFreeAsync(scratch, stream));
  expect_replays_fill(5);
}

TEST_F(Minihip, GraphThatAllocatesHasNoCopies) {
  void* scratch = nullptr;
  hipGraph_t graph = nullptr, other = nullptr;
  ASSERT_HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  ASSERT_HIP(hipMallocAsync(&scratch, size, stream));
  ASSERT_HIP(hipFreeAsync(scratch, stream));
  ASSERT_HIP(hipStreamEndCapture(stream, &graph));
  EXPECT_EQ(hipGraphClone(&other, graph), hipErrorNotSupported);
  hipGraphNode_t node = nullptr;
  ASSERT_HIP(hipGraphCreate(&other, 0));
  EXPECT_EQ(hipGraphAddChildGraphNode(&node, other, nullptr, 0, graph), hipErrorNotSupported);
  hipGraphExec_t first = nullptr, second = nullptr;
  ASSERT_HIP(hipGraphInstantiateWithFlags(&first, graph, 0));
  EXPECT_EQ(hipGraphInstantiateWithFlags(&second, graph, 0), hipErrorNotSupported);
  hipGraphExecUpdateResult result{};
  EXPECT_EQ(hipGraphExecUpdate(first, other, &node, &result), hipErrorGraphExecUpdateFailure);
  EXPECT_EQ(result, hipGraphExecUpdateErrorTopologyChanged);
  ASSERT_HIP(hipGraphExecDestroy(first));
  ASSERT_HIP(hipGraphDestroy(other));
  ASSERT_HIP(hipGraphDestroy(graph));
}

// After an update, CUDA's instance holds the new graph's objects, and ROCm's still holds the old one's.
TEST_F(Minihip, UserObjectsLastAsLongAsTheirGraphsAndInstances) {
  static std::array<std::promise<void>, 2> ends;
  ends = {};
  const std::array ended{ends[0].get_future(), ends[1].get_future()};
  const auto has_ended = [&](size_t i, int milliseconds) {
    return ended.at(i).wait_for(std::chrono::milliseconds(milliseconds)) == std::future_status::ready;
  };
  std::array<hipGraph_t, 2> graphs{};
  for (size_t i = 0; i < 2; ++i) {
    hipUserObject_t object = nullptr;
    const hipHostFn_t end = [](void* promise) { static_cast<std::promise<void>*>(promise)->set_value(); };
    ASSERT_HIP(hipUserObjectCreate(&object, &ends.at(i), end, 1, hipUserObjectNoDestructorSync));
    ASSERT_HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    ASSERT_HIP(hipMemsetAsync(memory, 1, size, stream));
    ASSERT_HIP(hipStreamEndCapture(stream, &graphs.at(i)));
    ASSERT_HIP(hipGraphRetainUserObject(graphs.at(i), object, 1, hipGraphUserObjectMove));
  }
  hipGraphExec_t instance = nullptr;
  hipGraphNode_t culprit = nullptr;
  hipGraphExecUpdateResult result{};
  ASSERT_HIP(hipGraphInstantiateWithFlags(&instance, graphs[0], 0));
  ASSERT_HIP(hipGraphDestroy(graphs[0]));
  EXPECT_FALSE(has_ended(0, 20));
  ASSERT_HIP(hipGraphExecUpdate(instance, graphs[1], &culprit, &result));
  ASSERT_HIP(hipGraphDestroy(graphs[1]));
  hipDeviceProp_t device{};
  ASSERT_HIP(hipGetDeviceProperties(&device, 0));
  const size_t kept = std::string(device.gcnArchName).starts_with("gfx") ? 0 : 1;
  EXPECT_TRUE(has_ended(1 - kept, 10000));
  EXPECT_FALSE(has_ended(kept, 20));
  ASSERT_HIP(hipGraphExecDestroy(instance));
  EXPECT_TRUE(has_ended(kept, 10000));
}

TEST_F(Minihip, CaptureFollowsEventsToOtherStreams) {
  ASSERT_HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  ASSERT_HIP(hipMemsetAsync(memory, 1, size, stream));
  ASSERT_HIP(hipEventRecord(event, stream));
  ASSERT_HIP(hipStreamWaitEvent(side, event, 0));
  EXPECT_EQ(capture_status(side), hipStreamCaptureStatusActive);
  ASSERT_HIP(hipMemsetAsync(memory, 2, size, side));
  ASSERT_HIP(hipEventRecord(event, side));
  ASSERT_HIP(hipStreamWaitEvent(stream, event, 0));
  expect_replays_fill(2);
  EXPECT_EQ(capture_status(side), hipStreamCaptureStatusNone);
}

TEST_F(Minihip, WaitingSpoilsACapture) {
  ASSERT_HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  EXPECT_EQ(hipStreamSynchronize(stream), hipErrorStreamCaptureUnsupported);
  expect_spoiled_capture();
}

TEST_F(Minihip, AllocatingSpoilsACaptureUnlessTheThreadIsRelaxed) {
  void* block = nullptr;
  hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
  ASSERT_HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  ASSERT_HIP(hipThreadExchangeStreamCaptureMode(&mode));
  EXPECT_EQ(hipMalloc(&block, size), hipSuccess);
  ASSERT_HIP(hipThreadExchangeStreamCaptureMode(&mode));
  EXPECT_EQ(capture_status(stream), hipStreamCaptureStatusActive);

  void* refused = nullptr;
  EXPECT_EQ(hipMalloc(&refused, size), hipErrorStreamCaptureUnsupported);
  expect_spoiled_capture();
  ASSERT_HIP(hipFree(block));
}

}  // namespace

#endif

// Streams, events and graphs. Work runs when it is submitted, so a stream matters only while it captures, and the order
// of submission is a valid order for replay. The rules of capture are a GPU's, so that breaking them shows here too.
#include <chrono>
#include <optional>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include "host/runtime.hpp"

using namespace minihip;

namespace {

using Steps = std::vector<std::function<void()>>;
using Clock = std::chrono::steady_clock;

struct Capture {
  hipStream_t origin;
  hipStreamCaptureMode mode;
  unsigned long long id;
  std::thread::id thread = std::this_thread::get_id();
  bool spoiled = false;
  Steps steps{};

  [[noreturn]] void spoil(hipError_t cause) {
    spoiled = true;
    throw hipError_t{cause};
  }
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): HIP chose these names.
struct ihipStream_t {
  unsigned flags = hipStreamDefault;
  int device = 0;
  std::shared_ptr<Capture> capture{};
};

struct ihipEvent_t {
  unsigned flags;
  std::optional<Clock::time_point> time{};          // if it was last recorded outside a capture
  std::optional<std::weak_ptr<Capture>> capture{};  // if it was last recorded inside one
};

struct ihipGraph {
  std::shared_ptr<const Steps> steps;
};

struct hipGraphExec : ihipGraph {};
// NOLINTEND(readability-identifier-naming)

namespace {

// The live objects of one kind, so that a stale handle gets an error. All of these need the tables' lock.
template <class T> auto& live() { return immortal<std::unordered_map<T*, std::unique_ptr<T>>>(); }

template <class T> T& valid(T* handle) {
  require(live<T>().contains(handle), std::is_base_of_v<ihipGraph, T> ? hipErrorInvalidValue : hipErrorInvalidHandle);
  return *handle;
}

template <class T> void create(T** handle, T object) {
  require(handle);
  auto owner = std::make_unique<T>(std::move(object));
  T* address = owner.get();
  live<T>()[address] = std::move(owner);
  *handle = address;
}

template <class T> void destroy(T* handle) { live<T>().erase(&valid(handle)); }

bool is_null_stream(hipStream_t stream) { return !stream || stream == hipStreamLegacy; }

ihipStream_t& resolve(hipStream_t stream) {
  if (is_null_stream(stream)) return immortal<ihipStream_t>();
  if (stream != hipStreamPerThread) return valid(stream);
  thread_local hipStream_t own = nullptr;
  if (!own) create(&own, {hipStreamDefault, current_device()});
  return *own;
}

// The capture that new work on this stream belongs to, if any.
std::shared_ptr<Capture> capture_for(hipStream_t stream) {
  if (is_null_stream(stream))
    for (const auto& [handle, other] : live<ihipStream_t>())
      if (other->capture && other->flags != hipStreamNonBlocking && other->device == current_device())
        other->capture->spoil(hipErrorStreamCaptureImplicit);
  const auto& capture = resolve(stream).capture;
  require(!capture || !capture->spoiled, hipErrorStreamCaptureInvalidated);
  return capture;
}

void stop_capturing(const std::shared_ptr<Capture>& capture) {
  for (const auto& [handle, stream] : live<ihipStream_t>())
    if (stream->capture == capture) stream->capture = nullptr;
}

const ihipEvent_t& finished(hipEvent_t event) {
  if (valid(event).capture) {
    if (const auto capture = event->capture->lock()) capture->spoil(hipErrorCapturedEvent);
    throw hipErrorCapturedEvent;
  }
  check_device_fault();
  return *event;
}

hipError_t locked(auto&& body) {
  return guarded([&] {
    const auto lock = lock_tables();
    body();
  });
}

hipError_t waiting(auto&& body) {
  const hipError_t error = locked(body);
  return error == hipSuccess ? guarded(forbid_during_capture) : error;
}

thread_local hipStreamCaptureMode thread_mode = hipStreamCaptureModeGlobal;

bool is_mode(hipStreamCaptureMode mode) { return static_cast<unsigned>(mode) <= hipStreamCaptureModeRelaxed; }

}  // namespace

bool minihip::submit(hipStream_t stream, std::function<void()> work) {
  check_device_fault();
  auto lock = lock_tables();
  if (const auto capture = capture_for(stream)) {
    capture->steps.push_back(std::move(work));
    return true;
  }
  lock.unlock();
  work();
  return false;
}

void minihip::forbid_during_capture() {
  if (thread_mode == hipStreamCaptureModeRelaxed) return;
  const auto lock = lock_tables();
  for (const auto& [handle, stream] : live<ihipStream_t>()) {
    Capture* capture = stream->capture.get();
    if (!capture || capture->mode == hipStreamCaptureModeRelaxed) continue;
    const bool both_global = capture->mode == hipStreamCaptureModeGlobal && thread_mode == hipStreamCaptureModeGlobal;
    if (both_global || capture->thread == std::this_thread::get_id()) capture->spoil(hipErrorStreamCaptureUnsupported);
  }
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return locked([&] {
    require(flags <= hipStreamNonBlocking);
    create(stream, {flags, current_device()});
  });
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  return locked([&] {
    require(flags);
    *flags = resolve(stream).flags;
  });
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return locked([&] {
    if (const auto capture = valid(stream).capture; capture && capture->origin == stream) stop_capturing(capture);
    destroy(stream);
  });
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return waiting([&] {
    if (const auto capture = capture_for(stream)) capture->spoil(hipErrorStreamCaptureUnsupported);
    check_device_fault();
  });
}

hipError_t hipStreamQuery(hipStream_t stream) { return hipStreamSynchronize(stream); }

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return locked([&] {
    require(flags <= hipEventWaitExternal);
    const auto ours = capture_for(stream);
    if (!valid(event).capture) {
      if (ours && event->time && flags != hipEventWaitExternal) ours->spoil(hipErrorStreamCaptureIsolation);
      return;
    }
    const auto theirs = event->capture->lock();
    require(theirs != nullptr);
    if (is_null_stream(stream)) theirs->spoil(hipErrorStreamCaptureImplicit);
    if (ours && ours != theirs) ours->spoil(hipErrorStreamCaptureMerge);
    resolve(stream).capture = theirs;
  });
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return locked([&] { create(event, {flags}); });
}
hipError_t hipEventDestroy(hipEvent_t event) {
  return locked([&] { destroy(event); });
}
hipError_t hipEventSynchronize(hipEvent_t event) {
  return waiting([&] { finished(event); });
}
hipError_t hipEventQuery(hipEvent_t event) { return hipEventSynchronize(event); }

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return locked([&] {
    const unsigned flags = valid(event).flags;
    const auto capture = capture_for(stream);
    *event = capture ? ihipEvent_t{flags, std::nullopt, capture} : ihipEvent_t{flags, Clock::now()};
  });
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  const auto time_of = [](hipEvent_t event) {
    const auto& time = finished(event).time;
    if (!time || event->flags & hipEventDisableTiming) throw hipErrorInvalidHandle;
    return *time;
  };
  return locked([&] {
    require(milliseconds);
    *milliseconds = std::chrono::duration<float, std::milli>(time_of(stop) - time_of(start)).count();
  });
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return locked([&] {
    static unsigned long long last_id = 0;
    require(is_mode(mode));
    require(!is_null_stream(stream), hipErrorStreamCaptureUnsupported);
    ihipStream_t& origin = resolve(stream);
    require(!origin.capture, hipErrorIllegalState);
    origin.capture = std::make_shared<Capture>(Capture{&origin, mode, ++last_id});
  });
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  return locked([&] {
    require(graph);
    *graph = nullptr;
    const auto capture = resolve(stream).capture;
    require(capture != nullptr, hipErrorIllegalState);
    require(capture->origin == &resolve(stream), hipErrorStreamCaptureUnmatched);
    require(capture->mode == hipStreamCaptureModeRelaxed || capture->thread == std::this_thread::get_id(),
            hipErrorStreamCaptureWrongThread);
    stop_capturing(capture);
    require(!capture->spoiled, hipErrorStreamCaptureInvalidated);
    create(graph, {std::make_shared<const Steps>(std::move(capture->steps))});
  });
}

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id) {
  return locked([&] {
    require(status);
    const auto& capture = resolve(stream).capture;
    *status = hipStreamCaptureStatusNone;
    if (!capture) return;
    *status = capture->spoiled ? hipStreamCaptureStatusInvalidated : hipStreamCaptureStatusActive;
    if (id) *id = capture->id;
  });
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  return guarded([&] {
    require(mode && is_mode(*mode));
    std::swap(*mode, thread_mode);
  });
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph, unsigned long long) {
  return locked([&] { create(executable, {valid(graph)}); });
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  return guarded([&] {
    auto lock = lock_tables();
    const auto steps = valid(executable).steps;
    lock.unlock();
    submit(stream, [steps] {
      for (const auto& step : *steps) step();
    });
  });
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  return locked([&] { destroy(graph); });
}
hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  return locked([&] { destroy(executable); });
}

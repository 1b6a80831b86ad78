// Streams, events and captures. Work runs when it is submitted, so a stream matters only while it captures, and the
// order of submission is a valid order for replay. The rules of capture are a GPU's, so that breaking them shows here
// too.
#include <chrono>
#include <optional>
#include <thread>
#include <utility>

#include "host/runtime.hpp"

using namespace minihip;

namespace {

using Clock = std::chrono::steady_clock;

struct Capture {
  hipStream_t origin;
  hipStreamCaptureMode mode;
  unsigned long long id;
  hipGraph_t graph;
  std::thread::id thread = std::this_thread::get_id();
  bool spoiled = false;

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
  hipStream_t stream = nullptr;                     // on which it was
};
// NOLINTEND(readability-identifier-naming)

namespace {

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

// ROCm looks at the stream that recorded an event, and may crash if that is hipStreamLegacy.
void refuse_as_rocm(const ihipEvent_t& awaited) {
  if (awaited.stream == hipStreamLegacy) set_device_fault(hipErrorIllegalAddress);
  const bool is_capturing = live<ihipStream_t>().contains(awaited.stream) && awaited.stream->capture;
  require(!is_capturing, hipErrorStreamCaptureIsolation);
}

hipError_t waiting(auto&& body) {
  const hipError_t error = locked(body);
  return error == hipSuccess ? guarded(forbid_during_capture) : error;
}

thread_local hipStreamCaptureMode thread_mode = hipStreamCaptureModeGlobal;

bool is_mode(hipStreamCaptureMode mode) { return static_cast<unsigned>(mode) <= hipStreamCaptureModeRelaxed; }

}  // namespace

bool minihip::submit(hipStream_t stream, hipGraphNodeType type, std::function<void()> work) {
  check_device_fault();
  auto lock = lock_tables();
  if (const auto capture = capture_for(stream)) {
    add_node(capture->graph, type, std::move(work));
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
    if (const auto capture = valid(stream).capture; capture && capture->origin == stream) {
      stop_capturing(capture);
      destroy_graph(capture->graph);
    }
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
      if (poses_as_amd()) refuse_as_rocm(*event);
      return;
    }
    const auto theirs = event->capture->lock();
    require(theirs != nullptr);
    if (is_null_stream(stream)) theirs->spoil(hipErrorStreamCaptureImplicit);
    if (ours && ours != theirs) ours->spoil(hipErrorStreamCaptureMerge);
    resolve(stream).capture = theirs;
  });
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  return guarded([&] {
    require(function);
    submit(stream, hipGraphNodeTypeHost, [=] { function(data); });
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
    *event = capture ? ihipEvent_t{flags, std::nullopt, capture} : ihipEvent_t{flags, Clock::now(), {}, stream};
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
    origin.capture = std::make_shared<Capture>(Capture{&origin, mode, ++last_id, new_graph()});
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
    if (capture->spoiled) destroy_graph(capture->graph);
    require(!capture->spoiled, hipErrorStreamCaptureInvalidated);
    *graph = capture->graph;
  });
}

// Nodes run in the order in which they were added, so the next one need name none.
hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id,
                                      hipGraph_t* graph, const hipGraphNode_t** dependencies,
                                      size_t* dependency_count) {
  return locked([&] {
    require(status);
    const auto& capture = resolve(stream).capture;
    *status = hipStreamCaptureStatusNone;
    if (!capture) return;
    *status = capture->spoiled ? hipStreamCaptureStatusInvalidated : hipStreamCaptureStatusActive;
    if (id) *id = capture->id;
    if (graph) *graph = capture->graph;
    if (dependencies) *dependencies = nullptr;
    if (dependency_count) *dependency_count = 0;
  });
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  return guarded([&] {
    require(mode && is_mode(*mode));
    std::swap(*mode, thread_mode);
  });
}

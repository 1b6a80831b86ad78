// Stacks that one CPU thread switches between. Boost's raw switch lets any fiber jump straight to any other.
#pragma once

#include <sys/mman.h>

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>
#include <new>

#ifdef __has_feature
#define MINIHIP_HAS_FEATURE(name) __has_feature(name)
#else
#define MINIHIP_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || MINIHIP_HAS_FEATURE(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define MINIHIP_UNDER_ASAN(statement) statement
#else
#define MINIHIP_UNDER_ASAN(statement)
#endif

namespace minihip {

class Fiber {
 public:
  // Stands for the CPU thread's own stack.
  Fiber() = default;

  // A new stack that will run `Body`, which never returns. Fibers with different numbers use different cache sets.
  template <void (*Body)()> void prepare(size_t number) {
    constexpr int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
    void* memory = mmap(nullptr, guard_bytes + stack_bytes, PROT_NONE, flags, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    mapping_ = static_cast<char*>(memory);
    char* bottom = mapping_ + guard_bytes;
    if (mprotect(bottom, stack_bytes, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
    bottom_ = bottom;
    size_ = stack_bytes - number * 5 % 64 * 64;
    context_ = boost::context::detail::make_fcontext(bottom + size_, size_, [](Transfer transfer) {
      arrive(transfer, nullptr);
      Body();
    });
  }

  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  ~Fiber() {
    if (!mapping_) return;
    MINIHIP_UNDER_ASAN(__asan_unpoison_memory_region(mapping_ + guard_bytes, stack_bytes));
    munmap(mapping_, guard_bytes + stack_bytes);
  }

  // Call on the running fiber. Returns when some fiber switches back.
  void switch_to(Fiber& next) {
    void* fake_stack = nullptr;
    MINIHIP_UNDER_ASAN(__sanitizer_start_switch_fiber(&fake_stack, next.bottom_, next.size_));
    arrive(boost::context::detail::jump_fcontext(next.context_, this), fake_stack);
  }

 private:
  using Transfer = boost::context::detail::transfer_t;

  static constexpr size_t guard_bytes = size_t{64} * 1024;
  static constexpr size_t stack_bytes = size_t{128} * 1024 MINIHIP_UNDER_ASAN(*4);

  static void arrive(Transfer transfer, [[maybe_unused]] void* fake_stack) {
    Fiber& previous = *static_cast<Fiber*>(transfer.data);
    previous.context_ = transfer.fctx;
    MINIHIP_UNDER_ASAN(__sanitizer_finish_switch_fiber(fake_stack, &previous.bottom_, &previous.size_));
  }

  boost::context::detail::fcontext_t context_ = nullptr;
  char* mapping_ = nullptr;
  const void* bottom_ = nullptr;
  size_t size_ = 0;
};

}  // namespace minihip

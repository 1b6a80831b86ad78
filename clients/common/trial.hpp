// A problem with its data in memory, ready to run and to be checked.
#pragma once

#include <functional>

#include "common/device.hpp"
#include "common/routine.hpp"

namespace rook::client {

// Gives element (i, j) of a vector or matrix, in place of the random value that it is passed.
using Source = std::function<Value(Slot, int64_t i, int64_t j, Value random)>;

struct Verdict {
  std::string fault;                // empty if all is well
  std::vector<double> norm_errors;  // for each output, the relative error in the Frobenius norm
  double reference_us = 0;
};

// Every byte that the routine must not read is part of a NaN: guards around each operand, the gaps that steps and
// strides leave, unstored triangles, and operands that a zero scalar makes unread. verify() checks that none changed.
class Trial {
 public:
  explicit Trial(const Problem& fitted, Source source = {});

  Problem problem;  // whatever does not move an operand may be changed between runs, such as the solution index

  // For data with an infinity or else a NaN, which the zeros of the reference's whole matrices would spread too far. It
  // then computes with a huge number instead. The results that this reaches must be NaN, or the infinity of their sign,
  // and all others must be right.
  bool traces_non_finite = false;

  [[nodiscard]] Call call() const { return bind(problem, pointers_); }
  [[nodiscard]] rocblas_status run(const Handle& handle) const;
  void reset();   // puts the first data back
  void redraw();  // puts other data in the same device memory
  void poison();  // makes the first data of every vector and matrix NaN, which only a quick return leaves as it is

  // Whether that many runs on the first data all give the same bits.
  bool repeats(const Handle& handle, int64_t runs);

  void fetch();  // waits for the device and reads every operand back, for the three functions below
  [[nodiscard]] Value at(Slot slot, int64_t i = 0, int64_t j = 0, int64_t member = 0) const;
  [[nodiscard]] bool changed(Slot slot) const;
  [[nodiscard]] bool repeated() const;  // whether every byte is as in the last result found right

  Verdict verify();  // fetches, and compares with the reference unless the result is a repeat

  // Throws unless `copies` trials fit in memory.
  static void require_room(const Problem& problem, bool with_reference, double copies = 1);

 private:
  struct Buffer {
    Layout layout;
    int64_t guard = 0;  // bytes before the operand
    bool written = false;
    std::vector<std::byte> before{}, after{}, verified{};
    DeviceMemory device{};  // an operand on the host is passed in `after`
    std::vector<std::byte*> members{};
    DeviceMemory device_members{};

    [[nodiscard]] int64_t position(int64_t member, int64_t i, int64_t j) const {
      return guard + (layout.offset(member, i, j) * layout.type->size);
    }
    [[nodiscard]] Matrix input(int64_t member) const;
    void poison();
    void* place(bool managed);
    void reset();
    void fetch();
  };

  void fill(Buffer& buffer) const;
  void make_finite(Matrix& input);
  void compute_reference();
  void compare(const Layout& output, std::vector<std::byte>& rest, Verdict& verdict) const;
  [[nodiscard]] const Buffer& buffer(Slot slot) const { return buffers_[buffer_of_[slot]]; }

  Source source_;
  uint64_t draws_ = 0;
  std::vector<Layout> layouts_;
  std::vector<Buffer> buffers_;
  PerSlot<size_t> buffer_of_;
  PerSlot<void*> pointers_;
  std::vector<Operands> expected_;  // the outputs of each member, once computed
  bool traces_nan_ = false;
  double reference_us_ = 0;
};

}  // namespace rook::client

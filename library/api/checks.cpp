#include "api/checks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace rook {
namespace {

double real(Size size) { return static_cast<double>(size); }

// The bytes of a batch, from its lowest address to its highest. Doubles cannot overflow, and are exact for any memory.
struct Span {
  double before_pointer, length;

  static Span of(const Checks::Described& described, Size batch_count) {
    const auto& [operand, shape, use] = described;
    const auto across = [](Size count, double step) { return count > 1 ? real(count - 1) * step : 0; };
    const double size = bytes_of(operand->type), members = across(batch_count, real(operand->stride));
    const double step = shape.layout == Shape::Layout::packed ? real(shape.rows) / 2 : std::abs(real(operand->step));
    return {size * (std::max(0.0, -members) - real(operand->offset)),
            size * (real(shape.height()) + across(shape.columns, step) + std::abs(members))};
  }
};

}  // namespace

bool fetch(Queue& queue, Scalar& scalar) {
  if (scalar.pointer == nullptr) return true;
  if (bytes_of(scalar.type) == 0 || scalar.type == types::i8) return false;
  alignas(double) std::byte bytes[sizeof(Complex<double>)];
  if (queue.host_pointers) {
    std::memcpy(bytes, scalar.pointer, bytes_of(scalar.type));
  } else {
    if (queue.capturing()) return false;
    queue.read(bytes, scalar.pointer, bytes_of(scalar.type));
  }
  with_blas_type<Half, Bfloat16, std::int32_t>(scalar.type, [&](auto value) {
    std::memcpy(&value, bytes, sizeof value);
    scalar.value = convert<Complex<double>>(value);
  });
  scalar.pointer = nullptr;
  return true;
}

Checks& Checks::scalars(bool may_differ) {
  const std::span factors(scalars_, scalar_count_);
  bool per_member = false;
  for (const Factor& factor : factors) {
    const auto [scalar, needed] = factor;
    if (may_differ && batched()) scalar->stride = &factor == scalars_ ? handle_.alpha_stride : handle_.beta_stride;
    per_member |= scalar->stride != 0;
    if (needed) {
      pointer(scalar->pointer);
    } else {
      *scalar = {.type = scalar->type};
    }
  }
  if (handle_.queue.sizing()) {
    // Never read: it only makes planning treat the value as unknown.
    for (const auto [scalar, needed] : factors) scalar->pointer = needed ? this : nullptr;
  }
  require(!(batched() && per_member && host_pointers()), rocblas_status_not_implemented);
  if (verdict_) return *this;
  // Whether a null operand is an error depends on the scalars, which is worth a wait for the device.
  const auto is_null = [](const Described& described) { return described.operand->data == nullptr; };
  if (handle_.queue.host_pointers || (!per_member && std::ranges::any_of(described(), is_null))) {
    for (const Factor factor : factors) fetch(handle_.queue, *factor.scalar);
  }
  return *this;
}

// The limits are beyond any memory, and leave the planners bits to spare for padding and copies. Elements that a zero
// step or stride repeats count towards the second.
Checks& Checks::spans() {
  constexpr double longest_span = 0x1p52, most_bytes = 0x1p56;
  for (const Described& each : described()) {
    const double bytes =
        bytes_of(each.operand->type) * real(each.shape.height()) * real(each.shape.columns) * real(batch_count_);
    require(bytes == 0 || (Span::of(each, batch_count_).length < longest_span && bytes < most_bytes),
            rocblas_status_invalid_size);
  }
  return *this;
}

Checks& Checks::operands() {
  if (past_sizes().spans().verdict_) return *this;
  // Scalars that are still unknown here cannot be waited for. A null operand is then taken to be unneeded.
  const auto is_unknown = [](Factor factor) { return factor.scalar->pointer != nullptr; };
  const bool undecidable = !handle_.queue.host_pointers && std::any_of(scalars_, scalars_ + scalar_count_, is_unknown);
  for (const Described& each : described()) {
    Scalar* factor = each.use.factor;
    if (each.operand->data != nullptr || (factor != nullptr && factor->is(0))) continue;
    if (undecidable && factor != nullptr) {
      *factor = {.type = factor->type};
    } else {
      require(false, undecidable && may_leave_output_ ? rocblas_status_success : rocblas_status_invalid_pointer);
    }
  }
  return *this;
}

void Checks::move_scalars_out_of_outputs() {
  Queue& queue = handle_.queue;
  if (queue.host_pointers || queue.sizing()) return;
  for (std::size_t i = 0; i < scalar_count_; ++i) {
    Scalar& scalar = *scalars_[i].scalar;
    const auto holds_it = [&](const Described& each) {
      if (!each.use.written || each.operand->indirect) return false;
      const auto distance = std::bit_cast<Size>(scalar.pointer) - std::bit_cast<Size>(each.operand->data);
      const Span span = Span::of(each, batch_count_);
      return real(distance) >= -span.before_pointer && real(distance) < span.length - span.before_pointer;
    };
    if (scalar.pointer == nullptr || scalar.stride != 0 || std::ranges::none_of(described(), holds_it)) continue;
    void* copy = queue.scratch()->scalars[i];
    must(hipMemcpyAsync(copy, scalar.pointer, bytes_of(scalar.type), hipMemcpyDeviceToDevice, queue.stream));
    scalar.pointer = copy;
  }
}

rocblas_status Checks::status() const {
  const rocblas_status verdict = verdict_.value_or(rocblas_status_success);
  const bool silent = handle_.queue.sizing() && (verdict == rocblas_status_success || !reports_while_sizing_);
  return silent ? rocblas_status_size_unchanged : verdict;
}

}  // namespace rook

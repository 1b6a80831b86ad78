#include "api/checks.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace rook {

bool fetch(Queue& queue, Scalar& scalar) {
  if (scalar.pointer == nullptr) return true;
  if (bytes_of(scalar.type) == 0 || scalar.type == types::i8) return false;
  alignas(double) std::byte bytes[sizeof(Complex<double>)];
  if (queue.host_pointers) {
    std::memcpy(bytes, scalar.pointer, bytes_of(scalar.type));
  } else {
    if (queue.capturing()) return false;
    must(hipMemcpyAsync(bytes, scalar.pointer, bytes_of(scalar.type), hipMemcpyDefault, queue.stream));
    must(hipStreamSynchronize(queue.stream));
  }
  with_blas_type<Half, Bfloat16, std::int32_t>(scalar.type, [&](auto value) {
    std::memcpy(&value, bytes, sizeof value);
    scalar.value = convert<Complex<double>>(value);
  });
  scalar.pointer = nullptr;
  return true;
}

Checks& Checks::scalars() {
  const std::span factors(scalars_, scalar_count_);
  for (const auto [scalar, needed] : factors) {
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
  if (verdict_) return *this;
  // Whether a null operand is an error depends on the scalars, which is worth a wait for the device.
  const auto is_null = [](const Described& described) { return described.operand->data == nullptr; };
  const bool per_member = entry_.form != Form::plain && (handle_.alpha_stride != 0 || handle_.beta_stride != 0);
  if (handle_.queue.host_pointers || (!per_member && std::ranges::any_of(described(), is_null))) {
    for (const Factor factor : factors) fetch(handle_.queue, *factor.scalar);
  }
  return *this;
}

Checks& Checks::batch_scalars(Scalar& alpha, Scalar* beta) {
  if (entry_.form == Form::plain) return *this;
  alpha.stride = handle_.alpha_stride;
  if (beta != nullptr) beta->stride = handle_.beta_stride;
  const bool shared = alpha.stride == 0 && (beta == nullptr || beta->stride == 0);
  return require(shared || !handle_.queue.host_pointers, rocblas_status_not_implemented);
}

// The limits are beyond any memory, and leave the planners bits to spare for padding and copies. Elements that a zero
// step or stride repeats count towards the second.
Checks& Checks::spans() {
  constexpr double longest_span = 0x1p52, most_bytes = 0x1p56;
  const auto real = [](Size size) { return static_cast<double>(size); };
  const auto span = [&](Size count, Size step) { return count > 1 ? std::abs(real(count - 1) * real(step)) : 0; };
  for (const auto& [operand, shape, use] : described()) {
    const Size step = shape.layout == Shape::Layout::packed ? shape.rows / 2 : operand->step;
    const double size = bytes_of(operand->type), height = real(shape.height());
    const double bytes = size * height * real(shape.columns) * real(batch_count_);
    const double length = size * (height + span(shape.columns, step) + span(batch_count_, operand->stride));
    require(bytes == 0 || (length < longest_span && bytes < most_bytes), rocblas_status_invalid_size);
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

rocblas_status Checks::status() const {
  const rocblas_status verdict = verdict_.value_or(rocblas_status_success);
  const bool silent = handle_.queue.sizing() && (verdict == rocblas_status_success || !reports_while_sizing_);
  return silent ? rocblas_status_size_unchanged : verdict;
}

}  // namespace rook

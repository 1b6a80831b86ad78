#include "api/checks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace rook {
namespace {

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

// HIP 6 fails on such a pointer, and later versions call it unregistered.
bool is_plain_host_memory(const void* pointer) {
  hipPointerAttribute_t attributes{};
  return !succeeds(hipPointerGetAttributes(&attributes, pointer)) || attributes.type == hipMemoryTypeUnregistered;
}

}  // namespace

Checks& Checks::resolve_scalars(bool may_differ) {
  const std::span factors(scalars_, scalar_count_);
  bool per_member = false;
  for (const DescribedScalar& factor : factors) {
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
  if (handle_.queue.host_pointers || std::ranges::any_of(described(), is_null)) {
    for (const DescribedScalar factor : factors) fetch(handle_.queue, *factor.scalar, batch_count_);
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
  for (const Described& each : described()) {
    const Scalar* factor = each.use.factor;
    if (each.operand->data != nullptr || (factor != nullptr && factor->is(0))) continue;
    if (!host_pointers() && scalar_count_ > 0 && handle_.queue.capturing()) {
      warn("an operand is null, and a capture cannot wait for the device's scalars to show that it is not needed");
    }
    return require(false, rocblas_status_invalid_pointer);
  }
  return *this;
}

void Checks::move_scalars_out_of_outputs() {
  if (host_pointers() || handle_.queue.sizing()) return;
  Scalar* exposed[std::extent_v<decltype(scalars_)>];
  std::size_t count = 0;
  for (const auto [scalar, needed] : std::span(scalars_, scalar_count_)) {
    if (scalar->pointer != nullptr && entry_.finds_scalars && is_plain_host_memory(scalar->pointer))
      read_on_host(*scalar);
    if (scalar->pointer == nullptr) continue;
    const Operand values = rook::operand(scalar->pointer, scalar->type, 1, scalar->stride, false);
    const Span its = Span::of({&values, Shape::vector(1), input}, batch_count_);
    const auto may_hold_it = [&](const Described& each) {
      if (!each.use.written) return false;
      if (each.operand->indirect) return !entry_.is_private || entry_.finds_scalars;
      const Span output = Span::of(each, batch_count_);
      const double distance = real(std::bit_cast<Size>(values.data) - std::bit_cast<Size>(each.operand->data));
      const double start = distance - its.before_pointer + output.before_pointer;  // from the output's lowest byte
      return start < output.length && start + its.length > 0;
    };
    if (std::ranges::any_of(described(), may_hold_it)) exposed[count++] = scalar;
  }
  if (count > 0) copies_.emplace(handle_.queue, std::span(exposed, count), batch_count_);
}

rocblas_status Checks::status() const {
  const rocblas_status verdict = verdict_.value_or(rocblas_status_success);
  const bool silent = handle_.queue.sizing() && (verdict == rocblas_status_success || !reports_while_sizing_);
  return silent ? rocblas_status_size_unchanged : verdict;
}

}  // namespace rook

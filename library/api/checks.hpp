// Argument checks. One walk over a description gathers the facts; the routine then names the checks in its own order.
#pragma once

#include <functional>
#include <span>

#include "api/handle.hpp"
#include "kernels/common/scalars.hpp"
#include "routines/description.hpp"

namespace rook {

class Checks {
 public:
  struct Described {
    const Operand* operand;
    Shape shape;
    Use use;
  };

  Checks(Handle& handle, const Entry& entry, auto& routine) : handle_(handle), entry_(entry) {
    routine.describe(*this);
    routine.check(*this);
  }

  // The walk. A `type_name` is where an _ex form logs the argument's type.

  void option(Name, Op op, bool allowed = true) {
    options_valid_ &= allowed && op >= rocblas_operation_none && op <= rocblas_operation_conjugate_transpose;
  }
  void option(Name, Fill fill) { options_valid_ &= is_one_of(fill, {rocblas_fill_upper, rocblas_fill_lower}); }
  void option(Name, Side side) { options_valid_ &= is_one_of(side, {rocblas_side_left, rocblas_side_right}); }
  void option(Name, Diag diag) {
    options_valid_ &= is_one_of(diag, {rocblas_diagonal_non_unit, rocblas_diagonal_unit});
  }
  void size(Name, Size size) { sizes_valid_ &= size >= 0; }
  void batch(Size count) { size({}, batch_count_ = count); }
  void type(const char* /*type_name*/, Type) {}
  template <class T> void setting(const char* /*name*/, T) {}

  // A scalar that is not `needed` may be null, and counts as zero.
  void scalar(Name, Scalar& scalar, const char* /*type_name*/ = nullptr, bool needed = true) {
    scalars_[scalar_count_++] = {&scalar, needed};
  }

  void scalar_by_address(Scalar& value) { scalar({}, value); }  // which is all that the logs show of it

  void operand(OperandName, const Operand& operand, Shape shape, Use use, const char* /*type_name*/ = nullptr) {
    if (entry_.is_private && shape.columns <= 1) shape.least_step = 0;  // rocSOLVER gives any for one column
    sizes_valid_ &= shape.layout == Shape::Layout::vector ? operand.step != 0 : operand.step >= shape.least_step;
    operands_[operand_count_++] = {&operand, shape, use};
  }

  // The checks. Once one has decided, the rest do nothing.

  Checks& require(bool holds, rocblas_status otherwise) {
    if (!holds && !verdict_) verdict_ = otherwise;
    return *this;
  }
  Checks& done_if(bool nothing_to_do) { return require(!nothing_to_do, rocblas_status_success); }
  Checks& no_workspace() { return done_if(handle_.queue.sizing()); }
  Checks& options() { return require(options_valid_, rocblas_status_invalid_value); }
  Checks& sizes() { return require(sizes_valid_, rocblas_status_invalid_size); }
  Checks& types(bool supported) { return require(supported, rocblas_status_not_implemented); }
  Checks& pointer(const void* pointer) {
    return past_sizes().require(pointer != nullptr, rocblas_status_invalid_pointer);
  }

  // Null scalars. From here on a scalar is a value wherever the host must know it or can at no cost, so a chain that
  // asks about values resumes in a new statement. With `may_differ`, the handle's batch strides apply to them.
  Checks& resolve_scalars(bool may_differ = false);
  Checks& resolve_batch_scalars() { return resolve_scalars(true); }

  // For the scalar values with which the routine leaves its output as it is. That output may then be null.
  Checks& unchanged_if(bool holds) { return done_if(holds); }

  // Null operands that are needed, and spans that no memory can hold.
  Checks& operands();

  // For the routines whose size query reports bad options and sizes.
  Checks& report_while_sizing(bool reports = true) {
    reports_while_sizing_ = reports;
    return *this;
  }

  // For a call that computes nothing, so that the numerics checker has nothing to look at.
  void forget_operands() { operand_count_ = 0; }

  // Checks a routine that is part of this one, and fails if that does. True if the part has work to do.
  template <class Routine> bool includes(Routine& part) {
    if (!passed()) return false;
    const Checks checks(handle_, entry_, part);
    if (!checks.passed()) require(checks.verdict_ == rocblas_status_success, checks.status());
    return checks.passed();
  }

  // Has the numerics checker scan the operands of further descriptions.
  template <class Routine> void scan_too(std::vector<Routine>& parts) {
    for_each_part = [this, &parts](const std::function<void(const Checks&)>& scan) {
      for (Routine& part : parts) scan(Checks(handle_, entry_, part));
    };
  }
  std::function<void(const std::function<void(const Checks&)>&)> for_each_part;
  bool scans_inputs_again = false;  // after the call, as rocBLAS's checker does for some routines

  bool typed() const { return entry_.typed; }
  bool batched() const { return entry_.form != Form::plain; }
  bool host_pointers() const { return handle_.queue.host_pointers; }

  // The outcome.

  bool passed() const { return verdict_.value_or(rocblas_status_continue) == rocblas_status_continue; }
  rocblas_status status() const;  // of a call that has not passed
  std::span<const Described> described() const { return {operands_, operand_count_}; }
  Size batch_count() const { return batch_count_; }

  // Replaces by copies the device scalars that may lie in an output, until the end of the call. Only the device knows
  // where a pointer array points, so any scalar may lie in such an output, except for rocSOLVER's below level 3.
  void move_scalars_out_of_outputs();

 private:
  // A size query has no pointers to check.
  Checks& past_sizes() { return handle_.queue.sizing() ? spans().require(false, rocblas_status_continue) : *this; }
  Checks& spans();

  struct DescribedScalar {
    Scalar* scalar;
    bool needed;
  };

  Handle& handle_;
  const Entry& entry_;
  std::optional<rocblas_status> verdict_;
  bool options_valid_ = true, sizes_valid_ = true, reports_while_sizing_ = false;
  Size batch_count_ = 1;
  std::size_t scalar_count_ = 0, operand_count_ = 0;
  DescribedScalar scalars_[2];
  Described operands_[5];
  std::optional<ScalarCopies> copies_;
};

enum class Moment : std::uint8_t { before, after };

// Scans the operands that are read, before the call, or those that are written, after it. `all` takes every operand.
// Throws check_numerics_fail if the mode says so.
void check_numerics(Handle& handle, const Entry& entry, const Checks& checks, Moment moment, bool all = false);

}  // namespace rook

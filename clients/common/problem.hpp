// One call of one function, in the terms of rocblas-bench's flags.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "common/element.hpp"
#include "common/function.hpp"
#include "common/random.hpp"
#include "common/shape.hpp"

namespace rook::client {

struct Routine;

// The values of --a_type, --b_type, --c_type, --d_type and --compute_type.
using Types = std::array<const Element*, 5>;
constexpr std::array<std::string_view, 5> type_flags{"a_type", "b_type", "c_type", "d_type", "compute_type"};
Types types(std::string_view letters);  // five letters, or one for all

enum class Initialization : uint8_t { hpl, rand_int, trig_float, denorm, denorm2, rand_int_zero_one, zero };
constexpr std::array<std::string_view, 7> initialization_names{"hpl",     "rand_int",          "trig_float", "denorm",
                                                               "denorm2", "rand_int_zero_one", "zero"};
Initialization initialization_named(std::string_view name);  // throws if there is none

struct Problem {
  const Function* function = nullptr;
  Types types{};
  rocblas_operation trans_a = rocblas_operation_none;
  rocblas_operation trans_b = rocblas_operation_none;
  rocblas_fill uplo = rocblas_fill_upper;
  rocblas_side side = rocblas_side_left;
  rocblas_diagonal diag = rocblas_diagonal_non_unit;
  int64_t m = 0, n = 0, k = 0, kl = 0, ku = 0, batch_count = 1;
  Value alpha = 1, beta = 0;              // also the c and s of rot
  PerSlot<int64_t> step{.x = 1, .y = 1};  // lda to ldd, incx and incy
  PerSlot<int64_t> stride{};
  int64_t alpha_stride = 0, beta_stride = 0;  // the handle's, which only some batched routines heed
  int64_t algo = 0, solution_index = 0, flags = 0, geam_ex_op = 0;
  bool out_of_place = false;
  bool device_mode = false;  // the pointer mode
  bool misaligned = false;   // every pointer is aligned to its element and no further
  bool managed = false;
  Initialization initialization = Initialization::hpl;

  [[nodiscard]] const Routine& routine() const;
  [[nodiscard]] const Element& type_of(const Parameter& operand) const;
  [[nodiscard]] bool complex() const;
  [[nodiscard]] bool is(std::string_view family) const { return function->family == family; }
  [[nodiscard]] bool has_scalar_strides() const { return alpha_stride != 0 || beta_stride != 0; }
  [[nodiscard]] bool transposed() const { return trans_a != rocblas_operation_none; }
  [[nodiscard]] const Element& summed_in() const;  // 16-bit types compute in single precision

  // The number, or enumerator, with that name: a parameter's or a flag's, in lower case.
  [[nodiscard]] int64_t get(std::string_view name) const;
  void set(std::string_view name, int64_t value);
  void set_letter(std::string_view name, std::string_view letter);
  [[nodiscard]] std::string text(std::string_view name) const;  // as the bench's output spells it

  // Makes the problem legal: rounds the scalars to their types, and raises leading dimensions and strides that are
  // too small. The strides of the slots in `kept` stay, so that the members of a batch may overlap.
  void fit(const PerSlot<bool>& kept = {});

  void require_sizes() const;  // throws if one is negative

  [[nodiscard]] std::string command() const;  // the rocblas-bench line that runs it
};

// Gives a transpose, triangle, side or diagonal a random value.
void draw_letter(Problem& problem, const Parameter& option, Random& random);

std::string bench_name(const Function& function);  // what -f calls it

// Every function and combination of types in a family, with no sizes yet.
std::vector<Problem> variants(std::string_view family);
std::optional<Problem> find_problem(std::string_view name, const Types& wanted, bool wide = false);
Problem problem(std::string_view name, std::string_view letters, bool wide = false);  // throws if there is none

Slot slot_of(const Parameter& operand);
char letter_of(Slot slot);  // as in lda, incx and stride_a

// Where an operand's elements are, relative to the start of its memory.
struct Layout {
  const Parameter* parameter;
  Slot slot;
  Shape shape;
  const Element* type;
  int64_t step, stride, members;
  bool on_host;
  bool by_pointer_array;

  [[nodiscard]] int64_t start(int64_t member) const { return (stride < 0 ? member + 1 - members : member) * stride; }
  [[nodiscard]] int64_t offset(int64_t member, int64_t i, int64_t j) const {
    return start(member) + shape.offset(i, j, step);
  }
  [[nodiscard]] double bytes() const;
  [[nodiscard]] std::vector<std::byte*> pointer_array(std::byte* memory) const;

  // Calls visit(i, j) for each stored element of one member.
  void for_each(const auto& visit) const {
    for (int64_t j = 0; j < shape.columns; ++j) {
      for (int64_t i = shape.first_row(j), end = shape.end_row(j); i < end; ++i) visit(i, j);
    }
  }
};

// In parameter order. An output that is computed in place has `shape.overwrites` set, and no memory of its own.
std::vector<Layout> layouts(const Problem& problem);

// The vectors and matrices that are only read, so that the members of a batch may share them.
PerSlot<bool> shareable(const Problem& problem);

void set_scalar_strides(rocblas_handle handle, const Problem& problem);

Call bind(const Problem& problem, const PerSlot<void*>& pointers);

}  // namespace rook::client

#pragma once

#include "routines/level3/gemm.hpp"

namespace rook::routines {

inline bool is_compute_type(Type type) {
  using namespace types;
  return is_one_of(type, {f16, f32, f64, i32, c32, c64});
}

inline bool are_gemm_types(Type input, Type output, Type compute) {
  using namespace types;
  return is_one_of(std::array{input, output, compute}, {{f16, f16, f16},
                                                        {f16, f16, f32},
                                                        {f16, f32, f32},
                                                        {bf16, bf16, f32},
                                                        {bf16, f32, f32},
                                                        {i8, i32, i32},
                                                        {f32, f32, f32},
                                                        {f64, f64, f64},
                                                        {c32, c32, c32},
                                                        {c64, c64, c64}});
}

// The protocol of the solution lists: without an array, the count; with one, as many as it holds.
inline void give_solutions(const std::vector<int>& solutions, rocblas_int* list_array, rocblas_int* list_size) {
  const auto count = static_cast<rocblas_int>(solutions.size());
  if (list_array == nullptr) {
    *list_size = count;
  } else {
    std::copy_n(solutions.begin(), std::min(count, *list_size), list_array);
  }
}

// d = alpha op(a) op(b) + beta c; or, with `lists`, the solutions for that.
struct GemmEx {
  Op transA, transB;
  Size m, n, k;
  Scalar alpha;
  Operand a, b;
  Scalar beta;
  Operand c, d;
  Size batch_count = 1;
  Type compute_type;
  rocblas_gemm_algo algo;
  std::int32_t solution_index = 0;
  std::uint32_t flags;
  rocblas_int* list_array = nullptr;
  rocblas_int* list_size = nullptr;
  bool lists = false;

  void describe(auto& arg) {
    describe_product(arg, *this, a, b);
    arg.operand(names::c, c, Shape::matrix(m, n), input_times(beta), "c_type");
    arg.operand(names::d, d, Shape::matrix(m, n), output, "d_type");
    arg.batch(batch_count);
    arg.type("compute_type", compute_type);
    arg.setting("algo", algo);
    arg.setting("solution_index", solution_index);
    arg.setting("flags", static_cast<rocblas_gemm_flags>(flags));
  }

  void check(auto& checks) {
    const auto aligned = [](const Operand& x) {
      return is_aligned(x.data, x.indirect ? sizeof(void*) : greater(1, bytes_of(x.type)));
    };
    const bool has_legal_types = a.type == b.type && c.type == d.type && are_gemm_types(a.type, d.type, compute_type);
    checks.report_while_sizing(bytes_of(a.type) == 2 && compute_type == types::f32)
        .types(is_compute_type(compute_type));
    checks.options().sizes().done_if(m == 0 || n == 0 || batch_count == 0).resolve_scalars().operands();
    if (c.data == d.data) {
      checks.require(c.step == d.step, rocblas_status_invalid_size)
          .require(c.type == d.type, rocblas_status_invalid_value);
      checks.require(c.stride == d.stride, rocblas_status_invalid_size);
    }
    checks.types(has_legal_types)
        .require(aligned(a) && aligned(b) && aligned(c) && aligned(d), rocblas_status_invalid_size);
    if (lists) checks.pointer(list_size);
    if (lists || (flags & rocblas_gemm_flags_check_solution_index) != 0) checks.forget_operands();
  }

  void run(Queue& queue) const {
    const Product product{{m, n, k, batch_count}, alpha, Factor::left(a, transA), Factor::right(b, transB), beta, c, d};
    const int solution = algo == rocblas_gemm_algo_solution_index ? solution_index : 0;
    if (queue.sizing()) {
      if (!lists && are_gemm_types(a.type, d.type, compute_type)) gemm(queue, product);
    } else if (lists) {
      give_solutions(solutions(queue, product), list_array, list_size);
    } else if ((flags & rocblas_gemm_flags_check_solution_index) == 0) {
      run_gemm(queue, product, solution);
    } else {
      require_solution(queue, product, solution);
    }
  }

  void adjust(auto& log) const {
    log.profile.move_to_front({"a_type", "b_type", "c_type", "d_type", "compute_type"});
    log.only_traced = lists;
  }
};

struct GemmExGetSolutionsByType {
  Type input_type, output_type, compute_type;
  std::uint32_t flags;
  rocblas_int* list_array;
  rocblas_int* list_size;

  void describe(auto& arg) {
    arg.type("a_type", input_type);
    arg.type("c_type", output_type);
    arg.type("compute_type", compute_type);
  }

  void check(auto& checks) { checks.types(are_gemm_types(input_type, output_type, compute_type)).pointer(list_size); }

  void run(Queue& queue) const {
    if (!queue.sizing()) give_solutions(solutions(queue, input_type), list_array, list_size);
  }

  void adjust(auto& log) const { log.only_traced = true; }
};

}  // namespace rook::routines

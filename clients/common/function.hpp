// Every compute function of the C interface as data, so that one piece of code can call them all.
#pragma once

#include <rocblas/rocblas.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace rook::client {

// The kinds of library/api/functions.toml. A step (increment or leading dimension) and a stride follow their operand.
enum class Kind : uint8_t {
  op,
  fill,
  side,
  diag,
  type,
  size,
  batch,
  step,
  stride,
  other,
  scalar,
  item,
  result,
  index,
  vector,
  matrix,
  packed,
  blocks
};
enum class Form : uint8_t { plain, batched, strided_batched };

struct Parameter {
  std::string_view name;  // in lower case
  Kind kind;
  bool out;
  rocblas_datatype type;  // of the elements, where the prototype fixes it
  int type_at;            // otherwise the position of the parameter that gives it, or -1

  [[nodiscard]] bool is_operand() const { return kind >= Kind::scalar; }
  [[nodiscard]] bool is_enum() const { return kind <= Kind::diag; }
  [[nodiscard]] bool is_result() const { return kind == Kind::result || kind == Kind::index; }
  [[nodiscard]] bool follows_pointer_mode() const { return is_operand() && kind <= Kind::index; }
};

// An argument of any type: an integer, an enumerator or a pointer.
class Word {
 public:
  Word(int64_t number = 0) : number_(number) {}
  static Word to(const void* pointer) {
    Word word;
    word.pointer_ = pointer;
    return word;
  }

  template <class T>
    requires std::is_scalar_v<T>
  operator T() const {
    if constexpr (std::is_pointer_v<T>) {
      return static_cast<T>(const_cast<void*>(pointer_));
    } else {
      return static_cast<T>(number_);
    }
  }

 private:
  int64_t number_ = 0;
  const void* pointer_ = nullptr;
};

struct Function {
  std::string_view name;
  std::string_view family;
  Form form;
  bool wide;                                                         // a _64 form
  std::span<const Parameter> parameters;                             // without the handle
  rocblas_status (*thunk)(void* twin, rocblas_handle, const Word*);  // calls another library's twin, unless null

  [[nodiscard]] int position(std::string_view parameter) const;  // -1 if there is none of that name
  [[nodiscard]] bool has(std::string_view parameter) const { return position(parameter) >= 0; }
};

std::span<const Function> functions();
const Function& function_named(std::string_view name);  // throws if there is none

// A function with its arguments, ready to be called any number of times.
struct Call {
  const Function* function = nullptr;
  std::vector<Word> words;

  Word& operator[](std::string_view parameter);
  rocblas_status operator()(rocblas_handle handle) const { return function->thunk(nullptr, handle, words.data()); }

  // A call of another function, with this one's arguments where the names agree and zeros elsewhere.
  [[nodiscard]] Call redirected(const Function& other) const;
};

// The *_get_solutions call that goes with a call of gemm_ex in any form, and the indices that it lists.
Call solutions_query(const Call& gemm_ex);
std::vector<rocblas_int> listed_by(rocblas_handle handle, Call query);
std::vector<rocblas_int> solutions(rocblas_handle handle, const Call& gemm_ex);

}  // namespace rook::client

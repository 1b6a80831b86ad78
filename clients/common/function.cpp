#include "common/function.hpp"

#include <algorithm>

#include "common/device.hpp"
#include "common/text.hpp"

namespace rook::client {

int Function::position(std::string_view parameter) const {
  const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
  return found == parameters.end() ? -1 : static_cast<int>(found - parameters.begin());
}

const Function& function_named(std::string_view name) {
  const auto all = functions();
  const auto found = std::ranges::find(all, name, &Function::name);
  if (found == all.end()) fail("There is no function ", name);
  return *found;
}

Word& Call::operator[](std::string_view parameter) {
  if (!function->has(parameter)) fail(function->name, " has no parameter ", parameter);
  return words[function->position(parameter)];
}

Call Call::redirected(const Function& other) const {
  Call call{&other, {}};
  for (const Parameter& parameter : other.parameters) {
    const int at = function->position(parameter.name);
    call.words.push_back(at < 0 ? Word{} : words[at]);
  }
  return call;
}

Call solutions_query(const Call& gemm_ex) {
  return gemm_ex.redirected(function_named(concat(without(gemm_ex.function->name, "_64"), "_get_solutions")));
}

std::vector<rocblas_int> listed_by(rocblas_handle handle, Call query) {
  rocblas_int size = 0;
  query["list_size"] = Word::to(&size);
  check(query(handle), query.function->name);
  std::vector<rocblas_int> list(size);
  query["list_array"] = Word::to(list.data());
  check(query(handle), query.function->name);
  return list;
}

std::vector<rocblas_int> solutions(rocblas_handle handle, const Call& gemm_ex) {
  return listed_by(handle, solutions_query(gemm_ex));
}

}  // namespace rook::client

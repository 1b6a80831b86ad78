#include "common/function.hpp"

#include <algorithm>

#include "common/device.hpp"
#include "common/text.hpp"

namespace rook::client {

int Function::position(std::string_view parameter) const {
  const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
  return found == parameters.end() ? -1 : static_cast<int>(found - parameters.begin());
}

const Function* find_function(std::string_view name) {
  const auto all = functions();
  const auto found = std::ranges::find(all, name, &Function::name);
  return found == all.end() ? nullptr : &*found;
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
  const std::string name = concat(without(gemm_ex.function->name, "_64"), "_get_solutions");
  const Function* query = find_function(name);
  if (query == nullptr) fail("There is no function ", name);
  return gemm_ex.redirected(*query);
}

std::vector<rocblas_int> solutions(rocblas_handle handle, const Call& gemm_ex) {
  Call query = solutions_query(gemm_ex);
  rocblas_int size = 0;
  query["list_size"] = Word::to(&size);
  check(query(handle), query.function->name);
  std::vector<rocblas_int> list(size);
  query["list_array"] = Word::to(list.data());
  check(query(handle), query.function->name);
  return list;
}

}  // namespace rook::client

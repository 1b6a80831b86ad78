// Grouped gemm takes a list in place of each argument of gemm_batched. Each group here is a trial of that function.
#include <gtest/gtest.h>

#include <deque>

#include "common/text.hpp"
#include "test/environment.hpp"
#include "test/support.hpp"

namespace rook::client {
namespace {

class Groups {
 public:
  Groups(const Function& function, const std::vector<Problem>& problems, const Source& source = {}) {
    for (const Problem& p : problems) trials.emplace_back(p, source);
    call = trials[0].call().redirected(function);
    for (const Parameter& parameter : function.parameters) {
      const std::string_view name = parameter.name;
      if (name == "group_count") call[name] = std::ssize(trials);
      if (name == "group_size") call[name] = numbers("batch_count");
      if (name == "alpha_array" || name == "beta_array") {
        call[name] = scalars(name == "alpha_array" ? &Problem::alpha : &Problem::beta);
      } else if (name.ends_with("_array")) {
        call[name] = numbers(without(name, "_array"));
      } else if (name.ends_with("array")) {
        call[name] = pointers(name.substr(0, 1));
      }
    }
  }

  std::vector<Trial> trials;
  Call call;

 private:
  Word numbers(std::string_view name) {
    const Element& type = element(call.function->wide && !name.starts_with("trans") ? 'L' : 'I');
    return list(type, false, [&](const Problem& p) { return as_double(p.get(name)); });
  }

  Word scalars(Value Problem::* scalar) {
    return list(*trials[0].problem.types.back(), trials[0].problem.device_mode,
                [&](const Problem& p) { return p.*scalar; });
  }

  Word list(const Element& type, bool on_device, const std::function<Value(const Problem&)>& value) {
    std::vector<std::byte>& bytes = lists_.emplace_back(trials.size() * type.size);
    for (size_t group = 0; group < trials.size(); ++group)
      type.store(&bytes[group * type.size], value(trials[group].problem));
    return Word::to(on_device ? device_lists_.emplace_back(upload(bytes.data(), bytes.size())).get() : bytes.data());
  }

  Word pointers(std::string_view operand) {
    std::vector<void*> all;
    for (const Trial& trial : trials) {
      const size_t first = all.size();
      all.resize(first + trial.problem.batch_count);
      copy_bytes(all.data() + first, trial.call()[operand], (all.size() - first) * sizeof(void*));
    }
    return Word::to(device_lists_.emplace_back(upload(all.data(), all.size() * sizeof(void*))).get());
  }

  std::deque<std::vector<std::byte>> lists_;
  std::vector<DeviceMemory> device_lists_;
};

// Calls `test` with each grouped function, and each variant of gemm_batched that goes with it.
void for_each_function(const std::function<void(const Function&, const Problem&)>& test) {
  for (const bool wide : {false, true}) {
    const std::string_view suffix = wide ? "_64" : "";
    for (const std::string_view letter : {"s", "d"}) {
      test(function_named(concat("rocblas_", letter, "gemm_grouped_batched", suffix)),
           problem("gemm_batched", letter, wide));
    }
    for (const std::string_view letters : split(find_routine("gemm_ex")->combinations)) {
      test(function_named(concat("rocblas_gemm_grouped_batched_ex", suffix)),
           problem("gemm_batched_ex", letters, wide));
    }
  }
}

TEST(GemmGrouped, RandomGroups) {
  const Handle handle;
  Random random = seeded("gemm_grouped");
  for_each_function([&](const Function& function, const Problem& variant) {
    for (const bool device_mode : {false, true}) {
      std::vector<Problem> problems(random.between(2, 4));
      for (Problem& p : problems) {
        p = random_problem(variant, random, 40);
        p.device_mode = device_mode;
      }
      if (random.one_in(3)) problems[0].set(random.pick({"m", "batch_count"}), 0);  // it must not end the call
      Groups groups(function, problems);
      handle.set_device_mode(device_mode);
      const rocblas_status status = groups.call(handle);
      for (Trial& trial : groups.trials) expect_verified(trial, status, concat("As a group of ", function.name, ": "));
    }
  });
}

TEST(GemmGrouped, DeviceScalarsMayLieInTheFirstGroupsOutput) {
  const Handle handle;
  handle.set_device_mode(true);
  Problem p = typical_problem(problem("gemm_batched", "d"));
  p.device_mode = true;
  Groups groups(function_named("rocblas_dgemm_grouped_batched"), {p, p},
                [&](Slot slot, int64_t, int64_t, Value random) { return slot == Slot::c ? p.beta : random; });
  const void* output = nullptr;
  copy_bytes(static_cast<void*>(&output), groups.trials[0].call()["c"], sizeof output);
  groups.call["beta_array"] = Word::to(output);
  const rocblas_status status = groups.call(handle);
  for (Trial& trial : groups.trials) expect_verified(trial, status);
}

TEST(GemmGrouped, EveryGroupIsScanned) {
  const Variable variable("ROCBLAS_CHECK_NUMERICS", "4");
  const Handle handle;
  for_each_function([&](const Function& function, const Problem& variant) {
    if (variant.types[0]->integer()) return;
    Groups groups(function, {typical_problem(variant), typical_problem(variant)});
    groups.trials[1].poison();
    EXPECT_EQ(groups.call(handle), rocblas_status_check_numerics_fail) << function.name;
  });
}

TEST(GemmGrouped, ACallThatOnlyChecksScansNothing) {
  const Variable variable("ROCBLAS_CHECK_NUMERICS", "4");
  const Handle handle;
  for_each_function([&](const Function& function, const Problem& variant) {
    if (!function.has("flags")) return;
    Groups groups(function, {typical_problem(variant), typical_problem(variant)});
    groups.trials[1].poison();
    groups.call["flags"] = rocblas_gemm_flags_check_solution_index;
    EXPECT_EQ(groups.call(handle), rocblas_status_success) << function.name;
  });
}

TEST(GemmGrouped, BadArgumentsChangeNothing) {
  const Handle handle;
  for_each_function([&](const Function& function, const Problem& variant) {
    Groups groups(function, {typical_problem(variant), typical_problem(variant)});
    const auto expect = [&](std::string_view name, Word value, rocblas_status status) {
      Call call = groups.call;
      call[name] = value;
      EXPECT_EQ(call(handle), status) << function.name << ", " << name;
    };
    // Only the second group is bad, so the first must not have run.
    const auto expect_of_second = [&](std::string_view name, int64_t first, int64_t second, rocblas_status status) {
      const std::array<int64_t, 2> wide{first, second};
      const std::array narrow{static_cast<int32_t>(first), static_cast<int32_t>(second)};
      expect(name, function.wide && !name.starts_with("trans") ? Word::to(wide.data()) : Word::to(narrow.data()),
             status);
    };
    EXPECT_EQ(groups.call(nullptr), rocblas_status_invalid_handle);
    expect("group_count", -1, rocblas_status_invalid_size);
    expect("group_count", 0, rocblas_status_success);
    for (const Parameter& parameter : function.parameters) {
      if (parameter.name.ends_with("array") || parameter.name == "group_size")
        expect(parameter.name, {}, rocblas_status_invalid_pointer);
    }
    if (function.has("compute_type")) expect("compute_type", rocblas_datatype_u32_c, rocblas_status_invalid_value);
    expect_of_second("group_size", 2, -1, rocblas_status_invalid_size);
    expect_of_second("m_array", 5, -1, rocblas_status_invalid_size);
    expect_of_second("lda_array", 5, 4, rocblas_status_invalid_size);
    expect_of_second("transb_array", rocblas_operation_none, 0, rocblas_status_invalid_value);
    for (Trial& trial : groups.trials) {
      trial.fetch();
      EXPECT_FALSE(trial.changed(variant.is("gemm") ? Slot::c : Slot::d)) << function.name;
    }
  });
}

}  // namespace
}  // namespace rook::client

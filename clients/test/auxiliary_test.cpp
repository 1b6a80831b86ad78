// The functions that compute nothing: modes, copies and workspace.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "common/text.hpp"
#include "test/environment.hpp"
#include "test/support.hpp"

namespace rook::client {
namespace {

constexpr rocblas_status success = rocblas_status_success, bad_pointer = rocblas_status_invalid_pointer;
constexpr rocblas_status bad_size = rocblas_status_invalid_size, mismatch = rocblas_status_size_query_mismatch;

template <class T>
void expect_setting(rocblas_status (*set)(rocblas_handle, T), rocblas_status (*get)(rocblas_handle, T*),
                    std::type_identity_t<T> given, std::type_identity_t<T> kept) {
  const Handle handle;
  T found{};
  EXPECT_EQ(set(handle, given), success);
  EXPECT_EQ(get(handle, &found), success);
  EXPECT_EQ(found, kept);
  EXPECT_EQ(get(handle, nullptr), bad_pointer);
  EXPECT_EQ(set(nullptr, given), rocblas_status_invalid_handle);
  EXPECT_EQ(get(nullptr, &found), rocblas_status_invalid_handle);
}

TEST(Auxiliary, SettingsReadBack) {
  const Stream stream = make_stream();
  constexpr auto metric = rocblas_cu_efficiency_performance_metric;
  expect_setting(rocblas_set_stream, rocblas_get_stream, stream.get(), stream.get());
  expect_setting(rocblas_set_pointer_mode, rocblas_get_pointer_mode, rocblas_pointer_mode_device,
                 rocblas_pointer_mode_device);
  expect_setting(rocblas_set_atomics_mode, rocblas_get_atomics_mode, rocblas_atomics_allowed, rocblas_atomics_allowed);
  expect_setting(rocblas_set_math_mode, rocblas_get_math_mode, rocblas_xf32_xdl_math_op, rocblas_default_math);
  expect_setting(rocblas_set_performance_metric, rocblas_get_performance_metric, metric, metric);
  expect_setting(rocblas_set_batch_alpha_stride, rocblas_get_batch_alpha_stride, 3, 3);
  expect_setting(rocblas_set_batch_beta_stride, rocblas_get_batch_beta_stride, 4, 4);
  EXPECT_EQ(rocblas_create_handle(nullptr), rocblas_status_invalid_handle);
  EXPECT_EQ(rocblas_destroy_handle(nullptr), rocblas_status_invalid_handle);
}

TEST(Auxiliary, Texts) {
  for (const auto& [size_of, get] :
       {std::pair(&rocblas_get_version_string_size, &rocblas_get_version_string),
        std::pair(&rocblas_get_commit_hash_string_size, &rocblas_get_commit_hash_string)}) {
    size_t size = 0;
    check(size_of(&size));
    std::string text(size, 'x');
    EXPECT_EQ(get(text.data(), size - 1), bad_size);
    EXPECT_EQ(get(nullptr, size), bad_pointer);
    check(get(text.data(), size));
    EXPECT_EQ(text.find('\0'), size - 1);
  }
  EXPECT_STREQ(rocblas_status_to_string(rocblas_status_arch_mismatch), "rocblas_status_arch_mismatch");
}

TEST(Auxiliary, VersionNamesTheBuild) {
  std::array<char, 64> version{}, commit{};
  check(rocblas_get_version_string(version.data(), version.size()));
  check(rocblas_get_commit_hash_string(commit.data(), commit.size()));
  const std::string build = concat("rookBLAS-[0-9]+[.][0-9]+[.][0-9]+-", backend(), "-([0-9a-f]{12}(-dirty)?|unknown)");
  const auto matches = [](const char* text, const std::string& pattern) {
    return testing::Matcher<const char*>(testing::MatchesRegex(pattern)).Matches(text);
  };
  EXPECT_PRED2(matches, version.data(), "[45][.][0-9]+[.][0-9]+[.]" + build);
  EXPECT_PRED2(matches, commit.data(), build);
  EXPECT_TRUE(std::string_view(version.data()).ends_with(commit.data()));
}

TEST(Auxiliary, KnowsWhereAPointerPoints) {
  rocblas_initialize();
  int local = 0;
  EXPECT_EQ(rocblas_pointer_to_mode(allocate(8).get()), rocblas_pointer_mode_device);
  EXPECT_EQ(rocblas_pointer_to_mode(&local), rocblas_pointer_mode_host);
  EXPECT_EQ(rocblas_pointer_to_mode(nullptr), rocblas_pointer_mode_host);
  EXPECT_EQ(hipGetLastError(), hipSuccess);
}

TEST(Auxiliary, AbortWritesTheProfile) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const Variable layers("ROCBLAS_LAYER", "4");
  EXPECT_DEATH((rocblas_sswap(Handle(), 0, nullptr, 1, nullptr, 1), rocblas_abort()), "rocblas_sswap.*call_count: 1");
}

// Takes a matrix, or a vector as its one row, to the device and back with three different steps.
void expect_round_trip(int rows, const auto& set, const auto& get) {
  constexpr int columns = 5;
  for (const int gap : {0, 1}) {
    const int first = rows + gap;
    const int second = rows + (2 * gap);
    const int third = rows + (3 * gap);
    std::vector<int16_t> source(100);
    std::iota(source.begin(), source.end(), int16_t{1});
    std::vector<int16_t> expected(100, -1);
    std::vector<int16_t> found = expected;
    for (int i = 0; i < rows * columns; ++i)
      expected[(i % rows) + (i / rows * third)] = source[(i % rows) + (i / rows * first)];
    const DeviceMemory device = allocate(200);
    check(set(columns, 2, source.data(), first, device.get(), second));
    check(get(columns, 2, device.get(), second, found.data(), third));
    check(hipDeviceSynchronize());
    EXPECT_EQ(found, expected);
    EXPECT_EQ(set(0, -1, nullptr, 0, nullptr, 0), success);
    EXPECT_EQ(set(-1, 2, nullptr, rows, nullptr, rows), bad_size);
    EXPECT_EQ(set(1, 0, nullptr, rows, nullptr, rows), bad_size);
    EXPECT_EQ(get(1, 2, nullptr, rows - 1, nullptr, rows), bad_size);
    EXPECT_EQ(get(1, 2, nullptr, rows, nullptr, rows - 1), bad_size);
    EXPECT_EQ(get(1, 2, device.get(), rows, nullptr, rows), bad_pointer);
  }
}

TEST(Auxiliary, CopiesLeaveGapsAlone) {
  const Stream stream = make_stream();
  const auto queued = [&](auto copy) { return [=, on = stream.get()](auto... all) { return copy(all..., on); }; };
  const auto of_3_rows = [](auto copy) { return [=](auto... rest) { return copy(3, rest...); }; };
  expect_round_trip(1, rocblas_set_vector, rocblas_get_vector_64);
  expect_round_trip(1, rocblas_set_vector_64, rocblas_get_vector);
  expect_round_trip(1, queued(rocblas_set_vector_async), queued(rocblas_get_vector_async_64));
  expect_round_trip(1, queued(rocblas_set_vector_async_64), queued(rocblas_get_vector_async));
  expect_round_trip(3, of_3_rows(rocblas_set_matrix), of_3_rows(rocblas_get_matrix_64));
  expect_round_trip(3, of_3_rows(rocblas_set_matrix_64), of_3_rows(rocblas_get_matrix));
  expect_round_trip(3, of_3_rows(queued(rocblas_set_matrix_async)), of_3_rows(queued(rocblas_get_matrix_async_64)));
  expect_round_trip(3, of_3_rows(queued(rocblas_set_matrix_async_64)), of_3_rows(queued(rocblas_get_matrix_async)));
  EXPECT_EQ(rocblas_set_vector_64(INT64_MAX, 8, &stream, 1, nullptr, 1), bad_size);
}

void expect_workspace(rocblas_handle handle, size_t size, bool managing, bool user_managing) {
  size_t found = 1;
  check(rocblas_get_device_memory_size(handle, &found));
  EXPECT_EQ(found, size);
  EXPECT_EQ(rocblas_is_managing_device_memory(handle), managing);
  EXPECT_EQ(rocblas_is_user_managing_device_memory(handle), user_managing);
}

TEST(Workspace, ChangesOwner) {
  const DeviceMemory memory = allocate(1000);
  rocblas_device_malloc_set_default_memory_size(4096);
  const Handle handle;
  expect_workspace(handle, 4096, true, false);
  expect_workspace(Handle(), 0, true, false);
  check(rocblas_set_device_memory_size(handle, 100));
  expect_workspace(handle, 128, false, true);
  check(rocblas_set_workspace(handle, memory.get(), 1000));
  expect_workspace(handle, 1000, false, false);
  check(rocblas_set_workspace(handle, nullptr, 1000));
  expect_workspace(handle, 0, true, false);
  const Variable size("ROCBLAS_DEVICE_MEMORY_SIZE", "0x101");
  expect_workspace(Handle(), 257, false, true);
}

TEST(Workspace, SizeQueryKeepsTheLargestNeed) {
  const Handle handle;
  size_t size = 0;
  EXPECT_EQ(rocblas_stop_device_memory_size_query(handle, &size), mismatch);
  EXPECT_EQ(rocblas_set_optimal_device_memory_size_impl(handle, 1, size_t{1}), mismatch);
  check(rocblas_start_device_memory_size_query(handle));
  EXPECT_EQ(rocblas_start_device_memory_size_query(handle), mismatch);
  EXPECT_EQ(rocblas_set_optimal_device_memory_size_impl(handle, 2, size_t{1}, size_t{65}),
            rocblas_status_size_increased);
  EXPECT_EQ(rocblas_set_optimal_device_memory_size_impl(handle, 1, size_t{100}), rocblas_status_size_unchanged);
  for (const char* family : {"copy", "axpy", "dot", "iamax", "rotg", "rotm", "rotmg", "gemv"}) {
    Trial trial(typical_problem(problem(family, "s")));
    expect_status(handle, trial, {}, rocblas_status_size_unchanged);
  }
  EXPECT_EQ(rocblas_stop_device_memory_size_query(handle, nullptr), bad_pointer);
  EXPECT_TRUE(rocblas_is_device_memory_size_query(handle));
  check(rocblas_stop_device_memory_size_query(handle, &size));
  EXPECT_EQ(size, 192U);
}

TEST(Workspace, LendsBuffers) {
  const Handle handle(1024);
  rocblas_device_malloc_base* loan = nullptr;
  rocblas_device_malloc_base* second = nullptr;
  check(rocblas_device_malloc_alloc(handle, &loan, 3, size_t{65}, size_t{0}, size_t{512}));
  EXPECT_TRUE(rocblas_device_malloc_success(loan));
  std::array<void*, 3> buffers{};
  for (size_t i = 0; i < 3; ++i) check(rocblas_device_malloc_get(loan, i, &buffers.at(i)));
  EXPECT_EQ(buffers[1], nullptr);
  EXPECT_EQ(buffers[2], static_cast<char*>(buffers[0]) + 128);
  EXPECT_EQ(rocblas_device_malloc_get(loan, 3, buffers.data()), bad_pointer);
  EXPECT_EQ(rocblas_device_malloc_ptr(loan, buffers.data()), bad_pointer);
  EXPECT_EQ(rocblas_device_malloc_alloc(handle, &second, 1, size_t{512}), rocblas_status_memory_error);
  EXPECT_EQ(rocblas_set_device_memory_size(handle, 64), rocblas_status_internal_error);
  EXPECT_EQ(rocblas_destroy_handle(handle), rocblas_status_internal_error);
  check(rocblas_device_malloc_free(loan));
  check(rocblas_device_malloc_alloc(handle, &second, 1, size_t{1024}));
  check(rocblas_device_malloc_ptr(second, &buffers[1]));
  EXPECT_EQ(buffers[1], buffers[0]);
  check(rocblas_device_malloc_free(second));
}

TEST(Workspace, AQueryNeedsNoPointers) {
  const Handle handle;
  const Problem p =
      with(problem("gemm", "s"), {{"m", 768}, {"n", 768}, {"k", 768}, {"transb", rocblas_operation_transpose}});
  const auto need = [&](const Call& call) {
    size_t size = 0;
    check(rocblas_start_device_memory_size_query(handle));
    call(handle);
    check(rocblas_stop_device_memory_size_query(handle, &size));
    return size;
  };
  EXPECT_EQ(need(bind(p, {})), need(Trial(p).call()));
}

TEST(Scalars, MayLieInTheOutput) {
  const Handle handle;
  handle.set_device_mode(true);
  for (const auto& [name, output] : {std::pair{"scal", "x"},
                                     {"axpy", "y"},
                                     {"gemv", "y"},
                                     {"spr", "a"},
                                     {"gemm", "c"},
                                     {"syr2k", "c"},
                                     {"trsm", "b"}}) {
    for (const char* scalar : {"alpha", "beta"}) {
      Problem p = problem(name, "s");
      if (!p.function->has(scalar)) continue;
      p.alpha = p.beta = 2;
      p.device_mode = true;
      const Slot slot = slot_of(*std::ranges::find_if(p.function->parameters, &Parameter::out));
      Trial trial(with(p, {{"m", 600}, {"n", p.routine().level == 1 ? 20000 : 70}, {"k", 8}}),
                  [&](Slot of, int64_t i, int64_t j, Value random) { return of == slot && i + j == 0 ? 2 : random; });
      Call call = trial.call();
      call[scalar] = call[output];
      expect_verified(trial, call(handle), concat("With ", scalar, " in the output: "));
    }
  }
}

// The clients know which routines heed the strides, and give the others one scalar between guards.
TEST(Scalars, BatchStridesInEveryRoutine) {
  const Handle handle;
  Random random = seeded("scalar strides");
  for (const std::string_view family : described_families()) {
    std::vector<Problem> all = variants(family);
    std::erase_if(all, [](const Problem& p) { return p.function->form == Form::plain || !p.function->has("alpha"); });
    for (int done = 0; done < 6 && !all.empty(); ++done) {
      Problem p = with(typical_problem(random.pick(all)), {{"batch_count", 5}});
      p.device_mode = true;
      p.alpha_stride = random.between(-2, 2);
      p.beta_stride = random.between(-2, 2);
      expect_right(handle, p);
    }
  }
}

TEST(Scalars, BatchStridesLeaveOtherRoutinesAlone) {
  const Handle handle;
  check(rocblas_set_batch_alpha_stride(handle, 1));
  Problem p = typical_problem(problem("gemm_strided_batched", "s"));
  p.device_mode = true;
  Trial trial(p);
  expect_status(handle, trial, {{"a", 0}}, bad_pointer);
}

}  // namespace
}  // namespace rook::client

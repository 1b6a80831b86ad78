// What the AMD back end rests on and the public API cannot show: the instruction models, and the choice of a target.
#include <gtest/gtest.h>

#include <array>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <vector>

#include "arch/models/amd.hpp"

namespace rook {
namespace {

using Digests = std::array<std::uint64_t, 3>;

// As amd-layouts.txt defines them.
template <class Model> Digests digests_of(Model /*builtin*/) {
  const auto digest = [](int count, int bytes, auto place_of, bool transposed) {
    constexpr std::uint64_t prime = (1U << 31) - 1;
    std::uint64_t sum = 0;
    for (int at = 0; at < Model::lanes * count; ++at) {
      const int lane = at / count, i = at % count;
      auto [row, column] = place_of(lane, i);
      if (transposed) std::swap(row, column);
      const std::uint64_t key = ((row * 64 + column) * 64 + lane) * 256 + i * bytes;
      sum = (sum + key * key % prime * key) % prime;
    }
    return sum;
  };
  constexpr int bytes = sizeof(typename Model::Element);
  return {digest(Model::a_count, bytes, Model::a_at, false), digest(Model::b_count, bytes, Model::b_at, true),
          digest(Model::d_count, sizeof(typename Model::Sum), Model::d_at, false)};
}

// The spellings of one instruction differ in underscores and suffixes.
std::string plain_name(std::string name) {
  std::erase(name, '_');
  for (const std::string_view suffix : {"1k", "w32", "w32gfx12"}) {
    if (name.ends_with(suffix)) name.resize(name.size() - suffix.size());
  }
  return name;
}

#define ROOK_MODEL(NAME) {plain_name("v_" #NAME), digests_of(__builtin_amdgcn_##NAME)}

TEST(Models, HaveTheLayoutsOfAmdsTables) {
  const std::map<std::string, std::map<std::string, Digests>> models{
      {"cdna",
       {ROOK_MODEL(mfma_f64_16x16x4f64), ROOK_MODEL(mfma_f32_16x16x4f32), ROOK_MODEL(mfma_f32_16x16x16f16),
        ROOK_MODEL(mfma_f32_16x16x32_f16), ROOK_MODEL(mfma_f32_16x16x8bf16), ROOK_MODEL(mfma_f32_16x16x16bf16_1k),
        ROOK_MODEL(mfma_f32_16x16x32_bf16), ROOK_MODEL(mfma_i32_16x16x16i8), ROOK_MODEL(mfma_i32_16x16x32_i8),
        ROOK_MODEL(mfma_i32_16x16x64_i8)}},
      {"rdna3",
       {ROOK_MODEL(wmma_f32_16x16x16_f16_w32), ROOK_MODEL(wmma_f32_16x16x16_bf16_w32),
        ROOK_MODEL(wmma_i32_16x16x16_iu8_w32)}},
      {"rdna4",
       {ROOK_MODEL(wmma_f32_16x16x16_f16_w32_gfx12), ROOK_MODEL(wmma_f32_16x16x16_bf16_w32_gfx12),
        ROOK_MODEL(wmma_i32_16x16x16_iu8_w32_gfx12)}}};
  std::set<const Digests*> compared;
  std::ifstream file(ROOK_TEST_FOLDER "/amd-layouts.txt");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    std::string table, instruction;
    Digests listed{};
    std::istringstream(line) >> table >> instruction >> listed[0] >> listed[1] >> listed[2];
    const Digests& modelled = models.at(table.starts_with("cdna") ? "cdna" : table).at(plain_name(instruction));
    EXPECT_EQ(modelled, listed) << line;
    compared.insert(&modelled);
  }
  EXPECT_EQ(compared.size(), models.at("cdna").size() + models.at("rdna3").size() + models.at("rdna4").size());
}

// The first lane's first sum.
float on_a_wave(int lanes, auto instruction) {
  float sum = -1;
  const auto body = [&] {
    const float mine = instruction()[0];
    if (threadIdx.x == 0) sum = mine;
  };
  EXPECT_EQ(minihip::launch(1, lanes, 0, nullptr, body), hipSuccess);
  return sum;
}

TEST(Models, Cdna2FlushesSixteenBitSubnormals) {
  ASSERT_EQ(target_family().name, "cdna2") << "Set MINIHIP_CHIP=gfx90a";
  const auto sum = []<class T>(model::Mfma<T, 16> builtin, float a, float b) {
    return on_a_wave(
        64, [&] { return builtin(rook::Vec<T, 4>{convert<T>(a)}, rook::Vec<T, 4>{convert<T>(b)}, {}, 0, 0, 0); });
  };
  EXPECT_EQ(sum(__builtin_amdgcn_mfma_f32_16x16x16f16, 0x1p-14F, 1), 0x1p-12F);
  EXPECT_EQ(sum(__builtin_amdgcn_mfma_f32_16x16x16f16, 0x1p-15F, 1), 0);
  EXPECT_EQ(sum(__builtin_amdgcn_mfma_f32_16x16x16bf16_1k, 0x1p100F, 0x1p-127F), 0);
  EXPECT_EQ(sum(__builtin_amdgcn_mfma_f32_16x16x16bf16_1k, 0x1p-70F, 0x1p-70F), 0);
  EXPECT_EQ(on_a_wave(64, [] { return __builtin_amdgcn_mfma_f32_16x16x4f32(0x1p-140F, 1.0F, {}, 0, 0, 0); }),
            0x1p-138F);
}

TEST(Models, Rdna3NeedsBothHalvesOfTheWaveToAgree) {
  const auto sum = [](float in_last_lane) {
    return on_a_wave(32, [&] {
      const rook::Vec<Half, 16> operand{convert<Half>(threadIdx.x == 31 ? in_last_lane : 3)};
      return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(operand, operand, {});
    });
  };
  EXPECT_EQ(sum(3), 9);
  EXPECT_TRUE(std::isnan(sum(2)));
}

TEST(Targets, AChipRunsItsOwnOrElseAGenericOne) {
  const auto pick = [](std::string_view chip, const std::vector<std::string_view>& built, int hip_major = 7) {
    return target_for(chip, built, hip_major);
  };
  EXPECT_EQ(pick("gfx950:sramecc+:xnack-", {"gfx9-4-generic", "gfx950"}), "gfx950");
  EXPECT_EQ(pick("gfx950:sramecc+:xnack-", {"gfx942", "gfx9-4-generic"}), "gfx9-4-generic");
  EXPECT_EQ(pick("gfx1101", {"gfx1100", "gfx11-generic"}), "gfx11-generic");
  EXPECT_EQ(pick("gfx1101", {"gfx1100", "gfx12-generic"}), "");
  EXPECT_EQ(pick("gfx90c:xnack-", {"gfx9-generic"}), "gfx9-generic");
  EXPECT_EQ(pick("gfx90a:sramecc+:xnack-", {"gfx9-generic", "gfx9-4-generic"}), "");
  EXPECT_EQ(pick("gfx90a:sramecc+:xnack-", {"gfx90a:xnack+"}), "");
  EXPECT_EQ(pick("gfx90a:sramecc+:xnack-", {"gfx90a:xnack+", "gfx90a:xnack-"}), "gfx90a:xnack-");
  EXPECT_EQ(pick("gfx1152", {"gfx11-generic"}), "gfx11-generic");
  EXPECT_EQ(pick("gfx1152", {"gfx11-generic"}, 6), "");
  EXPECT_EQ(pick("gfx1152", {"gfx11-generic", "gfx1152"}, 6), "gfx1152");
  EXPECT_EQ(pick("gfx1250", {"gfx12-generic"}), "");
}

TEST(Targets, AGenericOneHasOnlyWhatItsChipsShare) {
  EXPECT_EQ(family_of("gfx9-4-generic").name, "cdna3");
  EXPECT_EQ(family_of("gfx9-generic").name, "gcn");
  EXPECT_EQ(family_of("gfx10-3-generic").name, "rdna2");
  EXPECT_EQ(family_of("gfx11-generic").name, "rdna3");
  EXPECT_EQ(family_of("gfx12-generic").name, "rdna4");
}

}  // namespace
}  // namespace rook

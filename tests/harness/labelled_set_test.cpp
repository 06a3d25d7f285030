// Grouping and ranking on real findings. fixtures/grouping/README.md describes them.
#include "harness/bugs/bug_index.hpp"
#include "harness/grouping/ranking.hpp"
#include "harness/triage/evidence.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

class LabelledSet : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* archive : {"release-0.1/catalogue.tar.xz", "release-0.1/campaign.tar.xz",
                                "grouping/emulated.tar.xz", "grouping/gpu.tar.xz", "grouping/ptx.tar.xz"})
      ASSERT_EQ(run({"tar", "-xf", fixture(archive), "-C", folder_.path()}).status, 0);
    for (const std::string& line : split(read_file(fixture("grouping/labels.txt")), '\n')) {
      const std::vector<std::string> words = split(line, ' ');
      for (size_t i = 1; i < words.size(); ++i) causes_[words[i]].insert(words[0]);
    }
    for (const fs::path& root : {fs::path(WARPSMITH_SOURCE_DIR) / "crashes", folder_.path()}) {
      for (const fs::path& folder : finding_folders(root)) {
        if (std::ranges::count(bugs_, folder.filename().string(), &Bug::id) == 0) bugs_.push_back(load_bug(folder));
      }
    }
    for (const Bug& bug : bugs_) {
      if (causes_[bug.id].empty()) causes_[bug.id] = {bug.id};
    }
    for (const Bug& bug : bugs_) {
      if (bug.mark.as == Mark::As::Duplicate) causes_[bug.id].merge(std::set(causes_[bug.mark.of]));
    }
  }

  bool may_share_cause(size_t one, size_t other) {
    return std::ranges::any_of(causes_[bugs_[one].id],
                               [&](const std::string& cause) { return causes_[bugs_[other].id].contains(cause); });
  }

  TemporaryFolder folder_;
  std::vector<Bug> bugs_;
  std::map<std::string, std::set<std::string>> causes_;
};

// Each finding is ranked with all other causes known, and with the findings of its own cause that come before it.
TEST_F(LabelledSet, NoTwoCausesAreMergedAndMostRepeatsFindTheirBug) {
  ASSERT_GT(bugs_.size(), 340);
  std::vector<size_t> group(bugs_.size());
  for (size_t i = 0; i < bugs_.size(); ++i) {
    group[i] = i;
    for (size_t j = i; j-- > 0;) {
      if (!same_cause(bugs_[i], bugs_[j])) continue;
      EXPECT_TRUE(may_share_cause(i, j)) << bugs_[i].id << " " << bugs_[j].id;
      group[i] = group[j];
    }
  }
  BugIndex index;
  std::ranges::transform(bugs_, std::back_inserter(index), indexed);
  std::vector<const Evidence*> samples;
  std::vector<std::vector<size_t>> samples_of(bugs_.size());
  for (size_t i = 0; i < bugs_.size(); ++i) {
    for (const Evidence& sample : index[i].samples) {
      samples_of[i].push_back(samples.size());
      samples.push_back(&sample);
    }
  }
  const Likeness likeness(samples);

  size_t causes = 0;
  size_t causes_unlike = 0;
  size_t repeats = 0;
  size_t repeats_unlike = 0;
  size_t repeats_placed = 0;
  for (size_t i = 0; i < bugs_.size(); ++i) {
    if (group[i] != i) continue;
    std::map<size_t, std::vector<size_t>> known;
    bool is_repeat = false;
    for (size_t j = 0; j < bugs_.size(); ++j) {
      if (j >= i && may_share_cause(i, j)) continue;
      is_repeat = is_repeat || may_share_cause(i, j);
      std::ranges::copy(samples_of[j], std::back_inserter(known[group[j]]));
    }
    std::vector<std::vector<size_t>> field{samples_of[i]};
    std::vector<size_t> firsts{i};
    for (const auto& [first, own] : known) {
      firsts.push_back(first);
      field.push_back(own);
    }
    const std::vector<Near> nearest = rank_by_novelty(likeness, field, 1)[0].nearest;
    const bool unlike = nearest.empty() || nearest[0].similarity < kProbableRepeat;
    ++(is_repeat ? repeats : causes);
    (is_repeat ? repeats_unlike : causes_unlike) += unlike ? 1 : 0;
    if (std::ranges::any_of(nearest, [&](const Near& near) { return may_share_cause(i, firsts[near.bug]); }))
      ++repeats_placed;
  }
  fmt::println(
      "{} findings: {} merged; {} of {} other repeats have their bug among the nearest; {} of {} causes and {} repeats "
      "are unlike anything known",
      bugs_.size(), bugs_.size() - repeats - causes, repeats_placed, repeats, causes_unlike, causes, repeats_unlike);
  EXPECT_GE(100 * repeats_placed, 80 * repeats);
  EXPECT_GE(100 * causes_unlike, 75 * causes);
  EXPECT_GE(100 * causes_unlike, 55 * (causes_unlike + repeats_unlike));
  EXPECT_LE(100 * repeats, 45 * bugs_.size());
}

}  // namespace
}  // namespace warpsmith::test

// A language that only this file knows of goes the whole way, from a campaign to a stored finding.
#include "harness/campaign/campaign.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

const Language& beads();

/// A string of letters. Each changes a word in its own way.
class Beads : public AnyProgram {
 public:
  static constexpr std::string_view kLetters = "adnx";

  static ProgramPtr of(std::string letters, std::span<const Trigger> avoided = {}) {
    for (const Trigger& trigger : avoided) std::erase(letters, trigger.first[0]);
    auto made = std::make_shared<Beads>();
    made->letters_ = std::move(letters);
    return made;
  }

  const Language& language() const override { return beads(); }
  std::string text() const override { return "beads " + letters_; }
  size_t statements() const override { return letters_.size(); }
  std::optional<std::string> lacks(const Platform&) const override { return std::nullopt; }

  Kernel kernel() const override {
    std::string body;
    u32 value = 5;
    for (const char letter : letters_) {
      const size_t which = kLetters.find(letter);
      // The planted bug: a negation right after a doubling is lost.
      const bool lost = letter == 'n' && body.ends_with("v *= 2; ");
      body += lost ? "v += 0; " : std::array{"v += 3; ", "v *= 2; ", "v = -v; ", "v ^= 9; "}.at(which);
      value = std::array{value + 3, value * 2, -value, value ^ 9}.at(which);
    }
    auto bytes = [](u32 word) { return std::string(reinterpret_cast<const char*>(&word), 4); };
    return {.source = "extern \"C\" __global__ void k(unsigned* p) { unsigned v = *p; " + body + "*p = v; }\n",
            .name = "k",
            .launches = {{.shape = {.block = {1, 1, 1}}, .arguments = {{"p", bytes(5)}}}},
            .expected = {{{bytes(value)}}}};
  }

  ProgramPtr mutate(const AnyProgram*, const Platform&, std::span<const Trigger> avoided,
                    Random& random) const override {
    return of(letters_ + random.pick(kLetters), avoided);
  }

  ReducedTo<ProgramPtr> reduce(const FailureTest<ProgramPtr>& still_fails, const ReduceOptions&) const override {
    std::string best = letters_;
    for (size_t i = best.size(); i-- > 0;) {
      const std::string shorter = std::string(best).erase(i, 1);
      if (still_fails(std::array{of(shorter)}, true)[0]) i = (best = shorter).size();
    }
    return {of(best)};
  }

  Triggers triggers() const override {
    Triggers all;
    for (const char letter : letters_) all.emplace(std::string(1, letter) + "-bead");
    return all;
  }
  std::optional<ProgramPtr> hide(const Trigger& trigger) const override {
    return triggers().contains(trigger) ? std::optional(of(letters_, {&trigger, 1})) : std::nullopt;
  }

 private:
  std::string letters_;
};

class BeadLanguage : public Language {
 public:
  BeadLanguage() : Language("beads", "beads ", kCudaSource) {}

  ProgramPtr parse(std::string_view text) const override { return Beads::of(std::string(text.substr(tag.size()))); }
  std::vector<Grammar> grammars() const override {
    return {{"strings", this, [](u64 seed, const Platform&, std::span<const Trigger> avoided) {
               Random random(seed);
               std::string letters(6, ' ');
               for (char& letter : letters) letter = random.pick(Beads::kLetters);
               return Beads::of(letters, avoided);
             }}};
  }
  std::optional<TriggerFacts> about(const Trigger& trigger) const override {
    return trigger.first.ends_with("-bead") ? std::optional(TriggerFacts{}) : std::nullopt;
  }
  std::string words_for(const Trigger& trigger, const AnyProgram*) const override { return "with a " + trigger.first; }
};

const Language& beads() {
  static const BeadLanguage only;
  return only;
}

TEST(OwnLanguage, NeedsNoChangeOutsideItsOwnClasses) {
  register_language(beads());
  const TemporaryFolder folder;
  Sandbox sandbox;
  const Lab lab(sandbox, {.target = "ptx", .toolkit = real_toolkit(), .levels = "O0,O3"});
  const CampaignResult result = run_campaign(
      lab, {ProfileMix(kMixedProfile, beads())}, {.folder = folder.path(), .count = 32, .seed = 1},
      [](const std::string&) {}, [](const Progress&) {});
  ASSERT_FALSE(result.error);
  ASSERT_EQ(result.bugs.size(), 1);

  const Bug bug = load_bug(folder.path() / "crashes" / result.bugs[0].id);
  EXPECT_EQ(bug.report.subject.program()->text(), "beads dn");
  EXPECT_EQ(bug.report.reduction.from_statements, 6);
  EXPECT_THAT(title_of(bug), HasSubstr("wrong result with a d-bead"));
  EXPECT_GT(bug.tally.count, 1);
  for (const fs::path& file : corpus_files(folder.path())) EXPECT_EQ(&read_program(file)->language(), &beads());
  EXPECT_THAT(corpus_files(folder.path()), Not(IsEmpty()));
}

}  // namespace
}  // namespace warpsmith::test

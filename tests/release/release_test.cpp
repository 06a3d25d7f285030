// What users of each release rely on. Its program wrote all that is in its folder of fixtures, which is never changed.
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

fs::path released(const std::string& name) { return fixture("release-0.1") / name; }
std::vector<std::string> lines_of(const fs::path& file) { return split(read_file(file), '\n'); }

/// Adds a line such as "run /findings/*/id string" for each member.
void add_members(const std::string& path, const Json& json, std::set<std::string>& facts) {
  facts.insert(path + " " + json.type_name());
  if (!json.is_structured()) return;
  for (const auto& [key, value] : json.items()) add_members(path + "/" + (json.is_array() ? "*" : key), value, facts);
}

class Release : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Each, Release, testing::Values("release-0.1", "release-0.2"));

TEST_P(Release, AUsersScriptGetsEveryStatusMemberOptionAndFile) {
  const TemporaryFolder folder;
  run({"env", "-C", folder.path(), fixture(GetParam()) / "script", program_folder() / "warpsmith", fake("libnvrtc.so"),
       real_toolkit()});
  std::set<std::string> facts;
  for (fs::path file : fs::directory_iterator(folder.path())) {
    if (file.extension() != ".status") continue;
    const std::string step = file.stem();
    facts.insert(step + " status " + lines_of(file).at(0));
    add_members(step + " ", Json::parse(read_file(file.replace_extension(".out")), nullptr, false), facts);
  }
  for (const std::string& line : lines_of(folder.path() / "options.txt")) facts.insert("option " + line);
  for (const std::string& line : lines_of(folder.path() / "files.txt")) facts.insert("file " + line);
  for (const std::string& fact : lines_of(fixture(GetParam()) / "interface.txt"))
    EXPECT_TRUE(facts.contains(fact)) << fact;
}

/// A real campaign of 15 minutes on a GPU, with 30 bugs. Its corpus and most of its features are left out.
class ReleasedCampaign : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(run({"tar", "-xf", released("campaign.tar.xz"), "-C", folder_.path()}).status, 0); }

  [[nodiscard]] Json here(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"env", "-C", folder_.path(), program_folder() / "warpsmith"});
    arguments.emplace_back("--json");
    const Ran ran = run(arguments);
    EXPECT_EQ(ran.status, 0) << ran.err;
    return ran.json();
  }

  static Json by_id(Json result) {
    if (Json* list = result.contains("findings") ? &result["findings"] : nullptr)
      std::sort(list->begin(), list->end(), [](const Json& a, const Json& b) { return a["id"] < b["id"]; });
    return result;
  }

  /// Later releases may add members, list findings in another order, and word a title or the advice on a level better.
  static void expect_kept(const Json& before, const Json& now) {
    const Json old_values = by_id(before).flatten();
    const Json values = by_id(now).flatten();
    for (const auto& [path, value] : old_values.items()) {
      const bool level_advice = path.starts_with("/blame/workarounds") && contains(value.dump(), "compile with");
      if (!path.ends_with("/title") && !level_advice) EXPECT_EQ(values.value(path, Json("absent")), value) << path;
    }
  }

  TemporaryFolder folder_;
  Json status_ = Json::parse(read_file(released("status.json")));
};

TEST_F(ReleasedCampaign, KeepsItsTotalsAndItsBugsWithTheirIdsAndCounts) {
  expect_kept(status_, here({"status", "campaign"}));
  EXPECT_EQ(here({"report", "campaign"})["bugs"], status_["findings"].size());
}

TEST_F(ReleasedCampaign, LosesNothingWhenItsFindingsAreWrittenAgain) {
  const ScopedVariable no_toolkits("WARPSMITH_TOOLKITS", folder_.path());
  EXPECT_EQ(here({"merge", "campaign", "--dir", "merged"})["failures"], status_["failures"]);
  for (const Json& finding : status_["findings"]) {
    const fs::path stored = folder_.path() / finding["path"].get<std::string>();
    const fs::path exported = here({"export", stored, "--out", finding["id"]})["path"];
    for (const char* name : {"finding.json", "inputs.json", "expected.json", "actual.json"}) {
      Json before = Json::parse(read_file(stored / name));
      // Export has run the reproducer again, and writes the current format.
      for (const char* member : {"standalone", "format"}) {
        if (before.is_object()) before.erase(member);
      }
      expect_kept(before, Json::parse(read_file(folder_.path() / exported / name)));
    }
  }
}

// Which findings are one bug is measured in harness/labelled_set_test.cpp.
TEST_F(ReleasedCampaign, ItsKnownBugsStillJoinTheirEntriesInTheCatalogue) {
  const Json result = here({"group", fs::path(WARPSMITH_SOURCE_DIR) / "crashes", "campaign"});
  std::map<std::string, std::set<std::string>> groups_by_name;
  for (const Json& group : result["findings"]) {
    for (const Json& member : group["members"])
      groups_by_name[fs::path(member.get<std::string>()).filename()].insert(group["id"]);
  }
  for (const std::string& line : lines_of(released("groups-with-campaign.txt"))) {
    for (const std::string& name : split(line, ' ')) EXPECT_EQ(groups_by_name[name].size(), 1) << name;
  }
}

TEST_F(ReleasedCampaign, CanBeResumed) {
  make_folder(folder_.path() / "13.4.92");
  fs::copy(fake("libnvrtc.so"), folder_.path() / "13.4.92");
  const ScopedVariable driver("WARPSMITH_DRIVER", fake("libcuda.so"));
  const ScopedVariable toolkits("WARPSMITH_TOOLKITS", folder_.path() / "13.4.92");
  const Json resumed = here({"run", "--dir", "campaign", "--count", "0"});
  for (const char* total : {"programs", "failures"}) EXPECT_EQ(resumed[total], status_[total]);
  auto counts = [](const Json& result) {
    std::map<std::string, int> by_id;
    for (const Json& finding : result["findings"]) by_id[finding["id"]] = finding["count"];
    return by_id;
  };
  EXPECT_EQ(counts(resumed), counts(status_));
}

/// A marked campaign with flags and programs in C++, findings of a user's kernel and PTX, and the catalogue.
class SecondRelease : public ReleasedCampaign {
 protected:
  void SetUp() override { ASSERT_EQ(run({"tar", "-xf", stored_ / "stored.tar.xz", "-C", folder_.path()}).status, 0); }

  fs::path stored_ = fixture("release-0.2");
};

TEST_F(SecondRelease, ItsCampaignKeepsItsTotalsAndMarksAndCanBeResumed) {
  const Json before = Json::parse(read_file(stored_ / "status.json"));
  expect_kept(before, here({"status", "campaign"}));
  const ScopedVariable toolkits("WARPSMITH_TOOLKITS", fake(""));
  const Json resumed = here({"run", "--dir", "campaign", "--count", "130", "--profile", "cpp", "--mutate", "100",
                             "--flag=-DN=1", "--target", "compile", "--levels", "O0,O3"});
  expect_kept({{"findings", before["findings"]}}, resumed);
  EXPECT_EQ(resumed["programs"], 130);
}

TEST_F(SecondRelease, ItsFindingsKeepTheirIdsCountsAndMarksWhenTheyAreWrittenAgain) {
  std::map<fs::path, Json> before;
  for (const char* pattern : {"crashes/*/finding.json", "users/crashes/*/finding.json"}) {
    for (const fs::path& file : matching_paths(folder_.path(), pattern)) before[file] = Json::parse(read_file(file));
  }
  ASSERT_EQ(before.size(), 96);
  for (const char* folder : {"crashes", "users"})
    ASSERT_EQ(warpsmith({"catalogue", "refresh", folder_.path() / folder}).status, 0);
  for (auto& [file, json] : before) {
    for (const char* member : {"format", "written"}) json.erase(member);
    expect_kept(json, Json::parse(read_file(file)));
  }
  std::map<std::string, Json> group_of;
  const Json groups = here({"group", "crashes", "users"});
  for (const Json& group : groups["findings"]) {
    for (const Json& member : group["members"]) group_of[member] = group["id"];
  }
  // A finding that is marked as a duplicate stays with its original.
  for (const fs::path& file : matching_paths(folder_.path(), "crashes/*/mark.json")) {
    const Json mark = Json::parse(read_file(file));
    const std::string own = file.parent_path().lexically_relative(folder_.path());
    EXPECT_EQ(group_of.at(own) == group_of.at("crashes/" + mark["of"].get<std::string>()), mark["as"] == "duplicate")
        << own;
  }
}

}  // namespace
}  // namespace warpsmith::test

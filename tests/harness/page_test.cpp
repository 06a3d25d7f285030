// The HTML page, from made-up campaigns.
#include "harness/report/page.hpp"

#include <regex>

#include "harness/report/html.hpp"
#include "harness/report/tracker_text.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

using testing::AllOf;

/// Words 1 and 3 of its output are wrong.
Finding wrong_output(const std::string& id) {
  Finding f{.id = id,
            .failure = {Kind::WrongOutput, "O3"},
            .subject = marked_case("in " + id),
            .versions = {"0.1.0", "13.0.88", "gpu", 90},
            .reproduced = 3,
            .tries = 3,
            .blame = {.stage = "ptxas",
                      .lowest_level = "O1",
                      .toolkits = {{"13.0.88", "wrong-output"}, {"13.4.92", "ok"}},
                      .workarounds = {"declare `a` volatile"}},
            .standalone = "verified: it showed",
            .count = 1234};
  RunOutput actual{.buffers = f.subject.expected[0].buffers};
  actual.buffers[1][4] = '\x22';
  actual.buffers[1][15] = '\x33';
  f.mismatch = compare(f.subject.expected[0], actual);
  f.actual = {actual};
  return f;
}

Overview campaign_with(const std::vector<Finding>& findings) {
  Overview o{.name = "night", .toolkit = "13.0.88", .target = "gpu", .arch = "sm_90", .seconds = 200};
  o.totals = {.programs = 3000, .features = 40};
  o.timeline = {{0, 0, 0}, {100, 1000, 30}, {200, 3000, 40}};
  for (const Finding& finding : findings) o.bugs.push_back({finding, 50});
  return o;
}

/// Every field that holds free text holds this one.
Overview campaign_full_of(const std::string& text) {
  Finding wrong = wrong_output(text);
  wrong.subject.source = "__global__ void k() {}";
  wrong.failure.level = wrong.failure.detail = wrong.log = wrong.standalone = text;
  wrong.subject.launches[0].arguments[1].name = text;
  wrong.versions = {text, text, text, 90, text, text};
  wrong.signature.triggers = wrong.options = {text};
  wrong.blame = {text, text, {}, {{text, text}}, text, text, {{text, text}}, {{text, text}}, {text, "`" + text + "`"}};
  wrong.evidence = {{text, text}};
  Finding crash = wrong;
  crash.failure.kind = Kind::CompilerCrash;
  crash.mismatch.reset();
  Overview o = campaign_with({wrong, crash});
  o.name = o.toolkit = o.target = o.arch = o.device = text;
  o.sources = {{text}};
  o.core_seconds = o.unsupported = {{text, 1}};
  o.notes = {text};
  return o;
}

/// The first group of each match.
std::vector<std::string> all(const std::string& text, const char* pattern) {
  const std::regex regex(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), regex, 1), {}};
}

std::string without(std::string text, std::string_view from, std::string_view to, std::string_view with = "") {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos;)
    text.replace(at, text.find(to, at) + to.size() - at, with);
  return text;
}

/// What a reader sees of the page, with a blank between cells.
std::string text_of(const Overview& overview) {
  const std::string page = without(report_page(overview), "<style>", "</style>");
  return without(replace_all(without(page, "<script>", "</script>"), "</td>", " "), "<", ">");
}

TEST(Page, PutsNewBugsBeforeKnownAndSuspectOnesAndLinksToEach) {
  std::vector findings{wrong_output("doubtful"), wrong_output("old"), wrong_output("fresh")};
  findings[0].suspect_reference = true;
  findings[1].known = true;
  const std::string page = report_page(campaign_with(findings));
  EXPECT_THAT(all(page, "<h1>(.*?)</h1>"), ElementsAre("1 new bug, 1 known, 1 suspect in 3,000 programs"));
  EXPECT_THAT(all(page, "crashes/(\\w+)"), ElementsAre("fresh", "old", "doubtful"));
  EXPECT_THAT(all(page, " id=\"(.*?)\""),
              ElementsAre("index", "new", "bug-1", "known", "bug-2", "suspect", "bug-3", "progress"));
  EXPECT_THAT(all(page, "href=\"#(.*?)\""), testing::Each(testing::AnyOfArray(all(page, " id=\"(.*?)\""))));
  EXPECT_THAT(all(page, "(href=\"[^#]|src=|url\\(|@import)"), IsEmpty());
}

TEST(Page, ShowsAllThatIsKnownOfABug) {
  const Finding finding = wrong_output("one");
  const std::string text = text_of(campaign_with({finding}));
  for (const char* part : {"wrong result at O3", "1,234 times", "deterministic", "out[threadIdx.x] = in[threadIdx.x]",
                           "1 0x11111111 0x11111122 3 0x11111111 0x33111111", "NVRTC 13.4.92ok", "declare a volatile",
                           "verified: it showed"})
    EXPECT_THAT(text, HasSubstr(part));
  EXPECT_THAT(text, HasSubstr(embed(report_text(finding, Tracker::GitHub))));
  EXPECT_THAT(text, AllOf(Not(HasSubstr("emulat")), Not(HasSubstr("not finished")), Not(HasSubstr("Do not file"))));
}

TEST(Page, DoesNotCallAnApproximateValueWrong) {
  Finding finding = wrong_output("one");
  finding.subject.expected[0].tolerances = {{.argument = 1, .offset = 8, .error = 1}};
  EXPECT_THAT(text_of(campaign_with({finding})), AllOf(HasSubstr("0x11111122"), Not(HasSubstr("0x33111111"))));
}

TEST(Page, SaysWhatIsInDoubt) {
  Finding finding = wrong_output("one");
  finding.versions.target = "ptx";
  finding.blame = {};
  finding.standalone.clear();
  finding.reproduced = 1;
  EXPECT_THAT(text_of(campaign_with({finding})),
              AllOf(HasSubstr("Confirm it on a GPU"), HasSubstr("investigation is not finished"),
                    HasSubstr("not verified"), HasSubstr("flaky (1 of 3)")));
}

TEST(Page, OutlivesAFindingWhosePartsDoNotFit) {
  Finding damaged = wrong_output("damaged");
  damaged.mismatch->launch = 7;
  EXPECT_THAT(text_of(campaign_with({damaged, wrong_output("whole")})),
              AllOf(HasSubstr("There is no report text"), HasSubstr("crashes/whole")));
}

TEST(Page, PlotsBugsFeaturesAndThroughputToScale) {
  EXPECT_THAT(all(report_page(campaign_with({wrong_output("one")})), "<polyline points=\"(.*?) \""),
              ElementsAre("0.00,100.00 25.00,100.00 25.00,0.00 100.00,0.00", "0.00,100.00 50.00,25.00 100.00,0.00",
                          "0.00,50.00 25.00,50.00 75.00,0.00 100.00,0.00"));
}

TEST(Page, TabulatesTimeSourcesAndUnsupportedInstructions) {
  Overview o = campaign_with({});
  o.core_seconds = {{"compiling", 5400}, {"triage", 1800}};
  o.sources = {{"splice", 2500, 30, 2, 1}};
  o.unsupported = {{"redux", 1200}};
  EXPECT_THAT(text_of(o), AllOf(HasSubstr("compiling  75.0% 1h30m"), HasSubstr("splice 2,500 30 2 1"),
                                HasSubstr("redux  100.0% 1,200")));
}

TEST(Page, MakesSenseOfACampaignWithLittleToShow) {
  EXPECT_THAT(text_of({}), HasSubstr("Nothing has been tested yet"));
  EXPECT_THAT(all(report_page({}), "(<section)"), IsEmpty());

  Overview o = campaign_with({});
  o.target = "compile";
  o.running = true;
  o.timeline = {{0, 0, 0}, {0, 0, 0}};
  o.core_seconds = {{"compiling", 0}};
  EXPECT_THAT(text_of(o), AllOf(HasSubstr("No bugs in 3,000 programs so far"), HasSubstr("No kernel was run")));
  EXPECT_THAT(all(report_page(o), "\\b(nan|inf)\\b"), IsEmpty());
}

TEST(Page, HostileTextMakesNoMarkup) {
  auto page_with = [](const std::string& text) {
    Overview o = campaign_full_of(text);
    for (MetBug& bug : o.bugs) bug.finding.subject.source = text;
    return report_page(o);
  };
  const std::string page =
      page_with("</pre></title><script>alert()</script><img src=x onerror='y'>\" z=\"{}<!--\xff\xc3");
  EXPECT_EQ(all(page, "(<[^>]*>)"), all(page_with("harmless"), "(<[^>]*>)"));
  EXPECT_THAT(page, HasSubstr("&lt;script&gt;alert()"));
  EXPECT_NO_THROW(Json(page).dump()) << "the page is not UTF-8";
}

TEST(Page, NamesNoUserAndNoLocalPath) {
  const ScopedVariable user("USER", "alice");
  // The report text is that of the finding's folder, and has tests of its own.
  const std::string page =
      without(report_page(campaign_full_of("alice at /srv/secret/x.h")), "<details>", "</details>");
  EXPECT_THAT(page, AllOf(Not(HasSubstr("alice")), Not(HasSubstr("secret")), HasSubstr("USER at x.h")));
}

TEST(Html, KeepsGoodCharactersAndReplacesOthers) {
  EXPECT_EQ(embed("a\t\u00e9\u20ac\U0001F600\r\n&"), "a\t\u00e9\u20ac\U0001F600\n&amp;");
  // An escape, a stray byte, an overlong '<', a surrogate, a code past the last, and a mark that reorders text.
  for (const std::string& bad : std::vector<std::string>{
           "\x1b", "\x80", "\xc0\xbc", "\xed\xa0\x80", "\xf4\x90\x80\x80", {'\xe2', '\x80', '\xae'}})
    EXPECT_EQ(replace_all(embed(bad + "x"), "\uFFFD", ""), "x");
}

}  // namespace
}  // namespace warpsmith::test

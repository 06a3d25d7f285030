// The HTML page, from made-up campaigns.
#include "harness/report/page.hpp"

#include <unistd.h>

#include <regex>

#include "harness/report/html.hpp"
#include "harness/report/tracker_text.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

using testing::AllOf;

/// Words 1 and 3 of its output are wrong.
Bug wrong_output(const std::string& id) {
  Sample f{.failure = {Kind::WrongOutput, "O3"},
           .subject = marked_case("in " + id),
           .setup = {"0.1.0", "13.0.88", "gpu", {90}},
           .reproduced = 3,
           .tries = 3,
           .blame = {.stage = Stage::BackEnd,
                     .lowest_level = "O1",
                     .toolkits = {{"13.0.88", Cell::failing(Kind::WrongOutput)}, {"13.4.92", Cell::passed()}},
                     .workarounds = {"declare `a` volatile"}},
           .verification = {.state = Verification::State::Verified, .shown_with = "nvcc 13.0.88"}};
  RunOutput actual{.buffers = f.subject.expected[0].buffers};
  actual.buffers[1][4] = '\x22';
  actual.buffers[1][15] = '\x33';
  f.mismatch = compare(f.subject.expected[0], actual);
  f.actual = {actual};
  return {.id = id, .tally = {1234}, .report = f};
}

Overview campaign_with(const std::vector<Bug>& findings) {
  Overview o{.name = "night", .toolkit = "13.0.88", .target = "gpu", .arch = "sm_90", .seconds = 200};
  o.totals = {.programs = 3000, .features = 40};
  o.timeline = {{0, 0, 0}, {100, 1000, 30}, {200, 3000, 40}};
  for (const Bug& finding : findings) o.bugs.push_back({finding, 50});
  return o;
}

/// Every field that holds what a tool has said holds this text.
Overview campaign_full_of(const std::string& text) {
  Bug wrong = wrong_output("wrong-output-1");
  Sample& s = wrong.report;
  s.subject.source = "__global__ void k() {}";
  s.failure.level = s.failure.detail = s.log = text;
  s.verification = {Verification::State::Unverified, text, text};
  s.subject.launches[0].arguments[1].name = text;
  s.setup = {text, text, text, {90}, text, text};
  wrong.signature.triggers = {text};
  s.options = {text};
  const std::vector<Row> table{{text, Cell::not_tried(text)}};
  s.blame = {Stage::BackEnd, true, true, text, {}, table, text, text, table, table, {text, "`" + text + "`"}, text};
  s.opinions = {{.tool = text, .detail = text}};
  Bug crash = wrong;
  crash.report.failure.kind = Kind::CompilerCrash;
  crash.report.mismatch.reset();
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
std::string visible_text(const Overview& overview) {
  const std::string page = without(report_page(overview), "<style>", "</style>");
  return without(replace_all(without(page, "<script>", "</script>"), "</td>", " "), "<", ">");
}

TEST(Page, PutsNewBugsBeforeKnownAndSuspectOnesAndLinksToEach) {
  std::vector findings{wrong_output("doubtful"), wrong_output("old"), wrong_output("fresh")};
  findings[0].report.suspect_reference = true;
  findings[1].known = true;
  const std::string page = report_page(campaign_with(findings));
  EXPECT_THAT(all(page, "<h1>(.*?)</h1>"), ElementsAre("1 new bug, 1 known, 1 suspect in 3,000 programs"));
  EXPECT_THAT(all(page, "crashes/(\\w+)"), ElementsAre("fresh", "old", "doubtful"));
  EXPECT_THAT(all(page, " id=\"(.*?)\""),
              ElementsAre("index", "new", "fresh", "known", "old", "suspect", "doubtful", "progress"));
  EXPECT_THAT(all(page, "href=\"#(.*?)\""), testing::Each(testing::AnyOfArray(all(page, " id=\"(.*?)\""))));
  EXPECT_THAT(all(page, "(href=\"[^#]|src=|url\\(|@import)"), IsEmpty());
}

/// One of each sort, in the order of falling counts.
Overview mixed_campaign() {
  std::vector findings{wrong_output("unfinished"), wrong_output("plain"), wrong_output("regressed"),
                       wrong_output("filed"), wrong_output("old")};
  findings[0].report.verification = {};
  findings[2].report.blame.toolkits = {{"13.0.88", Cell::passed()}, {"13.4.92", Cell::failing(Kind::WrongOutput)}};
  findings[2].title = "a `shift` goes wrong";
  findings[3].mark = {.as = Mark::As::Reported, .url = "https://example.org/7", .time = 1};
  findings[4].known = true;
  return campaign_with(findings);
}

TEST(Page, RanksVerifiedRegressionsFirstAndPlotsNewAndKnownBugsApart) {
  const std::string page = report_page(mixed_campaign());
  EXPECT_THAT(all(page, "data-bug=\"(.*?)\""), ElementsAre("regressed", "plain", "unfinished", "filed", "old"));
  EXPECT_THAT(all(page, "class=\"versions\">(.*?)<"), ElementsAre("13.4", "13.0", "13.0", "13.0", "13.0"));
  EXPECT_THAT(all(page, "<tr data-bug=\"(?:regressed|filed)\".*?>(regression|reported)<"),
              ElementsAre("regression", "reported"));
  EXPECT_THAT(page, AllOf(HasSubstr("3 new, 2 known"), HasSubstr("<polyline class=\"dashed\"")));
}

/// It acts as a user does, and leaves what it has seen in the page's title.
constexpr const char* kVisitor = R"js(<script>
const seen = [], words = document.querySelector(".filter input"), standing = document.querySelector(".filter select");
const visible = selector => [...document.querySelectorAll(selector)].filter(e => e.offsetParent).map(e => e.dataset.bug ?? e.id).join();
const choose = (field, value) => {
  field.value = value;
  field.dispatchEvent(new Event("input", {bubbles: true}));
  seen.push(visible(".index tbody tr") + "/" + visible(".bug"));
};
addEventListener("load", () => {
  seen.push(document.querySelector(":target").id, document.documentElement.scrollWidth <= innerWidth ? "fits" : "too wide");
  choose(words, "13.4 SHIFT");
  choose(words, "nothing like it");
  choose(words, "");
  choose(standing, "new");
  choose(standing, "marked");
  addEventListener("hashchange", () => {
    const top = document.querySelector(":target").getBoundingClientRect().top;
    seen.push(visible(".bug:target"), top >= 0 && top < innerHeight ? "in view" : "out of view");
    document.title = seen.join("|");
  });
  document.querySelector("[data-bug=old] a").click();
});
</script>)js";

TEST(Page, ItsFilterAndAnchorsWorkInABrowserWideAndNarrow) {
  const auto browser = find_program("chromium");
  if (!browser) GTEST_SKIP() << "chromium is not installed";
  const TemporaryFolder folder;
  write_file(folder.path() / "page.html", replace_all(report_page(mixed_campaign()), "</body>", kVisitor));
  for (const std::string size : {"1280,900", "500,800"}) {
    std::vector<std::string> argv{*browser,
                                  "--headless",
                                  "--disable-gpu",
                                  "--no-first-run",
                                  "--disable-background-networking",
                                  "--disable-component-update",
                                  "--disable-sync",
                                  "--disable-quic",
                                  "--virtual-time-budget=5000",
                                  "--dump-dom",
                                  "--window-size=" + size,
                                  "--user-data-dir=" + (folder.path() / size).string(),
                                  "file://" + (folder.path() / "page.html#plain").string()};
    // It does not start as root otherwise.
    if (::geteuid() == 0) argv.emplace_back("--no-sandbox");
    EXPECT_THAT(split(all(run(argv).out, "<title>(.*?)</title>").at(0), '|'),
                ElementsAre("plain", "fits", "regressed/regressed", "/",
                            "regressed,plain,unfinished,filed,old/regressed,plain,unfinished,filed,old",
                            "regressed,plain,unfinished/regressed,plain,unfinished", "filed/filed", "old", "in view"));
  }
}

TEST(Page, ShowsAllThatIsKnownOfABug) {
  const Bug finding = wrong_output("one");
  const std::string text = visible_text(campaign_with({finding}));
  for (const char* part : {"wrong result", "(in, out);", "[31] = 0x11111111", "1,234 times", "deterministic",
                           "out[threadIdx.x] = in[threadIdx.x]", "[1] 0x11111111 0x11111122",
                           "[3] 0x11111111 0x33111111", "NVRTC 13.4.92ok", "declare a volatile",
                           "verified: repro.sh showed the bug in an empty folder, with nvcc 13.0.88"})
    EXPECT_THAT(text, HasSubstr(part));
  EXPECT_THAT(text, HasSubstr(embed(report_text(finding, Tracker::GitHub))));
  EXPECT_THAT(text, AllOf(Not(HasSubstr("emulat")), Not(HasSubstr("not finished")), Not(HasSubstr("Do not file"))));
}

TEST(Page, DoesNotCallAnApproximateValueWrong) {
  Bug finding = wrong_output("one");
  finding.report.subject.expected[0].tolerances = {{.argument = 1, .offset = 8, .error = 1}};
  EXPECT_THAT(visible_text(campaign_with({finding})), AllOf(HasSubstr("0x11111122"), Not(HasSubstr("0x33111111"))));
}

TEST(Page, SaysWhatIsInDoubt) {
  Bug finding = wrong_output("one");
  finding.report.setup.target = "ptx";
  finding.report.blame = {};
  finding.report.verification = {};
  finding.report.reproduced = 1;
  EXPECT_THAT(visible_text(campaign_with({finding})),
              AllOf(HasSubstr("Confirm it on a GPU"), HasSubstr("investigation is not finished"),
                    HasSubstr("not verified"), HasSubstr("flaky (1 of 3)")));
}

TEST(Page, OutlivesAFindingWhosePartsDoNotFit) {
  Bug damaged = wrong_output("damaged");
  damaged.report.mismatch->launch = 7;
  EXPECT_THAT(visible_text(campaign_with({damaged, wrong_output("whole")})),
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
  EXPECT_THAT(visible_text(o), AllOf(HasSubstr("compiling  75.0% 1h30m"), HasSubstr("splice 2,500 30 2 1"),
                                     HasSubstr("redux  100.0% 1,200")));
}

TEST(Page, MakesSenseOfACampaignWithLittleToShow) {
  EXPECT_THAT(visible_text({}), HasSubstr("Nothing has been tested yet"));
  EXPECT_THAT(all(report_page({}), "(<section)"), IsEmpty());

  Overview o = campaign_with({});
  o.target = "compile";
  o.running = true;
  o.timeline = {{0, 0, 0}, {0, 0, 0}};
  o.core_seconds = {{"compiling", 0}};
  EXPECT_THAT(visible_text(o), AllOf(HasSubstr("No bugs in 3,000 programs so far"), HasSubstr("No kernel was run")));
  EXPECT_THAT(all(report_page(o), "\\b(nan|inf)\\b"), IsEmpty());
}

TEST(Page, HostileTextMakesNoMarkup) {
  auto page_with = [](const std::string& text) {
    Overview o = campaign_full_of(text);
    for (MetBug& met : o.bugs) met.bug.report.subject.source = met.bug.title = met.bug.id = text;
    o.bugs[0].bug.mark = {.as = Mark::As::Duplicate, .url = text, .of = text, .note = text};
    // An id is also an anchor.
    return replace_all(report_page(o), embed(text) + "\"", "id\"");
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

// The HTML page, from made-up campaigns.
#include "harness/report/page.hpp"

#include <regex>

#include "harness/report/html.hpp"
#include "harness/report/tracker_text.hpp"
#include "tests/support/campaigns.hpp"
#include "tests/support/overviews.hpp"

namespace warpsmith::test {
namespace {

using testing::AllOf;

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
  wrong.novelty = {{{.id = "other", .title = "another bug", .shared = text, .differs = text}}, "other"};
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
  EXPECT_THAT(all(page, " id=\"(.*?)\""), ElementsAre("index", "index-fresh", "index-old", "index-doubtful", "new",
                                                      "fresh", "known", "old", "suspect", "doubtful", "progress"));
  EXPECT_THAT(all(page, "href=\"#(.*?)\""), testing::Each(testing::AnyOfArray(all(page, " id=\"(.*?)\""))));
  EXPECT_THAT(all(page, "(href=\"[^#]|src=|url\\(|@import)"), IsEmpty());
}

TEST(Page, KeepsTheReadingOrderAndPlotsNewAndKnownBugsApart) {
  const std::string page = report_page(mixed_campaign());
  EXPECT_THAT(all(page, "data-bug=\"(.*?)\""), ElementsAre("unfinished", "plain", "regressed", "filed", "old"));
  EXPECT_THAT(all(page, "data-wrong-in=\"(.*?)\""), ElementsAre("13.0", "13.0", "13.4", "13.0", "13.0"));
  EXPECT_THAT(all(page, "data-bug=\"(?:regressed|filed)\".*?>(regression|reported)<"),
              ElementsAre("regression", "reported"));
  EXPECT_THAT(page, AllOf(HasSubstr("3 new, 2 known"), HasSubstr("<polyline class=\"dashed\"")));
}

TEST(Page, CountsProbableRepeatsApartFromNewBugs) {
  std::vector findings{wrong_output("fresh"), wrong_output("again"), wrong_output("filed")};
  findings[1].novelty = findings[2].novelty = {{{.id = "fresh"}}, "fresh"};
  findings[2].mark = {.as = Mark::As::Reported, .time = 1};
  const std::string page = report_page(campaign_with(findings));
  EXPECT_THAT(all(page, "<h1>(.*?)</h1>"), ElementsAre("1 new bug, 1 probable repeat, 1 known in 3,000 programs"));
  EXPECT_THAT(all(page, "(warpsmith mark .*?)<"),
              ElementsAre("warpsmith mark crashes/again --as duplicate --of fresh"));
  EXPECT_THAT(visible_text(campaign_with({findings[1]})), Not(HasSubstr("No new bugs")));
}

TEST(Page, CallsAVersionRightOnlyIfItsPassSaysSomething) {
  Bug finding = wrong_output("one");
  Blame& blame = finding.report.blame;
  blame.toolkits = {{"12.6.85", Cell::passed()},
                    {"12.9.86", Cell::failing(Kind::CompilerCrash)},
                    {"13.0.88", Cell::failing(Kind::WrongOutput)},
                    {"13.1.80", Cell::passed()},
                    {"13.2.78", {Cell::State::Compiles}},
                    {"13.4.92", Cell::passed()}};
  blame.samples_fail_with = {"13.1.80"};
  auto results = [&] { return all(report_page(campaign_with({finding})), "<td><b class=\"\\w+\">(.*?)<"); };
  EXPECT_THAT(results(), ElementsAre("right", "not tried", "wrong", "wrong", "not tried", "right"));
  EXPECT_THAT(visible_text(campaign_with({finding})), HasSubstr("Wrong since 13.0; 12.6 is right. Fixed in 13.4."));
  blame.shown_again = false;
  EXPECT_THAT(results(), ElementsAre("not tried", "not tried", "wrong", "wrong", "not tried", "not tried"));
  EXPECT_THAT(visible_text(campaign_with({finding})),
              AllOf(HasSubstr("Wrong since 13.0 or earlier."), Not(HasSubstr("Fixed in"))));
}

TEST(Page, GivesTheDatesOfTheCampaign) {
  Overview o = campaign_with({});
  auto dates = [&](double started, double ended) {
    o.started = started;
    o.ended = ended;
    return all(report_page(o), "class=\"dates\">(.*?)<");
  };
  EXPECT_THAT(dates(1798927200, 1798929000), ElementsAre("2027-01-02 22:00 to 22:30 UTC"));
  EXPECT_THAT(dates(1798927200, 1798956000), ElementsAre("2027-01-02 22:00 to 2027-01-03 06:00 UTC"));
  EXPECT_THAT(dates(1798927200, 1798927204), ElementsAre("2027-01-02 22:00 UTC"));
  EXPECT_THAT(dates(0, 0), IsEmpty());
  EXPECT_THAT(dates(1, 1e300), IsEmpty());
}

class PageOfACampaign : public FakeCampaign {};

TEST_F(PageOfACampaign, HasADateAndSaysWhenItsSampleIsTheKnownOne) {
  const Json found = run(command({"--count", "64"}, "first")).json().at("findings");
  ASSERT_THAT(found, Not(IsEmpty()));
  ASSERT_EQ(run(command({"--count", "64", "--known", at("first/crashes")}, "second")).status, 0);
  auto page_of = [&](const std::string& name) {
    EXPECT_EQ(warpsmith({"report", at(name)}).status, 0);
    return read_file(at(name) / "report.html");
  };
  const std::string first = page_of("first");
  EXPECT_THAT(first, testing::ContainsRegex("class=\"dates\">20[0-9]{2}-[0-9]{2}-[0-9]{2} "));
  EXPECT_THAT(first, Not(HasSubstr("Known as")));
  EXPECT_THAT(all(page_of("second"), "Known as:</b> <code>([\\w-]+)</code>. The kernel and the results below"),
              Contains(found[0].at("id").get<std::string>()));
}

TEST(Page, ShowsAllThatIsKnownOfABug) {
  const Bug finding = wrong_output("one");
  const std::string text = visible_text(campaign_with({finding}));
  for (const char* part : {"wrong result", "(in, out);", "[31] = 0x11111111", "1,234 times", "deterministic",
                           "out[threadIdx.x] = in[threadIdx.x]", "[1] 0x11111111 0x11111122",
                           "[3] 0x11111111 0x33111111", "NVRTC 13.4.92right", "declare a volatile",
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
    o.bugs[0].bug.known = true;
    o.bugs[0].bug.known_as = o.bugs[1].bug.novelty.probable_repeat_of = text;
    o.bugs[1].bug.novelty.nearest[0].id = o.bugs[1].bug.novelty.nearest[0].title = text;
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

// The HTML page as a reader meets it, in a real browser.
#include "harness/report/page.hpp"
#include "tests/support/browser.hpp"
#include "tests/support/overviews.hpp"

namespace warpsmith::test {
namespace {

constexpr const char* kEveryBug = "unfinished,plain,regressed,again,filed,old,counted";

/// With neighbours, and with all that makes a page wide or long.
Overview crowded_campaign() {
  Overview o = mixed_campaign();
  o.label = "NVRTC 13.0.88";
  o.device = "NVIDIA H200";
  o.started = 1798927200;
  o.ended = 1798956000;
  o.totals.waiting = 2;
  o.core_seconds = {{"compiling", 5400}};
  o.sources = {{"splice", 2500000, 30000, 2000, 1}};

  Sample& wide = o.bugs[0].bug.report;
  wide.blame.stage = Stage::FrontEndOrOptimizer;
  wide.blame.certain = false;
  wide.blame.toolkits = {{"11.8.89", Cell::not_tried("it lacks sm_90a")}};
  for (const char* version : {"12.0.76", "12.4.127", "12.6.85", "12.8.93", "12.9.86", "13.0.88", "13.2.78"})
    wide.blame.toolkits.push_back({version, Cell::failing(Kind::WrongOutput)});
  wide.subject.source += "// " + std::string(300, 'x') + std::string(60, '\n') + "// needle";
  for (unsigned i = 0; i < 2000; ++i) o.bugs[1].bug.report.subject.source += fmt::format("// filler {}\n", i);

  Bug again = wrong_output("again");
  again.novelty = {{{"plain", "a plain bug", Neighbour::From::ThisList, 0.9, "Both need `mul`.", "One has a loop."},
                    {"entry-1", "an old bug", Neighbour::From::Known, 0.5},
                    {"entry-2", "a shipped bug", Neighbour::From::Catalogue, 0.25}},
                   "plain"};
  o.bugs[4].bug.known_as = "entry-1";
  Bug counted = wrong_output("counted");
  counted.known = true;
  counted.known_as = counted.id;
  o.bugs.insert(o.bugs.begin() + 3, {again, 60});
  o.bugs.push_back({counted, 70});
  return o;
}

class PageInBrowser : public testing::Test {
 protected:
  void SetUp() override {
    const auto chromium = find_program("chromium");
    if (!chromium) GTEST_SKIP() << "chromium is not installed";
    write_file(page_, report_page(crowded_campaign()));
    browser_ = std::make_unique<Browser>(*chromium);
    browser_->resize(1280, 900);
  }

  /// `e` is the element.
  Json of(const std::string& selector, const std::string& expression) {
    return browser_->ask(fmt::format("(e => {})(document.querySelector({}))", expression, Json(selector).dump()));
  }
  std::string text(const std::string& selector) { return of(selector, "e.innerText"); }
  bool starts_on_screen(const std::string& selector) {
    return of(selector,
              "e.checkVisibility() && e.getBoundingClientRect().top >= 0 && "
              "e.getBoundingClientRect().top + 40 < innerHeight");
  }

  /// The bugs that are shown, if the index and the cards agree on them.
  std::string shown() {
    auto ids = [&](std::string_view selector) -> std::string {
      return browser_->ask(
          fmt::format("[...document.querySelectorAll('{}')].filter(e => e.checkVisibility())"
                      ".map(e => e.dataset.bug ?? e.id).join()",
                      selector));
    };
    EXPECT_EQ(ids("[data-bug]"), ids(".bug"));
    return ids(".bug");
  }
  std::string search(const std::string& words) {
    browser_->type(".filter input", words);
    return shown();
  }
  std::string choose(const std::string& menu, const std::string& value) {
    of(fmt::format("[name={}]", menu),
       fmt::format("(e.value = '{}', e.dispatchEvent(new Event('input', {{bubbles: true}})))", value));
    return shown();
  }
  /// Does what changes the anchor, and returns the new one.
  std::string follow(const std::string& selector, std::string_view action = "e.click()") {
    return of(selector, fmt::format("new Promise(done => {{ addEventListener('hashchange', () => done(location.hash)); "
                                    "{}; }})",
                                    action));
  }

  TemporaryFolder folder_;
  std::string page_ = folder_.path() / "page.html";
  std::unique_ptr<Browser> browser_;
};

TEST_F(PageInBrowser, FitsEachScreenAndCutsNoKernelOff) {
  browser_->open(page_);
  for (const unsigned width : {360U, 390U, 650U, 870U, 1050U, 1280U}) {
    SCOPED_TRACE(width);
    browser_->resize(width, 640);
    EXPECT_TRUE(starts_on_screen(".dates"));
    EXPECT_TRUE(starts_on_screen("[data-bug]"));
    browser_->ask("document.querySelectorAll('details').forEach(e => e.open = true)");
    EXPECT_EQ(of("html", "e.scrollWidth - e.clientWidth"), 0);
    EXPECT_THAT(browser_->ask("[...document.querySelectorAll('.card, .card td, pre:not(.log)')].filter(e => "
                              "e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1)"
                              ".map(e => e.outerHTML.slice(0, 80))"),
                IsEmpty());
    browser_->ask("document.querySelectorAll('details').forEach(e => e.open = false)");
  }
  EXPECT_FALSE(of("#plain .kernel", "e.checkVisibility()"));
  of("#plain summary", "e.click()");
  EXPECT_THAT(text("#plain .kernel"), testing::EndsWith("filler 1999"));
}

TEST_F(PageInBrowser, FiltersByTheWholeCardAndKeepsTheFilterOnBack) {
  browser_->open(page_);
  EXPECT_EQ(shown(), kEveryBug);
  EXPECT_EQ(search("13.4 SHIFT"), "regressed");
  EXPECT_EQ(search("nothing-like-it"), "");
  EXPECT_EQ(search("needle"), "unfinished");
  EXPECT_EQ(search("example.org/7"), "filed");
  EXPECT_EQ(search("entry-1"), "again,old");
  EXPECT_EQ(search(" "), kEveryBug);
  EXPECT_EQ(choose("standing", "new"), "unfinished,plain,regressed");
  EXPECT_EQ(choose("version", "13.4"), "regressed");
  EXPECT_EQ(choose("version", ""), "unfinished,plain,regressed");
  EXPECT_EQ(choose("stage", "ptxas"), "plain,regressed");
  EXPECT_EQ(choose("standing", "marked"), "filed");
  EXPECT_EQ(choose("standing", "known"), "old,counted");
  EXPECT_EQ(search("entry-1"), "old");

  EXPECT_EQ(follow("[data-bug=old] a"), "#old");
  write_file(folder_.path() / "other.html", "<p>elsewhere");
  browser_->open(folder_.path() / "other.html");
  browser_->back_to_earlier_document();
  EXPECT_EQ(shown(), "old");
  EXPECT_EQ(follow("html", "history.back()"), "");
  EXPECT_EQ(shown(), "old");
  EXPECT_EQ(of(".filter input", "e.value"), "entry-1");
}

TEST_F(PageInBrowser, LinksACardToItsNeighboursAndBackToTheIndex) {
  browser_->open(page_ + "#again");
  EXPECT_TRUE(starts_on_screen("#again"));
  EXPECT_EQ(of("#again", "e.closest('section').querySelector('h2').innerText"), "Probable repeats");
  EXPECT_EQ(of("#index-again", "e.closest('table').querySelector('th').innerText"), "Probable repeats");
  EXPECT_THAT(text("#again .nearest"),
              testing::AllOf(HasSubstr("a plain bug 90% alike"), HasSubstr("Both need mul. One has a loop."),
                             HasSubstr("a shipped bug 25% alike \u00b7 catalogue \u00b7 entry-2")));
  EXPECT_THAT(of("#again", "[...e.querySelectorAll('.nearest a')].map(a => a.hash)"), ElementsAre("#plain", "#old"));

  for (const unsigned width : {1280U, 390U}) {
    SCOPED_TRACE(width);
    browser_->resize(width, 640);
    EXPECT_EQ(choose("standing", "repeat"), "again");
    EXPECT_EQ(follow("#again .nearest a"), "#plain");
    EXPECT_TRUE(starts_on_screen("#plain"));
    EXPECT_TRUE(starts_on_screen("#plain header .up"));
    EXPECT_EQ(follow("#plain footer .up"), "#index-plain");
    EXPECT_TRUE(starts_on_screen("#index-plain"));
    EXPECT_EQ(shown(), "plain,again");
  }
}

TEST_F(PageInBrowser, NamesTheKnownEntryAndTheVersionsThatAreWrong) {
  browser_->open(page_);
  EXPECT_THAT(text("#old header"), testing::AllOf(HasSubstr("Known as: entry-1"), Not(HasSubstr("that entry"))));
  EXPECT_THAT(text("#counted header"),
              HasSubstr("Known as: counted. The kernel and the results below are from that entry"));
  EXPECT_EQ(text("#regressed .since"), "Wrong since 13.4; 13.0 is right.");
  EXPECT_EQ(text("#plain .since"), "Wrong since 13.0 or earlier. Fixed in 13.4.");
  EXPECT_EQ(text("#index-plain .versions"), "13.0 or earlier\nfixed in 13.4");
  EXPECT_THAT(of("#regressed", "[...e.querySelectorAll('.results b')].map(b => b.innerText)"),
              ElementsAre("right", "wrong"));
  EXPECT_EQ(text("#unfinished .results td"), "not tried it lacks sm_90a");
}

}  // namespace
}  // namespace warpsmith::test

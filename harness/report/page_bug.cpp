#include "harness/report/page_bug.hpp"

#include <algorithm>
#include <cstring>

#include "harness/bugs/spelling.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/report/tracker_text.hpp"
#include "harness/support/duration.hpp"
#include "harness/support/privacy.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

// A bug that could not be reduced must not swamp the page. Its folder has everything.
constexpr size_t kLongestKernel = 12000;
constexpr size_t kLongestLog = 2000;
constexpr size_t kWordsShown = 4;

Html tag(std::string_view tone, std::string_view text) {
  return html(R"(<span class="tag {}">{}</span> )", tone, text);
}

Html standing(const Bug& bug) {
  if (bug.report.suspect_reference) return tag("warn", "suspect-reference");
  return bug.known ? tag("plain", "known") : tag("bad", "new");
}

Html cautions(const Sample& sample) {
  Html out;
  if (sample.flaky()) out += tag("warn", "flaky");
  if (sample.emulated()) out += tag("warn", "emulated");
  if (!sample.investigated()) out += tag("warn", "unfinished");
  return out;
}

Html notices(const Sample& sample) {
  Html out;
  auto notice = [&](std::string_view text) { out += html(R"(<p class="notice">{}</p>)", text); };
  if (sample.suspect_reference) notice("Nothing independent confirms the expected output. Do not file this as it is.");
  if (sample.emulated() && !sample.verification.ever_shown())
    notice("Found by emulating the PTX on the CPU. Confirm it on a GPU before you file it.");
  if (!sample.investigated()) notice("The investigation is not finished. It goes on when the campaign does.");
  return out;
}

Html facts(const MetBug& met) {
  const Sample& sample = met.bug.report;
  Html out;
  auto fact = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) out += html("<div><dt>{}</dt><dd>{}</dd></div>", name, scrub(value));
  };
  fact("Kind", std::string(name_of(sample.failure.kind)));
  fact("Stage", stage_of(sample));
  fact("Pass", sample.blame.pass);
  fact("Architecture", sample.setup.arch.name());
  fact("Lowest level", sample.blame.lowest_level);
  fact("Seen", counted(met.bug.tally.count, "time"));
  fact("First after", format_duration(met.seconds));
  fact("Reliability", reliability_of(sample));
  return html(R"(<dl class="facts">{}</dl>)", out);
}

Html kernel(const Sample& sample) {
  const std::string_view source = trim(sample.subject.source);
  const Reduction& r = sample.reduction;
  const std::string size = r.from_statements == 0 ? "not reduced"
                                                  : fmt::format("reduced from {} to {}", r.from_statements,
                                                                counted(r.to_statements, "statement"));
  Html out = html(R"(<h4>Kernel <small>{}</small></h4><pre tabindex="0"><code>{}</code></pre>)", size,
                  highlighted(source.substr(0, kLongestKernel)));
  if (source.size() > kLongestKernel) out += html(R"(<p class="faint">The rest is in <code>kernel.cu</code>.</p>)");
  return out;
}

/// The oracle's first wrong word, and the next ones of its buffer. Approximate values may differ, and are left out.
std::vector<Mismatch> wrong_words(const Sample& sample) {
  const Mismatch& first = *sample.mismatch;
  std::vector<Mismatch> words{first};
  if (first.launch >= std::min(sample.subject.expected.size(), sample.actual.size())) return words;
  const ExpectedOutput& expected = sample.subject.expected[first.launch];
  const std::vector<std::string>& actual = sample.actual[first.launch].buffers;
  if (first.argument >= std::min(expected.buffers.size(), actual.size())) return words;
  const std::string& wanted = expected.buffers[first.argument];
  const std::string& got = actual[first.argument];
  const size_t end = std::min(wanted.size(), got.size());
  for (size_t at = size_t{first.offset} + 4; at + 4 <= end && words.size() < kWordsShown; at += 4) {
    Mismatch word{.offset = static_cast<u32>(at)};
    std::memcpy(&word.expected, &wanted[at], 4);
    std::memcpy(&word.actual, &got[at], 4);
    auto covers = [&](const Tolerance& t) { return t.argument == first.argument && at - t.offset < sizeof(double); };
    if (word.expected != word.actual && std::ranges::none_of(expected.tolerances, covers)) words.push_back(word);
  }
  return words;
}

Html word_table(const Sample& sample) {
  const Mismatch& m = *sample.mismatch;
  const auto& launches = sample.subject.launches;
  const bool named = m.launch < launches.size() && m.argument < launches[m.launch].arguments.size();
  Html rows;
  for (const Mismatch& word : wrong_words(sample)) {
    const std::string wanted = fmt::format("{:#010x}", word.expected);
    Html got;
    for (size_t i = 0; const char digit : fmt::format("{:#010x}", word.actual))
      got += digit == wanted[i++] ? html("{}", digit) : html("<mark>{}</mark>", digit);
    rows += html("<tr><td>{}</td><td>{}</td><td>{}</td></tr>", word.offset / 4, wanted, got);
  }
  return html(R"(<h4>Expected and actual <small>{} wrong</small></h4><table class="words">
<thead><tr><th>Word of {}</th><th>Expected</th><th>Actual</th></tr></thead><tbody>{}</tbody></table>)",
              counted(m.wrong_words, "word"), named ? scrub(launches[m.launch].arguments[m.argument].name) : "output",
              rows);
}

Html outcome(const Sample& sample) {
  if (sample.mismatch && sample.mismatch->wrong_words != 0) return word_table(sample);
  const bool compiling = is_compile_time(sample.failure.kind);
  Html out =
      html(R"(<h4>Expected and actual</h4><table><tbody><tr><th>Expected</th><td>{}</td></tr>
<tr><th>Actual</th><td class="bad">{}</td></tr></tbody></table>)",
           compiling ? "the kernel compiles" : "the kernel ends with no error",
           sample.failure.detail.empty() ? std::string(name_of(sample.failure.kind)) : scrub(sample.failure.detail));
  if (compiling && !trim(sample.log).empty())
    out += html(R"(<pre class="log" tabindex="0">{}</pre>)", scrub(trim(sample.log)).substr(0, kLongestLog));
  return out;
}

Html versions(const Sample& sample) {
  Html rows;
  auto add = [&](std::string_view compiler, const Row& row) {
    const char* tone = row.cell.ok() ? "good" : (row.cell.state == Cell::State::NotTried ? "faint" : "bad");
    rows += html(R"(<tr><th>{} {}</th><td class="{}">{}</td></tr>)", compiler, scrub(row.name), tone,
                 scrub(row.cell.text()));
  };
  if (sample.blame.toolkits.empty()) add(versioned(sample), {sample.setup.toolkit, Cell::failing(sample.failure.kind)});
  for (const Row& row : sample.blame.toolkits) add(versioned(sample), row);
  for (const Row& row : sample.blame.nvcc) add("nvcc", row);
  return html("<h4>Versions <small>{} at {}</small></h4><table><tbody>{}</tbody></table>", sample.setup.arch.name(),
              scrub(sample.failure.level), rows);
}

Html workarounds(const Sample& sample) {
  Html items;
  for (const std::string& advice : sample.blame.workarounds) items += html("<li>{}</li>", with_code(scrub(advice)));
  if (!items.markup.empty()) return html("<h4>Workarounds <small>each works by itself</small></h4><ul>{}</ul>", items);
  return html(R"(<h4>Workarounds</h4><p class="faint">{}</p>)",
              !sample.blame.done() ? "None has been tried yet." : "None was found.");
}

Html reproducer(const Bug& bug) {
  const Verification& verification = bug.report.verification;
  const std::string text =
      verification.state == Verification::State::NotTried ? "not run yet" : scrub(text_of(verification));
  return html(R"(<h4>Reproducer</h4><p><span class="{}">{}</span></p><p><code>crashes/{}</code></p>)",
              verification.ever_shown() ? "good" : "warn", text, scrub(bug.id));
}

Html report(const Bug& bug) {
  try {
    return html(R"(<button type="button" aria-live="polite" hidden>Copy report</button>
<details><summary>Report text</summary><pre class="log" tabindex="0">{}</pre></details>)",
                report_text(bug, Tracker::GitHub));
  } catch (const std::exception& error) {
    // One damaged finding must not cost the whole page.
    return html(R"(<p class="warn">There is no report text: {}</p>)", scrub(error.what()));
  }
}

}  // namespace

Html index_head() {
  return html(R"(<tr><th class="number">#</th><th class="grow">Bug</th><th class="wide">Kind</th>)"
              R"(<th class="wide">Stage</th><th class="wide">Reproducer</th><th class="number">Seen</th></tr>)");
}

Html index_row(const Bug& bug, size_t number) {
  const Sample& sample = bug.report;
  return html(R"(<tr><td class="number faint">{0}</td><td class="grow"><a href="#bug-{0}">{1}</a> {2}{3}</td>)"
              R"(<td class="wide">{4}</td><td class="wide">{5}</td><td class="wide {6}">{7}</td>)"
              R"(<td class="number">{8}</td></tr>
)",
              number, scrub(title_of(bug)), standing(bug), cautions(sample), name_of(sample.failure.kind),
              scrub(stage_of(sample)), sample.verification.ever_shown() ? "good" : "faint",
              sample.verification.ever_shown() ? "verified" : "not verified", grouped(bug.tally.count));
}

Html bug_card(const MetBug& met, size_t number) {
  const Bug& bug = met.bug;
  const Sample& sample = bug.report;
  return html(R"(<article class="card bug" id="bug-{0}">
<header><h3><a href="#bug-{0}">{0}</a> {1} {2}{3}</h3>{4}{5}</header>
<div class="columns"><div>{6}{7}</div>
<div>{8}{9}{10}</div></div>
<footer>{11}</footer></article>
)",
              number, scrub(title_of(bug)), standing(bug), cautions(sample), facts(met), notices(sample),
              kernel(sample), outcome(sample), versions(sample), workarounds(sample), reproducer(bug), report(bug));
}

}  // namespace warpsmith

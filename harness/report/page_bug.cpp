#include "harness/report/page_bug.hpp"

#include <algorithm>
#include <cstring>

#include "harness/report/reproducer.hpp"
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

bool investigated(const Finding& f) { return !f.blame.stage.empty() && !f.standalone.empty(); }

Html tag(std::string_view tone, std::string_view text) {
  return html(R"(<span class="tag {}">{}</span> )", tone, text);
}

Html standing(const Finding& f) {
  if (f.suspect_reference) return tag("warn", "suspect-reference");
  return f.known ? tag("plain", "known") : tag("bad", "new");
}

Html cautions(const Finding& f) {
  Html out;
  if (f.flaky()) out += tag("warn", "flaky");
  if (f.emulated()) out += tag("warn", "emulated");
  if (!investigated(f)) out += tag("warn", "unfinished");
  return out;
}

Html notices(const Finding& f) {
  Html out;
  auto notice = [&](std::string_view text) { out += html(R"(<p class="notice">{}</p>)", text); };
  if (f.suspect_reference) notice("Nothing independent confirms the expected output. Do not file this as it is.");
  if (f.emulated() && !shown_standalone(f))
    notice("Found by emulating the PTX on the CPU. Confirm it on a GPU before you file it.");
  if (!investigated(f)) notice("The investigation is not finished. It goes on when the campaign does.");
  return out;
}

Html facts(const MetBug& bug) {
  const Finding& f = bug.finding;
  Html out;
  auto fact = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) out += html("<div><dt>{}</dt><dd>{}</dd></div>", name, scrub(value));
  };
  fact("Kind", std::string(name_of(f.failure.kind)));
  fact("Stage", f.blame.stage);
  fact("Lowest level", f.blame.lowest_level);
  fact("Seen", counted(f.count, "time"));
  fact("First after", format_duration(bug.seconds));
  fact("Reliability", f.reliability());
  return html(R"(<dl class="facts">{}</dl>)", out);
}

Html kernel(const Finding& f) {
  const std::string_view source = trim(f.subject.source);
  const Reduction& r = f.reduction;
  const std::string size = r.from_statements == 0 ? "not reduced"
                                                  : fmt::format("reduced from {} to {}", r.from_statements,
                                                                counted(r.to_statements, "statement"));
  Html out = html(R"(<h4>Kernel <small>{}</small></h4><pre tabindex="0"><code>{}</code></pre>)", size,
                  highlighted(source.substr(0, kLongestKernel)));
  if (source.size() > kLongestKernel) out += html(R"(<p class="faint">The rest is in <code>kernel.cu</code>.</p>)");
  return out;
}

/// The oracle's first wrong word, and the next ones of its buffer. Approximate values may differ, and are left out.
std::vector<Mismatch> wrong_words(const Finding& f) {
  const Mismatch& first = *f.mismatch;
  std::vector<Mismatch> words{first};
  if (first.launch >= std::min(f.subject.expected.size(), f.actual.size())) return words;
  const ExpectedOutput& expected = f.subject.expected[first.launch];
  const std::vector<std::string>& actual = f.actual[first.launch].buffers;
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

Html word_table(const Finding& f) {
  const Mismatch& m = *f.mismatch;
  const auto& launches = f.subject.launches;
  const bool named = m.launch < launches.size() && m.argument < launches[m.launch].arguments.size();
  Html rows;
  for (const Mismatch& word : wrong_words(f)) {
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

Html outcome(const Finding& f) {
  if (f.mismatch && f.mismatch->wrong_words != 0) return word_table(f);
  const bool compiling = is_compile_time(f.failure.kind);
  Html out = html(R"(<h4>Expected and actual</h4><table><tbody><tr><th>Expected</th><td>{}</td></tr>
<tr><th>Actual</th><td class="bad">{}</td></tr></tbody></table>)",
                  compiling ? "the kernel compiles" : "the kernel ends with no error",
                  f.failure.detail.empty() ? std::string(name_of(f.failure.kind)) : scrub(f.failure.detail));
  if (compiling && !trim(f.log).empty())
    out += html(R"(<pre class="log" tabindex="0">{}</pre>)", scrub(trim(f.log)).substr(0, kLongestLog));
  return out;
}

Html versions(const Finding& f) {
  Html rows;
  auto add = [&](std::string_view compiler, const Row& row) {
    const char* tone = row.result == kOk ? "good" : (row.result.starts_with(kNotTried) ? "faint" : "bad");
    rows +=
        html(R"(<tr><th>{} {}</th><td class="{}">{}</td></tr>)", compiler, scrub(row.name), tone, scrub(row.result));
  };
  if (f.blame.toolkits.empty()) add("NVRTC", {f.versions.toolkit, std::string(name_of(f.failure.kind))});
  for (const Row& row : f.blame.toolkits) add("NVRTC", row);
  for (const Row& row : f.blame.nvcc) add("nvcc", row);
  return html("<h4>Versions <small>sm_{} at {}</small></h4><table><tbody>{}</tbody></table>", f.versions.arch,
              scrub(f.failure.level), rows);
}

Html workarounds(const Finding& f) {
  Html items;
  for (const std::string& advice : f.blame.workarounds) items += html("<li>{}</li>", with_code(scrub(advice)));
  if (!items.markup.empty()) return html("<h4>Workarounds <small>each works by itself</small></h4><ul>{}</ul>", items);
  return html(R"(<h4>Workarounds</h4><p class="faint">{}</p>)",
              f.blame.stage.empty() ? "None has been tried yet." : "None was found.");
}

Html reproducer(const Finding& f) {
  const std::string text = f.standalone.empty() ? "not run yet" : scrub(f.standalone);
  const size_t colon = std::min(text.find(':'), text.size());
  return html(R"(<h4>Reproducer</h4><p><span class="{}">{}</span>{}</p><p><code>crashes/{}</code></p>)",
              shown_standalone(f) ? "good" : "warn", text.substr(0, colon), text.substr(colon), scrub(f.id));
}

Html report(const Finding& f) {
  try {
    return html(R"(<button type="button" aria-live="polite" hidden>Copy report</button>
<details><summary>Report text</summary><pre class="log" tabindex="0">{}</pre></details>)",
                report_text(f, Tracker::GitHub));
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

Html index_row(const Finding& f, size_t number) {
  return html(R"(<tr><td class="number faint">{0}</td><td class="grow"><a href="#bug-{0}">{1}</a> {2}{3}</td>)"
              R"(<td class="wide">{4}</td><td class="wide">{5}</td><td class="wide {6}">{7}</td>)"
              R"(<td class="number">{8}</td></tr>
)",
              number, scrub(f.title()), standing(f), cautions(f), name_of(f.failure.kind), scrub(f.blame.stage),
              shown_standalone(f) ? "good" : "faint", shown_standalone(f) ? "verified" : "not verified",
              grouped(f.count));
}

Html bug_card(const MetBug& bug, size_t number) {
  const Finding& f = bug.finding;
  return html(R"(<article class="card bug" id="bug-{0}">
<header><h3><a href="#bug-{0}">{0}</a> {1} {2}{3}</h3>{4}{5}</header>
<div class="columns"><div>{6}{7}</div>
<div>{8}{9}{10}</div></div>
<footer>{11}</footer></article>
)",
              number, scrub(f.title()), standing(f), cautions(f), facts(bug), notices(f), kernel(f), outcome(f),
              versions(f), workarounds(f), reproducer(f), report(f));
}

}  // namespace warpsmith

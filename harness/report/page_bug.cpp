#include "harness/report/page_bug.hpp"

#include <algorithm>
#include <cstring>

#include "harness/bugs/mark_file.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/bugs/title.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/report/tracker_text.hpp"
#include "harness/report/values.hpp"
#include "harness/support/duration.hpp"
#include "harness/support/privacy.hpp"
#include "harness/support/text.hpp"
#include "harness/triage/blame.hpp"

namespace warpsmith {
namespace {

// A bug that could not be reduced must not swamp the page. Its folder has everything.
constexpr size_t kLongestKernel = 12000;
constexpr size_t kLongestLog = 2000;

Html tag(std::string_view tone, std::string_view text) {
  return html(R"(<span class="tag {}">{}</span> )", tone, text);
}

Html standing(const Bug& bug) {
  Html out;
  if (bug.report.suspect_reference) out += tag("warn", "suspect-reference");
  if (bug.is_new()) out += tag("bad", "new");
  if (bug.known) out += tag("plain", "known");
  if (bug.mark.as != Mark::As::Unmarked) out += tag("good", text_of(Mark{bug.mark.as}));
  if (!bug.report.regressed_from().empty()) out += tag("bad", "regression");
  return out;
}

/// The words by which the index is filtered.
std::string classes_of(const Bug& bug) {
  return fmt::format("{}{}{}{}", bug.is_new() ? " new" : "", bug.known ? " known" : "",
                     bug.mark.as != Mark::As::Unmarked ? " marked" : "",
                     bug.report.regressed_from().empty() ? "" : " regression");
}

Html address(const std::string& url) {
  if (!url.starts_with("https://") && !url.starts_with("http://")) return html("{}", url);
  return html(R"(<a href="{0}" rel="noreferrer">{0}</a>)", url);
}

Html users_word(const Bug& bug) {
  const Mark& mark = bug.mark;
  Html out;
  if (mark.as != Mark::As::Unmarked) {
    out += html(R"(<p class="mark"><b>Marked:</b> {} {} {}</p>)", text_of(Mark{.as = mark.as, .of = mark.of}),
                address(mark.url), mark.note);
  }
  if (!bug.public_report.empty()) out += html(R"(<p class="mark"><b>Matches:</b> {}</p>)", address(bug.public_report));
  return out;
}

/// As in "13.0, 13.4".
std::string failing_versions(const Sample& sample) {
  std::vector<std::string> names;
  auto add = [&](const std::string& version) { names.push_back(version.substr(0, version.rfind('.'))); };
  for (const Row& row : sample.blame.toolkits) {
    if (sample.shows_in(row.cell)) add(row.name);
  }
  if (names.empty()) add(sample.setup.toolkit);
  return scrub(fmt::to_string(fmt::join(names, ", ")));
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
  fact("Header", sample.blame.header);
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

Html inputs(const Sample& sample) {
  const std::string launch = launch_line(sample);
  if (launch.empty()) return {};
  return html(R"(<h4>Launch and inputs</h4><pre tabindex="0"><code>{}</code></pre>)",
              highlighted(scrub(trim(fmt::format("{}\n{}", launch, fmt::join(input_lines(sample), "\n"))))));
}

Html outcome(const Sample& sample) {
  Html rows;
  for (const WrongElement& e : wrong_elements(sample))
    rows += html("<tr><td>{}</td><td>{}</td><td><mark>{}</mark></td></tr>", scrub(e.name), e.expected, e.actual);
  if (!rows.markup.empty() && sample.mismatch) {
    return html(R"(<h4>Expected and actual <small>{} wrong</small></h4><table class="words">
<thead><tr><th>Element</th><th>Expected</th><th>Actual</th></tr></thead><tbody>{}</tbody></table><p>{}</p>)",
                counted(sample.mismatch->wrong_words, "word"), rows, with_code(failing_thread(sample)));
  }
  const bool compiling = is_compile_time(sample.failure.kind);
  Html out = html(R"(<h4>Expected and actual</h4><table><tbody><tr><th>Expected</th><td>{}</td></tr>
<tr><th>Actual</th><td class="bad">{}</td></tr></tbody></table>)",
                  compiling ? "the kernel compiles" : "the kernel ends with no error",
                  sample.failure.detail.empty() ? std::string(name_of(sample.failure.kind)) : scrub(symptom(sample)));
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
  for (const std::string& advice : workarounds_of(sample)) items += html("<li>{}</li>", with_code(scrub(advice)));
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
  return html(R"(<tr><th class="grow">Bug</th><th>Fails with</th><th class="wide">Kind</th>)"
              R"(<th class="wide">Stage</th><th class="wide">Reproducer</th><th class="number">Seen</th></tr>)");
}

Html index_row(const Bug& bug) {
  const Sample& sample = bug.report;
  return html(
      R"(<tr data-bug="{0}" data-is="{9}"><td class="grow"><a href="#{0}">{1}</a> {2}{3}</td><td class="versions">{10}</td>)"
      R"(<td class="wide">{4}</td><td class="wide">{5}</td><td class="wide {6}">{7}</td>)"
      R"(<td class="number">{8}</td></tr>
)",
      bug.id, with_code(title_of(bug)), standing(bug), cautions(sample), name_of(sample.failure.kind),
      scrub(stage_of(sample)), sample.verification.ever_shown() ? "good" : "faint",
      sample.verification.ever_shown() ? "verified" : "not verified", grouped(bug.tally.count), classes_of(bug),
      failing_versions(sample));
}

Html bug_card(const MetBug& met) {
  const Bug& bug = met.bug;
  const Sample& sample = bug.report;
  return html(R"(<article class="card bug" id="{0}">
<header><h3><a href="#{0}">{1}</a> {2}{3}</h3>{4}{5}{6}</header>
<div class="columns"><div>{7}{8}</div>
<div>{9}{10}{11}{12}</div></div>
<footer>{13}</footer></article>
)",
              bug.id, with_code(title_of(bug)), standing(bug), cautions(sample), facts(met), users_word(bug),
              notices(sample), kernel(sample), inputs(sample), outcome(sample), versions(sample), workarounds(sample),
              reproducer(bug), report(bug));
}

}  // namespace warpsmith

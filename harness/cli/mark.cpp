// warpsmith mark
#include "harness/bugs/finding_folder.hpp"
#include "harness/bugs/mark_file.hpp"
#include "harness/bugs/reading_order.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"

namespace warpsmith::cli {
namespace {

struct MarkArguments {
  std::string folder;
  std::string as;
  Mark mark;
  bool json = false;
};

/// Says which bugs the finding is nearest to, among those beside it and those that its campaign knows.
[[noreturn]] void offer_originals(const Bug& bug, const fs::path& folder) {
  BugIndex known = index_under(std::array{folder / ".."});
  std::erase_if(known, [&](const IndexedBug& one) { return one.id == bug.id; });
  if (const fs::path given = folder / "../.." / kKnownIndexFile; fs::exists(given))
    std::ranges::move(read_index(given), std::back_inserter(known));
  std::string offers;
  for (const Neighbour& near : nearest_to(bug, known)) offers += "\n  --of " + neighbour_line(near);
  throw UsageError("a duplicate needs --of with the other bug's id, or --url with its report" +
                   (offers.empty() ? "" : ". The nearest are:" + offers));
}

int mark_command(const MarkArguments& options) {
  Mark mark = options.mark;
  const auto as = find_named<Mark::As>(kMarkNames, options.as);
  if (!as) throw UsageError(fmt::format("--as takes one of {}, not {:?}", fmt::join(kMarkNames, ", "), options.as));
  mark.as = *as;
  Bug bug = load_bug(options.folder);
  // A folder is what a shell completes.
  if (!mark.of.empty() && fs::exists(fs::path(mark.of) / "finding.json")) mark.of = load_bug(mark.of).id;
  if (mark.as == Mark::As::Duplicate && mark.of.empty() && mark.url.empty()) offer_originals(bug, options.folder);
  check_mark(mark);
  if (mark.of == bug.id) throw UsageError("--of names this very finding");
  if (!mark.of.empty() && mark.of == options.mark.of && !fs::exists(fs::path(options.folder) / ".." / mark.of))
    say(fmt::format("note: no finding beside this one is called {}; the mark holds wherever the two meet", mark.of));
  const auto now =
      std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch());
  // The earlier mark may come from a machine whose clock is ahead.
  mark.time = std::max(static_cast<u64>(now.count()), bug.mark.time + 1);
  save_mark(options.folder, mark);
  bug = load_bug(options.folder);
  options.json ? print_json(bug_json(bug, options.folder)) : print_bug(bug, options.folder);
  return kExitDone;
}

}  // namespace

void add_mark(Arguments& top) {
  const auto o = std::make_shared<MarkArguments>();
  Arguments a = top.command("mark", "Record your verdict on a bug, also while its campaign runs",
                            "  warpsmith mark night/crashes/ID --as reported --url https://example.org/issues/7\n"
                            "  warpsmith mark night/crashes/ID --as duplicate --of OTHER-ID");
  a.text("FINDING", o->folder, "A finding's folder");
  a.required("--as", o->as, "reported, duplicate, distinct, not-a-bug, or unmarked to take a mark back", "VERDICT");
  a.text("--url", o->mark.url, "Where it is reported", "URL");
  a.text("--of", o->mark.of, "The bug that it is a duplicate of, or distinct from (default: from all)", "ID");
  a.text("--note", o->mark.note, "Anything else to remember. It stays out of reports");
  a.json(o->json);
  a.on_run([o] { return mark_command(*o); });
}

}  // namespace warpsmith::cli

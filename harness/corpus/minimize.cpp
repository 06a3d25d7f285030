#include "harness/corpus/minimize.hpp"

#include "harness/corpus/batches.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "harness/corpus/cover.hpp"
#include "harness/corpus/given_corpus.hpp"
#include "harness/corpus/shrink.hpp"
#include "harness/lab/offer.hpp"
#include "harness/languages/languages.hpp"
#include "harness/support/archive.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/words.hpp"

namespace warpsmith {
namespace {

/// In kShrinkFolder: which work this is, and its figures so far.
constexpr const char* kPlanFile = "plan";

/// The same for the same input and set-up.
u64 identity_of(const Lab& lab, std::span<const fs::path> files, const MinimizeOptions& options) {
  std::string text = fmt::format("{} {} {} {} {}", lab.toolkit().label(), lab.arch().name(), lab.flags(),
                                 options.max_programs.value_or(0), options.keep_failed);
  for (const Level& level : options.levels) text += " " + level.name;
  for (const fs::path& file : files) text += " " + file.filename().string();
  return stable_hash(text);
}

std::string plan_text(u64 identity, const Minimized& result) {
  return fmt::format("{} {} {} {} {} {}\n", identity, result.before.programs, result.before.features,
                     result.before.bytes, result.after.features, result.failed);
}

Minimized read_plan(const fs::path& to, u64 identity) {
  std::vector<u64> n;
  each_word(read_file(to / kShrinkFolder / kPlanFile),
            [&](std::string_view word, size_t) { n.push_back(parse_integer(word, sizeof(u64)).value_or(0)); });
  if (n.size() != 6 || n[0] != identity)
    throw UsageError(to.string() +
                     " is half shrunk, from other programs or with other options; give the same, or a new folder");
  return {.before = {n[1], n[2], n[3]}, .after = {.features = n[4]}, .failed = n[5], .growth = {}, .skipped = {}};
}

std::vector<CorpusSize> growth_of(std::span<const CoverStep> steps, std::span<const CoverItem> items) {
  std::vector<CorpusSize> growth;
  u64 bytes = 0;
  for (u64 count = 1, next = 1; count <= steps.size(); ++count) {
    bytes += items[steps[count - 1].item].bytes;
    if (count != next && count != steps.size()) continue;
    growth.push_back({count, steps[count - 1].features, bytes});
    next = next % 3 == 0 ? next / 3 * 10 : next * 3;
  }
  return growth;
}

class Minimizer {
 public:
  Minimizer(const Lab& lab, std::vector<fs::path> files, const MinimizeOptions& options, const Announce& progress)
      : lab_(lab), options_(options), progress_(progress), files_(std::move(files)) {}

  Minimized run(const fs::path& to, u64 identity) {
    const std::vector<std::string> failed = take_failed();
    measure();
    result_.before.programs += failed.size();
    if (result_.before.programs == 0)
      throw UsageError("there is no program to minimize" + (result_.skipped.empty() ? "" : "; " + result_.skipped[0]));

    const std::vector<CoverStep> steps = most_valuable_first(items_);
    result_.growth = growth_of(steps, items_);
    std::vector<size_t> kept = smallest_cover(items_);
    const u64 budget = options_.max_programs.value_or(SIZE_MAX);
    // Where both do not fit, programs that have failed get half of the room.
    result_.failed =
        std::min<u64>(failed.size(), std::max((budget + 1) / 2, budget - std::min<u64>(budget, kept.size())));
    if (kept.size() > budget - result_.failed) {
      kept.clear();
      std::ranges::transform(std::span(steps).first(std::min<u64>(steps.size(), budget - result_.failed)),
                             std::back_inserter(kept), &CoverStep::item);
    }

    // Each feature is owed by the first program that has it, so that all can shrink at once.
    FeatureSet taken;
    FileSet plan;
    add_files(to, [&](const FileSink& write) {
      for (const size_t i : kept) {
        const std::string text = read_program_text(files_[i]);
        write(corpus_name(text), gzip(text));
        OutputFeatures owed;
        std::ranges::copy_if(items_[i].features, std::back_inserter(owed), [&](auto f) { return taken.insert(f); });
        plan[corpus_name(text)] = owed_file(owed);
      }
      for (const std::string& text : std::span(failed).first(result_.failed))
        write(std::string(kFailedPrefix) + corpus_name(text), gzip(text));
    });
    result_.after.features = taken.size();
    if (!options_.shrink_seconds) return result_;
    add_files(to / kShrinkFolder, [&](const FileSink& write) {
      for (const auto& [name, owed] : plan) write(name, owed);
    });
    write_file(to / kShrinkFolder / kPlanFile, plan_text(identity, result_));
    return result_;
  }

 private:
  /// These are not built: they would cost a crash or a hang each, and are kept whatever features they have.
  std::vector<std::string> take_failed() {
    std::vector<std::string> texts;
    std::set<u64> seen;
    auto add = [&](const std::string& text) {
      if (options_.keep_failed && seen.insert(stable_hash(text)).second) texts.push_back(text);
    };
    std::ranges::for_each(options_.failed, add);
    std::erase_if(files_, [&](const fs::path& file) {
      if (!file.filename().string().starts_with(kFailedPrefix)) return false;
      try {
        load_program(file);
        add(read_program_text(file));
      } catch (const UsageError& error) {
        result_.skipped.push_back(printable(error.what(), 1000));
      }
      return true;
    });
    for (const std::string& text : texts) result_.before.bytes += text.size();
    return texts;
  }

  void measure() {
    items_.resize(files_.size());
    const auto left_out = in_batches({&lab_, 1}, files_, "built", progress_, [&](const LoadedBatch& batch) {
      const Lab lab = lab_.for_source(*batch.format);
      Observation observed = observe_built(lab, pointers_to(batch.cases), same_levels(lab, options_.levels));
      for (size_t i = 0; i < batch.cases.size(); ++i)
        items_[batch.places[i]] = {std::move(observed.features[i]), fs::file_size(files_[batch.places[i]])};
    });
    FeatureSet all;
    for (size_t i = 0; i < files_.size(); ++i) {
      if (!left_out[i].empty()) result_.skipped.push_back(left_out[i]);
      result_.before.programs += left_out[i].empty() ? 1 : 0;
      result_.before.bytes += items_[i].bytes;
      all.insert(items_[i].features);
    }
    result_.before.features = all.size();
  }

  const Lab& lab_;
  const MinimizeOptions& options_;
  const Announce& progress_;
  std::vector<fs::path> files_;
  std::vector<CoverItem> items_;
  Minimized result_;
};

}  // namespace

void check_minimize_folders(const fs::path& from, const fs::path& to) {
  if (!fs::is_directory(from)) throw UsageError(from.string() + " is no folder of programs");
  const fs::path input = fs::canonical(fs::exists(from / "campaign.db") ? from / "corpus" : from);
  if (*fs::weakly_canonical(fs::absolute(to)).lexically_relative(input).begin() != "..")
    throw UsageError(
        fmt::format("{} is the input or lies in it; choose a folder outside {}", to.string(), input.string()));
  if (fs::exists(to) && !fs::exists(to / kShrinkFolder / kPlanFile) &&
      (!fs::is_directory(to) || fs::exists(to / "campaign.db") || !corpus_files(to).empty()))
    throw UsageError(to.string() + " is there already, and not an empty folder; choose a new one");
}

Minimized minimize_corpus(const Lab& lab, const fs::path& from, const fs::path& to, const MinimizeOptions& options,
                          const Announce& progress) {
  check_minimize_folders(from, to);
  make_folder(to);
  const GivenCorpus given(lab, from, progress);
  const std::vector<fs::path>& files = given.files();
  const std::vector<std::string> left_out = given.left_out_lines();
  if (files.empty() && !left_out.empty()) throw UsageError("there is no program to minimize; " + left_out[0]);
  const u64 identity = identity_of(lab, files, options);
  const bool resumes = fs::exists(to / kShrinkFolder / kPlanFile);
  if (resumes && !options.shrink_seconds)
    throw UsageError(to.string() + " is half shrunk; give --shrink to go on, or a new folder");
  Minimized result = resumes ? read_plan(to, identity) : Minimizer(lab, files, options, progress).run(to, identity);
  result.skipped.insert(result.skipped.end(), left_out.begin(), left_out.end());
  if (options.shrink_seconds) {
    progress(resumes ? "going on with shrinking"
                     : "shrinking; the corpus can be used as it is, and the same command goes on after a stop");
    shrink_corpus(lab, to, options.levels, *options.shrink_seconds, progress);
  }
  for (const fs::path& file : corpus_files(to)) {
    ++result.after.programs;
    result.after.bytes += fs::file_size(file);
  }
  return result;
}

}  // namespace warpsmith

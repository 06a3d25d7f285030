#include "harness/corpus/minimize.hpp"

#include <fmt/format.h>

#include "generator/program/text.hpp"
#include "generator/reduce/reduce.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "harness/corpus/cover.hpp"
#include "harness/corpus/observe.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

constexpr size_t kBatch = 24;

class Minimizer {
 public:
  Minimizer(const Lab& lab, const fs::path& from, const std::function<void(const std::string&)>& progress)
      : lab_(lab), levels_(lab.all_levels()), files_(corpus_files(from)), items_(files_.size()), progress_(progress) {}

  Minimized run(const fs::path& to, const MinimizeOptions& options) {
    const size_t batch = std::clamp<size_t>(files_.size() / lab_.cores().count(), 1, kBatch);
    parallel_for((files_.size() + batch - 1) / batch, lab_.cores().count(), [&](size_t i) {
      measure(i * batch, std::min(files_.size(), (i + 1) * batch));
      report("built", batch, files_.size());
    });
    std::ranges::sort(result_.skipped);
    result_.before = size_of(items_);
    result_.before.programs -= result_.skipped.size();

    if (result_.before.programs == 0)
      throw UsageError("there is no program to minimize" + (result_.skipped.empty() ? "" : "; " + result_.skipped[0]));

    std::vector<CoverItem> kept;
    std::vector<std::string> texts;
    for (const size_t i : smallest_cover(items_)) {
      kept.push_back(std::move(items_[i]));
      texts.push_back(read_file(files_[i]));
    }
    if (options.shrink_seconds) shrink_all(kept, texts, *options.shrink_seconds);
    result_.after = size_of(kept);
    add_files(to, [&](const FileSink& write) {
      for (const std::string& text : texts) write(corpus_name(text), text);
    });
    return result_;
  }

 private:
  static CorpusSize size_of(std::span<const CoverItem> items) {
    CorpusSize size{.programs = items.size()};
    FeatureSet all;
    for (const CoverItem& item : items) {
      all.insert(item.features);
      size.bytes += item.bytes;
    }
    size.features = all.size();
    return size;
  }

  void report(const char* verb, size_t more, size_t total) {
    const std::scoped_lock lock(mutex_);
    done_ += more;
    if (since_report_.seconds() < 10) return;
    since_report_ = {};
    progress_(fmt::format("{} {} of {} programs", verb, std::min(done_, total), total));
  }

  std::vector<OutputFeatures> features(std::span<const Case> cases) {
    Observation observed =
        observe(lab_, pointers_to(cases), levels_, {.build = {.minimal = true}, .run = {.enabled = false}});
    for (const std::vector<Outcome>& outcomes : observed.outcomes) {
      const auto spoiled = std::ranges::find(outcomes, Outcome::State::Inconclusive, &Outcome::state);
      if (spoiled != outcomes.end())
        throw MachineError("a program could not be built, so its features would be lost: " + spoiled->detail);
    }
    return std::move(observed.features);
  }

  void measure(size_t first, size_t end) {
    std::vector<Case> cases;
    std::vector<size_t> indices;
    for (size_t i = first; i < end; ++i) {
      try {
        Case loaded = load_program(files_[i]);
        if (const auto lack = lab_.lacks(loaded)) throw UsageError(files_[i].string() + ": " + *lack);
        cases.push_back(std::move(loaded));
        indices.push_back(i);
      } catch (const UsageError& error) {
        const std::scoped_lock lock(mutex_);
        result_.skipped.push_back(printable(error.what(), 1000));
      }
    }
    std::vector<OutputFeatures> found = features(cases);
    for (size_t i = 0; i < cases.size(); ++i)
      items_[indices[i]] = {std::move(found[i]), fs::file_size(files_[indices[i]])};
  }

  /// Each feature is owed by the first program that has it, so that all can shrink at once.
  void shrink_all(std::vector<CoverItem>& kept, std::vector<std::string>& texts, double seconds) {
    std::vector<OutputFeatures> owed(kept.size());
    FeatureSet taken;
    for (size_t i = 0; i < kept.size(); ++i)
      std::ranges::copy_if(kept[i].features, std::back_inserter(owed[i]), [&](auto f) { return taken.insert(f); });
    done_ = 0;
    parallel_for(kept.size(), lab_.cores().count(), [&](size_t i) {
      shrink(kept[i], texts[i], owed[i], seconds);
      report("shrunk", 1, kept.size());
    });
  }

  void shrink(CoverItem& item, std::string& text, const OutputFeatures& owed, double seconds) {
    const Stopwatch clock;
    auto keeps_features = [&](std::span<const Candidate> candidates, bool /*first_only*/) {
      std::vector<Case> cases;
      for (const Candidate& candidate : candidates) cases.push_back(make_case(candidate.program, candidate.expected));
      std::vector<bool> keeps;
      for (const OutputFeatures& found : features(cases)) keeps.push_back(std::ranges::includes(found, owed));
      return keeps;
    };
    const Reduced reduced = reduce(parse_program(text), keeps_features,
                                   {.batch = 8, .out_of_time = [&] { return clock.seconds() > seconds; }});
    const std::optional<Case> small = try_case(reduced.program);
    if (!small) return;
    std::string small_text = to_text(*small->program);
    OutputFeatures found = std::move(features({&*small, 1})[0]);
    if (small_text.size() >= text.size() || !std::ranges::includes(found, owed)) return;
    item = {std::move(found), small_text.size()};
    text = std::move(small_text);
  }

  const Lab& lab_;
  std::vector<Level> levels_;
  std::vector<fs::path> files_;
  std::vector<CoverItem> items_;
  const std::function<void(const std::string&)>& progress_;
  std::mutex mutex_;
  Minimized result_;
  size_t done_ = 0;
  Stopwatch since_report_;
};

}  // namespace

void check_minimize_folders(const fs::path& from, const fs::path& to) {
  if (!fs::is_directory(from)) throw UsageError(from.string() + " is no folder of programs");
  const fs::path input = fs::canonical(fs::exists(from / "campaign.db") ? from / "corpus" : from);
  if (*fs::weakly_canonical(fs::absolute(to)).lexically_relative(input).begin() != "..")
    throw UsageError(
        fmt::format("{} is the input or lies in it; choose a folder outside {}", to.string(), input.string()));
  if (fs::exists(to) && (!fs::is_directory(to) || fs::exists(to / "campaign.db") || !corpus_files(to).empty()))
    throw UsageError(to.string() + " is there already, and not an empty folder; choose a new one");
}

Minimized minimize_corpus(const Lab& lab, const fs::path& from, const fs::path& to, const MinimizeOptions& options,
                          const std::function<void(const std::string&)>& progress) {
  check_minimize_folders(from, to);
  make_folder(to);
  return Minimizer(lab, from, progress).run(to, options);
}

}  // namespace warpsmith

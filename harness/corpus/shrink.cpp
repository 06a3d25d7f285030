#include "harness/corpus/shrink.hpp"

#include <condition_variable>
#include <ctime>
#include <future>
#include <map>

#include "harness/corpus/batches.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "harness/lab/offer.hpp"
#include "harness/languages/languages.hpp"
#include "harness/support/archive.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/words.hpp"

namespace warpsmith {
namespace {

/// So many programs shrink side by side, and each brings so many candidates to a compile.
constexpr size_t kProgramsAGroup = 8;
constexpr size_t kCandidatesAProgram = 4;

double thread_seconds() {
  timespec now{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + (static_cast<double>(now.tv_nsec) / 1e9);
}

/// What one reducer wants to know.
struct Question {
  std::vector<Case> cases;
  const OutputFeatures* owed = nullptr;
  const OutputFeatures* owed_first = nullptr;  ///< Those of them that the first level has.
  std::vector<bool> keeps{};
  double seconds = 0;
};

/// Gathers the questions of a group's reducers, and answers them with one compile for each level.
class SharedCompiles {
 public:
  SharedCompiles(const Lab& lab, const Levels& levels, size_t members)
      : lab_(lab), levels_(levels), members_(members) {}

  /// Waits until all members have asked or left.
  void ask(Question& question) {
    std::unique_lock lock(mutex_);
    waiting_.push_back(&question);
    const u64 round = round_;
    answer_if_complete();
    answered_.wait(lock, [&] { return round_ != round; });
    if (error_) std::rethrow_exception(error_);
  }

  void leave() {
    const std::scoped_lock lock(mutex_);
    --members_;
    answer_if_complete();
  }

 private:
  void answer_if_complete() {
    if (waiting_.empty() || waiting_.size() < members_) return;
    try {
      answer();
    } catch (...) {
      error_ = std::current_exception();
    }
    waiting_.clear();
    ++round_;
    answered_.notify_all();
  }

  /// Most candidates lose a feature at the first level, and are built at no other.
  void answer() {
    struct Slot {
      Question* question;
      size_t index;
      OutputFeatures found{};
    };
    std::vector<Slot> slots;
    for (Question* question : waiting_) {
      question->keeps.assign(question->cases.size(), false);
      for (size_t i = 0; i < question->cases.size(); ++i) slots.push_back({question, i});
    }
    auto sift = [&](std::span<const Level> levels, const OutputFeatures* Question::* owed) {
      std::vector<const Case*> cases;
      cases.reserve(slots.size());
      for (const Slot& slot : slots) cases.push_back(&slot.question->cases[slot.index]);
      const Observation observed = observe_built(lab_, cases, levels);
      for (size_t i = 0; i < slots.size(); ++i) {
        slots[i].question->seconds += observed.cpu_seconds[i];
        slots[i].found.insert(slots[i].found.end(), observed.features[i].begin(), observed.features[i].end());
        sort_unique(slots[i].found);
      }
      std::erase_if(slots,
                    [&](const Slot& slot) { return !std::ranges::includes(slot.found, *(slot.question->*owed)); });
    };
    sift(std::span(levels_).first(1), &Question::owed_first);
    sift(std::span(levels_).subspan(1), &Question::owed);
    for (const Slot& slot : slots) slot.question->keeps[slot.index] = true;
  }

  const Lab& lab_;
  const Levels& levels_;
  std::mutex mutex_;
  std::condition_variable answered_;
  size_t members_;
  u64 round_ = 0;
  std::vector<Question*> waiting_;
  std::exception_ptr error_;
};

struct Pending {
  fs::path note;
  fs::path file;
  Case subject;
  OutputFeatures owed;
  OutputFeatures owed_first{};
};

void shrink_one(const Pending& one, SharedCompiles& compiles, double seconds) {
  double spent = -thread_seconds();
  std::set<std::string> sources{one.subject.source};
  auto keeps_features = [&](std::span<const ProgramPtr> candidates, bool /*first_only*/) {
    Question question{.cases = {}, .owed = &one.owed, .owed_first = &one.owed_first};
    std::vector<size_t> places;
    for (size_t i = 0; i < candidates.size(); ++i) {
      Case made = make_case(candidates[i]);
      // Plainer inputs cost no feature, but the program would no longer show a wrong result.
      if (sources.contains(made.source)) continue;
      question.cases.push_back(std::move(made));
      places.push_back(i);
    }
    if (!places.empty()) compiles.ask(question);
    spent += question.seconds;
    std::vector<bool> keeps(candidates.size());
    for (size_t i = 0; i < places.size(); ++i) {
      keeps[places[i]] = question.keeps[i];
      if (question.keeps[i]) sources.insert(question.cases[i].source);
    }
    return keeps;
  };
  const ReducedTo<ProgramPtr> reduced = one.subject.program()->reduce(
      keeps_features,
      {.batch = kCandidatesAProgram, .out_of_time = [&] { return spent + thread_seconds() > seconds; }});
  const std::string text = reduced.program->text();
  const fs::path smaller = one.file.parent_path() / corpus_name(text);
  if (smaller != one.file) {
    write_file(smaller, gzip(text));
    fs::remove(one.file);
  }
  fs::remove(one.note);
}

void shrink_group(const Lab& lab, std::span<const fs::path> notes, const Levels& levels, double seconds) {
  std::vector<Pending> group;
  for (const fs::path& note : notes) {
    const fs::path file = note.parent_path().parent_path() / note.filename();
    if (!fs::exists(file)) continue;
    const std::string words = parse_words(read_file(note), note);
    OutputFeatures owed(words.size() / sizeof(OutputFeature));
    std::memcpy(owed.data(), words.data(), owed.size() * sizeof(OutputFeature));
    group.push_back({note, file, load_program(file), std::move(owed)});
  }
  std::vector<const Case*> cases;
  cases.reserve(group.size());
  for (const Pending& one : group) cases.push_back(&one.subject);
  const Observation first = observe_built(lab, cases, std::span(levels).first(1));
  for (size_t i = 0; i < group.size(); ++i)
    std::ranges::set_intersection(group[i].owed, first.features[i], std::back_inserter(group[i].owed_first));

  SharedCompiles compiles(lab, levels, group.size());
  // A member that waited for a thread would keep the others waiting for ever, so each has one of its own.
  std::vector<std::future<void>> members;
  auto member = [&](size_t i) {
    const std::unique_ptr<SharedCompiles, void (*)(SharedCompiles*)> membership(&compiles,
                                                                                [](SharedCompiles* c) { c->leave(); });
    shrink_one(group[i], compiles, seconds - first.cpu_seconds[i]);
  };
  try {
    for (size_t i = 0; i < group.size(); ++i) members.push_back(std::async(std::launch::async, member, i));
  } catch (const std::system_error&) {
    for (size_t i = members.size(); i < group.size(); ++i) compiles.leave();
    throw;
  }
  for (std::future<void>& one : members) one.get();
}

}  // namespace

std::string owed_file(const OutputFeatures& owed) { return fmt::format("{:#x}\n", fmt::join(owed, "\n")); }

void shrink_corpus(const Lab& lab, const fs::path& corpus, const Levels& levels, double seconds,
                   const Announce& progress) {
  Levels main_first = levels;
  std::ranges::stable_partition(main_first, [](const Level& level) { return level.role == Level::Role::Main; });
  const std::vector<fs::path> all = matching_paths(corpus / kShrinkFolder, "*.wsp");
  std::map<const Language*, std::vector<fs::path>> by_language;
  for (const fs::path& note : all) by_language[language_of_file(corpus / note.filename())].push_back(note);
  by_language.erase(nullptr);
  Ticker ticker(progress, "shrunk", all.size());
  for (const auto& [language, notes] : by_language) {
    const Lab own = lab.for_source(language->source);
    const size_t size = std::clamp<size_t>(notes.size() / lab.cores().count(), 1, kProgramsAGroup);
    parallel_for((notes.size() + size - 1) / size, lab.cores().count(), [&](size_t i) {
      const auto group = std::span(notes).subspan(i * size, std::min(size, notes.size() - (i * size)));
      shrink_group(own, group, same_levels(own, main_first), seconds);
      ticker.add(group.size());
    });
  }
  fs::remove_all(corpus / kShrinkFolder);
}

}  // namespace warpsmith

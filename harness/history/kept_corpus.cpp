#include "harness/history/kept_corpus.hpp"

#include "harness/campaign/store.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "harness/corpus/minimize.hpp"
#include "harness/support/archive.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

/// Between two minimizations, as when many campaigns join.
constexpr size_t kMostUnminimized = 6 * kProgramsKept;

std::string failed_name(const std::string& id) { return fmt::format("{}{}.wsp", kFailedPrefix, id); }

bool has_failed(const fs::path& file) { return file.filename().string().starts_with(kFailedPrefix); }

/// Without the programs of bugs.
std::vector<fs::path> plain_programs(const fs::path& folder) {
  std::vector<fs::path> files = corpus_files(folder);
  std::erase_if(files, has_failed);
  return files;
}

void copy_programs(std::span<const fs::path> files, const fs::path& to, size_t most = SIZE_MAX) {
  add_files(to, [&](const FileSink& write) {
    for (const fs::path& file : files) {
      if (most == 0 || fs::exists(to / file.filename()) || !fs::is_regular_file(file)) continue;
      write(file.filename(), read_file(file));
      --most;
    }
  });
}

void fill_up(const fs::path& corpus, std::span<const fs::path> files) {
  copy_programs(files, corpus, kMostUnminimized - std::min(kMostUnminimized, plain_programs(corpus).size()));
}

/// For a night with another set-up, which does not take the failures themselves.
void keep_untriaged(const fs::path& corpus, const fs::path& night) {
  Database db = open_for_reading(night);
  add_files(corpus, [&](const FileSink& write) {
    for (const std::string& text : waiting_programs(db)) write(corpus_name(text), gzip(text));
  });
}

}  // namespace

void keep_failed_program(const fs::path& history, const std::string& id, const Bug& bug) {
  const Sample& sample = bug.report;
  if (sample.subject.program() && sample.failure.kind != Kind::CompilerHang && !sample.suspect_reference)
    write_file(history / "corpus" / failed_name(id), gzip(sample.subject.program()->text()));
}

void forget_failed_program(const fs::path& history, const std::string& id) {
  fs::remove(history / "corpus" / fs::path(failed_name(id)).filename());
}

void hand_failures_on(const fs::path& earlier_night, const fs::path& night) {
  Batch waiting;
  for (Store earlier(earlier_night); std::optional<RawFailure> raw = earlier.take();)
    waiting.failures.push_back(std::move(*raw));
  if (!waiting.failures.empty()) Store(night).finish(waiting);
}

void hand_corpus_on(const fs::path& history, const fs::path& night, std::span<const std::string> bugs) {
  std::vector<fs::path> files = plain_programs(history / "corpus");
  for (const std::string& id : bugs) files.push_back(history / "corpus" / failed_name(id));
  copy_programs(files, night / "corpus");
}

void take_corpus_back(const fs::path& history, const fs::path& night) {
  fill_up(history / "corpus", plain_programs(night));
  keep_untriaged(history / "corpus", night);
}

void take_minimized_corpus(const fs::path& history, const fs::path& night, const Lab& lab, const Announce& progress) {
  std::set<std::string> tested_names;
  for (const auto& row : open_for_reading(night).query("SELECT name FROM corpus")) tested_names.insert(row.text(0));
  // A name with this prefix is cleared away after a kill.
  const TemporaryFolder work(history / "corpus", kPartialPrefix);
  const fs::path from = work.path() / "tested";
  const fs::path to = work.path() / "needed";
  make_folder(from);
  std::vector<fs::path> untested;
  for (const fs::path& file : plain_programs(night)) {
    if (tested_names.contains(file.filename())) {
      write_scratch_file(from / file.filename(), read_file(file));
    } else {
      untested.push_back(file);
    }
  }

  const fs::path corpus = history / "corpus";
  if (!fs::is_empty(from)) {
    minimize_corpus(lab, from, to, {.levels = {lab.compiler().main_level()}, .max_programs = kProgramsKept}, progress);
    copy_programs(corpus_files(to), corpus);
    for (const fs::path& file : corpus_files(from)) {
      if (fs::exists(corpus / file.filename()) && !fs::exists(to / file.filename()))
        remove_if_unchanged(corpus / file.filename());
    }
  }
  fill_up(corpus, untested);
  keep_untriaged(corpus, night);
}

}  // namespace warpsmith

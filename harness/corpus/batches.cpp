#include "harness/corpus/batches.hpp"

#include <map>

#include "harness/corpus/corpus_files.hpp"
#include "harness/lab/offer.hpp"
#include "harness/languages/languages.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

/// A program that has failed may hang or crash the compiler, so it goes early, and takes no others along.
std::vector<std::vector<size_t>> parts_of(std::span<const fs::path> files, size_t size) {
  std::vector<std::vector<size_t>> alone;
  std::vector<std::vector<size_t>> together;
  for (size_t i = 0; i < files.size(); ++i) {
    if (files[i].filename().string().starts_with(kFailedPrefix)) {
      alone.push_back({i});
      continue;
    }
    if (together.empty() || together.back().size() == size) together.emplace_back();
    together.back().push_back(i);
  }
  alone.insert(alone.end(), together.begin(), together.end());
  return alone;
}

}  // namespace

void Ticker::add(size_t programs) {
  const std::scoped_lock lock(mutex_);
  done_ += programs;
  if (since_line_.seconds() < 10) return;
  since_line_ = {};
  progress_(fmt::format("{} {} of {} programs", verb_, done_, total_));
}

std::vector<std::string> in_batches(std::span<const Lab> labs, std::span<const fs::path> files, std::string_view done,
                                    const Announce& progress, const std::function<void(const LoadedBatch&)>& work) {
  const unsigned cores = labs[0].cores().count();
  const size_t size = std::clamp<size_t>(files.size() / cores, 1, labs[0].compiler().info().unit_size);
  const std::vector<std::vector<size_t>> parts = parts_of(files, size);
  std::vector<std::string> left_out(files.size());
  Ticker ticker(progress, done, files.size());
  // More threads than cores, since some wait for the GPU.
  parallel_for(parts.size(), cores + (cores / 2), [&](size_t number) {
    std::map<const SourceFormat*, LoadedBatch> batches;
    for (const size_t i : parts[number]) {
      try {
        Case loaded = load_program(files[i]);
        for (const Lab& lab : labs) {
          if (const auto lack = lacks(lab.for_source(*loaded.format), loaded))
            throw UsageError(files[i].string() + ": " + *lack);
        }
        LoadedBatch& batch = batches.try_emplace(loaded.format, loaded.format).first->second;
        batch.cases.push_back(std::move(loaded));
        batch.places.push_back(i);
      } catch (const UsageError& error) {
        left_out[i] = printable(error.what(), 1000);
      }
    }
    for (const auto& [format, batch] : batches) work(batch);
    ticker.add(parts[number].size());
  });
  return left_out;
}

}  // namespace warpsmith

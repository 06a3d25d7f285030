#include "harness/corpus/batches.hpp"

#include "harness/support/errors.hpp"

namespace warpsmith {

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
  std::vector<std::string> left_out(files.size());
  Ticker ticker(progress, done, files.size());
  // More threads than cores, since some wait for the GPU.
  parallel_for((files.size() + size - 1) / size, cores + (cores / 2), [&](size_t number) {
    const size_t end = std::min(files.size(), (number + 1) * size);
    LoadedBatch batch;
    for (size_t i = number * size; i < end; ++i) {
      try {
        Case loaded = load_program(files[i]);
        for (const Lab& lab : labs) {
          if (const auto lack = lab.lacks(loaded)) throw UsageError(files[i].string() + ": " + *lack);
        }
        batch.cases.push_back(std::move(loaded));
        batch.places.push_back(i);
      } catch (const UsageError& error) {
        left_out[i] = printable(error.what(), 1000);
      }
    }
    work(batch);
    ticker.add(end - (number * size));
  });
  return left_out;
}

}  // namespace warpsmith

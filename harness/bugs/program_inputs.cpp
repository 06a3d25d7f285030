#include "harness/bugs/program_inputs.hpp"

#include "generator/core/text.hpp"
#include "harness/model/whole_program.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {

void add_program_inputs(const Case& subject, nlohmann::json& summary, FileSet& files) {
  const auto* program = std::get_if<UserProgram>(&subject.origin);
  if (program == nullptr) return;
  summary["arguments"] = program->arguments;
  summary["data_files"] = nlohmann::json::array();
  for (const auto& [path, contents] : program->data) {
    summary["data_files"].push_back(path);
    files[fs::path(kDataFolder) / path] = contents;
  }
}

void read_program_inputs(const fs::path& folder, const nlohmann::json& summary, Case& subject) {
  auto* program = std::get_if<UserProgram>(&subject.origin);
  if (program == nullptr) return;
  program->arguments = summary.value("arguments", program->arguments);
  size_t room = kMaxDataBytes;
  for (const std::string& path : summary.value("data_files", std::vector<std::string>{})) {
    if (!is_data_path(path)) throw UsageError(fmt::format("{:?} is no path of a data file", printable(path)));
    if (program->data.size() == kMaxDataFiles) throw UsageError("it has too many data files");
    room -= (program->data[path] = read_file(folder / kDataFolder / path, room)).size();
  }
}

}  // namespace warpsmith

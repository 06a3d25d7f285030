// A folder that a user gives as a corpus. Beside programs it may hold PTX from any compiler, as a Triton cache does.
#pragma once

#include <map>

#include "harness/lab/lab.hpp"

namespace warpsmith {

class GivenCorpus {
 public:
  /// Makes a program of each kernel of such PTX that the lab can test, and says how many it has taken. In a folder with
  /// such PTX, files that are neither that nor programs are passed over. Throws UsageError if there is no such folder.
  GivenCorpus(const Lab& lab, const fs::path& folder, const Announce& announce);

  /// The files of all programs. Those of the kernels last as long as this object.
  [[nodiscard]] const std::vector<fs::path>& files() const { return files_; }
  /// Why kernels were not taken, by their names: the file, and after a # the kernel if the file has several.
  [[nodiscard]] const std::map<fs::path, std::string>& left_out() const { return left_out_; }
  /// The same as lines, each with the name.
  [[nodiscard]] std::vector<std::string> left_out_lines() const;
  /// Those of files() that have no output that could be compared.
  [[nodiscard]] const std::vector<fs::path>& uncompared() const { return uncompared_; }

  /// The text with the name of each kernel in the place of its program's file.
  [[nodiscard]] std::string as_given(const std::string& text) const;

 private:
  void take_kernels(const Lab& lab, std::span<const fs::path> modules, const Announce& announce);

  fs::path folder_;
  std::optional<TemporaryFolder> taken_;
  std::vector<fs::path> files_;
  std::map<fs::path, std::string> left_out_;
  std::vector<fs::path> uncompared_;
};

}  // namespace warpsmith

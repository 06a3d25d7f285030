// Fills in the files under templates/, which are built into the program. What is filled in is never read as a template.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>

namespace warpsmith {

using Json = nlohmann::json;

/// The templates of one folder. They may include each other by file name. Safe to use from many threads.
class Templates {
 public:
  using Arguments = std::vector<const Json*>;
  using Functions = std::map<std::string, std::function<std::string(const Arguments&)>>;

  explicit Templates(std::string_view folder, const Functions& functions = {});

  [[nodiscard]] std::string fill(const std::string& file, const Json& data = Json::object()) const;

 private:
  struct Parsed;
  std::shared_ptr<Parsed> parsed_;
};

}  // namespace warpsmith

// A thin layer of RAII over SQLite. Values reach a statement only as bound parameters.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <variant>
#include <vector>

#include "harness/support/files.hpp"

struct sqlite3;

namespace warpsmith {

class Database {
 public:
  using Value = std::variant<std::int64_t, double, std::string>;
  using Rows = std::vector<std::vector<Value>>;

  explicit Database(const fs::path& path);

  /// Throws UsageError for a file that is no database of ours, and MachineError for any other failure.
  Rows query(const char* sql, std::initializer_list<Value> parameters = {});
  /// All of `work` takes effect, or none of it.
  void transaction(const std::function<void()>& work);

 private:
  [[noreturn]] void fail() const;

  fs::path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace warpsmith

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

  /// NULL reads as zero or as an empty text.
  struct Record {
    std::vector<Value> values;
    [[nodiscard]] std::uint64_t number(size_t column) const;
    [[nodiscard]] double real(size_t column) const;
    [[nodiscard]] std::string text(size_t column) const;
  };

  enum class Access : std::uint8_t { Read, Write };

  Database(const fs::path& path, Access access);

  /// Throws UsageError for a file that is no database of ours, and MachineError for any other failure.
  std::vector<Record> query(const char* sql, std::initializer_list<Value> parameters = {});
  /// The same for more rows than should be in memory at once.
  void each(const char* sql, std::initializer_list<Value> parameters, const std::function<void(const Record&)>& visit);
  /// All of `work` takes effect or none of it, and all that it reads is of one moment.
  void transaction(const std::function<void()>& work);
  /// A transaction in which another database can be read under the name `other`.
  void transaction_with(const fs::path& other, const std::function<void()>& work);

 private:
  [[noreturn]] void fail() const;

  fs::path path_;
  Access access_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

/// SQLite's integers have a sign.
inline std::int64_t stored(std::uint64_t value) { return static_cast<std::int64_t>(value); }

}  // namespace warpsmith

#include "harness/campaign/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

int bind(sqlite3_stmt* statement, int position, const Database::Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return sqlite3_bind_int64(statement, position, *integer);
  if (const auto* real = std::get_if<double>(&value)) return sqlite3_bind_double(statement, position, *real);
  const auto& text = std::get<std::string>(value);
  return sqlite3_bind_text64(statement, position, text.data(), text.size(), nullptr, SQLITE_UTF8);
}

Database::Value column(sqlite3_stmt* statement, int position) {
  switch (sqlite3_column_type(statement, position)) {
    case SQLITE_FLOAT: return sqlite3_column_double(statement, position);
    case SQLITE_TEXT: {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, position));
      return std::string(text, static_cast<size_t>(sqlite3_column_bytes(statement, position)));
    }
    default: return std::int64_t{sqlite3_column_int64(statement, position)};
  }
}

}  // namespace

Database::Database(const fs::path& path) : path_(path), handle_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int result = sqlite3_open(fs::absolute(path).c_str(), &opened);
  handle_.reset(opened);
  if (result != SQLITE_OK) fail();
  sqlite3_busy_timeout(opened, 10000);
}

void Database::fail() const {
  const int code = sqlite3_errcode(handle_.get());
  const std::string message = fmt::format("{}: {}", path_.string(), sqlite3_errmsg(handle_.get()));
  if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT || code == SQLITE_ERROR)
    throw UsageError(message + "; it is damaged or no campaign, so choose another --dir");
  throw MachineError(message + "; check the disk's free space and permissions, and run the command again");
}

Database::Rows Database::query(const char* sql, std::initializer_list<Value> parameters) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), sql, -1, &prepared, nullptr) != SQLITE_OK) fail();
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  int position = 0;
  for (const Value& value : parameters) {
    if (bind(prepared, ++position, value) != SQLITE_OK) fail();
  }
  Rows rows;
  for (int step = sqlite3_step(prepared); step != SQLITE_DONE; step = sqlite3_step(prepared)) {
    if (step != SQLITE_ROW) fail();
    auto& row = rows.emplace_back();
    for (int i = 0; i < sqlite3_column_count(prepared); ++i) row.push_back(column(prepared, i));
  }
  return rows;
}

void Database::transaction(const std::function<void()>& work) {
  query("BEGIN IMMEDIATE");
  try {
    work();
    query("COMMIT");
  } catch (...) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace warpsmith

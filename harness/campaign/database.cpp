#include "harness/campaign/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>
#include <unistd.h>

#include <fstream>

#include "generator/core/text.hpp"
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

bool is_in_wal_mode(const fs::path& path) {
  constexpr std::streamoff kWriteVersion = 18;
  return std::ifstream(path, std::ios::binary).seekg(kWriteVersion).get() == 2;
}

std::string address_of(const fs::path& path, Database::Access access) {
  std::string address = "file:";
  for (const char c : fs::absolute(path).string())
    address += contains("%?#", {&c, 1}) ? fmt::format("%{:02x}", c) : std::string(1, c);
  if (access == Database::Access::Write) return address;
  // What a killed writer has left half done must be rolled back, by whoever comes next.
  if (access == Database::Access::Read && fs::exists(path.string() + "-journal")) return address + "?mode=rw";
  // Earlier releases used WAL mode. There a reader must make a file beside the database, even if there is no writer.
  const bool frozen = ::access(fs::absolute(path).parent_path().c_str(), W_OK) != 0 &&
                      !fs::exists(path.string() + "-wal") && is_in_wal_mode(path);
  return address + (frozen ? "?immutable=1&mode=ro" : "?mode=ro");
}

}  // namespace

std::uint64_t Database::Record::number(size_t column) const {
  const auto* integer = std::get_if<std::int64_t>(&values.at(column));
  return integer != nullptr ? static_cast<std::uint64_t>(*integer) : static_cast<std::uint64_t>(real(column));
}

double Database::Record::real(size_t column) const {
  if (const auto* integer = std::get_if<std::int64_t>(&values.at(column))) return static_cast<double>(*integer);
  const auto* value = std::get_if<double>(&values[column]);
  return value != nullptr ? *value : 0;
}

std::string Database::Record::text(size_t column) const {
  const auto* value = std::get_if<std::string>(&values.at(column));
  return value != nullptr ? *value : "";
}

Database::Database(const fs::path& path, Access access)
    : path_(path), access_(access), handle_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(address_of(path, access).c_str(), &opened,
                                     SQLITE_OPEN_URI | SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
  handle_.reset(opened);
  if (result != SQLITE_OK) fail();
  // A writer waits for all readers, and a merge reads for as long as it copies.
  sqlite3_busy_timeout(opened, access == Access::Write ? 600000 : 60000);
}

void Database::fail() const {
  const int code = sqlite3_errcode(handle_.get());
  const std::string message = fmt::format("{}: {}", path_.string(), sqlite3_errmsg(handle_.get()));
  if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT || code == SQLITE_ERROR)
    throw UsageError(message + "; it is damaged or no campaign, so choose another folder");
  throw MachineError(message + "; check the disk's free space and permissions, and run the command again");
}

void Database::each(const char* sql, std::initializer_list<Value> parameters,
                    const std::function<void(const Record&)>& visit) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), sql, -1, &prepared, nullptr) != SQLITE_OK) fail();
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  int position = 0;
  for (const Value& value : parameters) {
    if (bind(prepared, ++position, value) != SQLITE_OK) fail();
  }
  Record record;
  for (int step = sqlite3_step(prepared); step != SQLITE_DONE; step = sqlite3_step(prepared)) {
    if (step != SQLITE_ROW) fail();
    record.values.clear();
    for (int i = 0; i < sqlite3_column_count(prepared); ++i) record.values.push_back(column(prepared, i));
    visit(record);
  }
}

std::vector<Database::Record> Database::query(const char* sql, std::initializer_list<Value> parameters) {
  std::vector<Record> records;
  each(sql, parameters, [&](const Record& record) { records.push_back(record); });
  return records;
}

void Database::transaction_with(const fs::path& other, const std::function<void()>& work) {
  // With the right to write, the transaction would lock the other's own writer out.
  query("ATTACH ? AS other", {replace_all(address_of(other, Access::Read), "?mode=rw", "?mode=ro")});
  transaction(work);
  query("DETACH other");
}

void Database::transaction(const std::function<void()>& work) {
  query(access_ == Access::Write ? "BEGIN IMMEDIATE" : "BEGIN");
  try {
    work();
    query("COMMIT");
  } catch (...) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace warpsmith

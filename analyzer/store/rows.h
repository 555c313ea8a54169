#pragma once

// Moves the model's records in and out of tables whose columns have their members' names.

#include "analyzer/model/fields.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/format.h>

namespace culens {

/// As a JSON object, so that SQL can read it with `figures ->> 'KEY'`.
[[nodiscard]] std::string figuresColumn(const KeyedFigures& figures);
[[nodiscard]] KeyedFigures figuresFromColumn(std::string_view text);

/// Binds values to a statement's parameters in order. A record takes one for each member.
class Binder {
public:
  explicit Binder(SQLite::Statement& statement) : statement_(statement) {}

  template <class T>
  void put(const T& value) {
    if constexpr (Record<T>)
      forEachField(value, [&](const char*, const auto& member) { put(member); });
    else if constexpr (is_optional<T>)
      value ? put(*value) : statement_.bind(++index_);
    else if constexpr (is_vector<T>)
      put(fmt::format("{}", fmt::join(value, " ")));
    else if constexpr (std::is_same_v<T, KeyedFigures>)
      put(figuresColumn(value));
    else if constexpr (NamedEnum<T>)
      put(std::string(nameOf(value)));
    else if constexpr (std::is_integral_v<T>)
      statement_.bind(++index_, static_cast<std::int64_t>(value));
    else
      statement_.bind(++index_, value);
  }

private:
  SQLite::Statement& statement_;
  int index_ = 0;
};

/// Reads the columns of a statement's current row in order.
class RowReader {
public:
  explicit RowReader(SQLite::Statement& statement) : statement_(statement) {}

  template <class T>
  void get(T& value) {
    if constexpr (Record<T>) {
      forEachField(value, [&](const char*, auto& member) { get(member); });
    } else if constexpr (is_optional<T>) {
      if (const SQLite::Column column = next(); !column.isNull())
        read(column, value.emplace());
    } else {
      read(next(), value);
    }
  }

private:
  template <class T>
  static void read(const SQLite::Column& column, T& value) {
    if constexpr (is_vector<T>) {
      const std::string list = column.getString();
      for (std::string_view rest = list; const auto number = consumeInteger(rest);)
        value.push_back(static_cast<int>(*number));
    } else if constexpr (std::is_same_v<T, KeyedFigures>) {
      value = figuresFromColumn(column.getText());
    } else if constexpr (NamedEnum<T>) {
      const std::string name = column.getString();
      const auto known = enumNamed<T>(name);
      if (!known)
        throw Error("the database holds the unknown value '{}'; it is damaged or from a newer culens", name);
      value = *known;
    } else if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(column.getInt64());
    } else if constexpr (std::is_floating_point_v<T>) {
      value = column.getDouble();
    } else {
      value = column.getString();
    }
  }

  SQLite::Column next() { return statement_.getColumn(index_++); }

  SQLite::Statement& statement_;
  int index_ = 0;
};

template <class... Values>
void bindValues(SQLite::Statement& statement, const Values&... values) {
  [[maybe_unused]] Binder binder(statement);
  (binder.put(values), ...);
}

template <class... Values>
SQLite::Statement query(SQLite::Database& db, const std::string& sql, const Values&... values) {
  SQLite::Statement statement(db, sql);
  bindValues(statement, values...);
  return statement;
}

/// Steps to the next row and reads it. False if there is none.
template <class... Values>
bool nextRow(SQLite::Statement& statement, Values&... values) {
  if (!statement.executeStep())
    return false;
  RowReader reader(statement);
  (reader.get(values), ...);
  return true;
}

/// The column list, or as many `?`. In backquotes, since SQLite reads a name in double quotes that is no column as
/// text.
template <Record T>
std::string columnsOf(bool as_parameters = false) {
  std::vector<std::string> columns;
  const T example{};
  forEachField(example, [&](const char* name, const auto&) {
    columns.push_back(as_parameters ? "?" : fmt::format("`{}`", name));
  });
  return join(columns, ", ");
}

/// A statement that is prepared once in a transaction, however many units it is run for.
[[nodiscard]] SQLite::Statement& preparedOnce(SQLite::Database& db, const std::string& sql);

/// The row that a list of records belongs to: the column that refers to it, and its id.
struct Owner {
  const char* column;
  std::int64_t id;
};

template <Record T>
void insertRows(SQLite::Database& db, const char* table, Owner owner, const std::vector<T>& records) {
  if (records.empty())
    return;
  SQLite::Statement insert(db, fmt::format("INSERT INTO {} ({}, position, {}) VALUES (?, ?, {})", table,
                                           owner.column, columnsOf<T>(), columnsOf<T>(true)));
  for (std::size_t position = 0; position < records.size(); ++position) {
    bindValues(insert, owner.id, position, records[position]);
    insert.exec();
    insert.reset();
  }
}

template <Record T>
void selectRows(SQLite::Database& db, const char* table, Owner owner, std::vector<T>& records) {
  static const std::string columns = columnsOf<T>();
  SQLite::Statement& select = preparedOnce(
      db, fmt::format("SELECT {} FROM {} WHERE {} = ? ORDER BY position", columns, table, owner.column));
  bindValues(select, owner.id);
  while (select.executeStep())
    RowReader(select).get(records.emplace_back());
}

} // namespace culens

#include "streamt/deploy/checks/contract.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "format/schema/json_text.h"
#include "streamt/deploy/checks/assertions.h"
#include "streamt/deploy/checks/json_schema.h"
#include "streamt/project/source_schema.h"

namespace filedge::deploy {
namespace {

using project::Column;
using project::Format;
using project::Source;

constexpr const char* kAssertion = "schema";

// The registry has it, or the message could not have been decoded.
schema::Schema writer_schema(schema::Registry& registry, const std::string& subject, const std::string& key) {
  if (key.size() != sizeof(int32_t)) return registry.schema_by_guid(schema::format_uuid(key)).value();
  uint32_t id = 0;
  for (const char byte : key) id = id << 8 | static_cast<uint8_t>(byte);
  return registry.schema_by_id(static_cast<int32_t>(id), subject).value();
}

bool is_version_of(schema::Registry& registry, const std::string& subject, const schema::Schema& schema) {
  const auto latest = registry.version_of(subject);
  for (int32_t number = latest ? latest->version : 0; number > 0; --number) {
    const auto version = registry.version_of(subject, number);
    if (version && version->schema.text == schema.text) return true;
  }
  return false;
}

class ContractCheck {
 public:
  ContractCheck(const Source& source, const std::optional<RegisteredSchema>& registered, Services& services)
      : source_(source), services_(services) {
    if (source.format() != Format::kJson) return;
    if (registered) json_schema_.emplace(registered->version.schema.text, registered->dependencies);
    if (source.schema && !source.schema->definition.empty())
      json_schema_.emplace(source.schema->definition, std::vector<schema::Dependency>());
  }

  void check(const Row& row, std::vector<Violation>& violations) {
    const size_t first = violations.size();
    const auto add = [&](const std::string& column, std::string problem) {
      const auto is_reported = [&](const Violation& violation) { return violation.column == column; };
      if (std::any_of(violations.begin() + static_cast<ptrdiff_t>(first), violations.end(), is_reported)) return;
      violations.push_back({kAssertion, column, row.place, std::move(problem)});
    };
    if (!row.schema_key.empty()) {
      for (const Violation& fault : faults_of_writer(row.schema_key)) add(fault.column, fault.problem);
    }
    for (const Column& column : source_.columns) {
      if (std::string problem = problem_with(column, row.value); !problem.empty()) add(column.name, std::move(problem));
    }
    try {
      if (const auto fault = json_schema_ ? json_schema_->check(row.value) : std::nullopt)
        add(fault->path, "it breaks the schema's " + quote(fault->keyword));
    } catch (const NotCheckable& obstacle) {
      add("", std::string("it cannot be checked, because ") + obstacle.what());
    }
  }

 private:
  std::string problem_with(const Column& column, const Json& message) const {
    if (column.proctime) return "";
    const auto value = message.find(column.name);
    if (value == message.end() || value->is_null()) {
      // Protobuf does not write a field that has its default value.
      if (!column.required || source_.format() == Format::kProtobuf) return "";
      return value == message.end() ? "the required field is missing" : "the required field is null";
    }
    const project::sql::Type type = source_.stored_type(column);
    const bool is_open = !column.type && !source_.is_event_time(column);
    const bool left_to_schema = source_.format() == Format::kAvro ||
                                (json_schema_ && (column.implied || type.kind == project::sql::Type::Kind::kString));
    if (is_open || left_to_schema || fits(*value, type)) return "";
    return mention(*value, source_, column.name) + " is not of the type " + type.to_sql();
  }

  const std::vector<Violation>& faults_of_writer(const std::string& key) {
    const auto [entry, is_new] = writer_faults_.try_emplace(key);
    std::vector<Violation>& faults = entry->second;
    if (!is_new) return faults;
    schema::Registry& registry = services_.registry();
    const schema::Schema writer = writer_schema(registry, source_.subject(), key);
    if (source_.is_reference() && !is_version_of(registry, source_.subject(), writer)) {
      faults.push_back({.problem = "its schema is no version of " + quote(source_.subject())});
    }
    if (source_.format() != Format::kAvro) return faults;
    for (const Column& field : project::columns_of(writer, registry.dependencies_of(writer))) {
      const Column* column = source_.find_column(field.name);
      if (column == nullptr || project::can_read_avro_as(source_.stored_type(*column), *field.type)) continue;
      faults.push_back({.column = field.name,
                        .problem = fmt::format("it was written as {}, not {}", field.type->to_sql(),
                                               source_.stored_type(*column).to_sql())});
    }
    return faults;
  }

  const Source& source_;
  Services& services_;
  std::optional<JsonSchema> json_schema_;
  std::map<std::string, std::vector<Violation>> writer_faults_;
};

}  // namespace

bool has_contract(const Source& source) { return source.schema || !source.columns.empty(); }

std::vector<Violation> check_contract(const Source& source, const std::optional<RegisteredSchema>& registered,
                                      const std::vector<Row>& rows, Services& services) {
  ContractCheck contract(source, registered, services);
  std::vector<Violation> violations;
  for (const Row& row : rows) contract.check(row, violations);
  return violations;
}

std::vector<std::string> added_fields(const Source& source, const std::optional<RegisteredSchema>& registered,
                                      const std::vector<Row>& rows) {
  if (!registered || source.format() == Format::kJson) return {};
  std::set<std::string> added;
  std::map<std::string, std::vector<Column>> fields;  // by the type of message
  for (const Row& row : rows) {
    const auto [known, is_new] = fields.try_emplace(source.format() == Format::kAvro ? "" : row.type);
    try {
      if (is_new)
        known->second = project::decoded_columns_of(registered->version.schema, registered->dependencies, known->first);
    } catch (const schema::BadSchema&) {
      continue;  // a type that a later version has brought: all of its fields are new
    }
    for (const auto& [name, value] : row.value.items()) {
      if (std::ranges::count(known->second, name, &Column::name) == 0) added.insert(quote(name));
    }
  }
  return {added.begin(), added.end()};
}

}  // namespace filedge::deploy

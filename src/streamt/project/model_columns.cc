// Joins what a model's SQL gives with what its YAML declares.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "streamt/project/project.h"

namespace filedge::project {
namespace {

using Kind = sql::Type::Kind;

bool can_be_stored(const sql::Type& type) {
  return type.kind != Kind::kNull && type.kind != Kind::kInterval && std::ranges::all_of(type.parts, can_be_stored);
}

class ColumnFinder {
 public:
  ColumnFinder(const Project& project, Model& model, ColumnFaults faults, Diagnostics& diagnostics)
      : project_(project), model_(model), faults_(faults), diagnostics_(diagnostics) {}

  void run() {
    model_.columns.clear();
    if (!model_.is_deployed() || !inputs_are_known() || !read_sql()) return;
    for (const Column& declared : model_.declared_columns) merge(declared, code::kColumnNotFound);
    for (const Column& promised : model_.contract) merge(promised, code::kContractBroken);
    for (Column& column : model_.columns) inherit_classification(column);
    for (const Mask& mask : model_.masks) apply(mask);
    for (const Column& column : model_.columns) check_type(column);
    settle_keys();
    if (model_.event_time) require(model_.event_time->column, "event_time", code::kColumnNotFound, model_.location);
    if (faulty_) model_.columns.clear();
  }

 private:
  void fault(std::string_view error_code, const Location& where, const std::string& message) {
    faulty_ = true;
    if (faults_ == ColumnFaults::kRefuse) return diagnostics_.error(error_code, where, message);
    diagnostics_.warn(error_code == code::kColumnNotFound ? code::kColumnMissing : code::kSql, where,
                      message + " Until then " + quote(model_.name) + " cannot be compiled.");
  }

  // An input with a fault of its own has been reported already.
  bool inputs_are_known() {
    return std::ranges::all_of(model_.inputs, [&](const Input& input) {
      if (input.is_source) return project_.find_source(input.name) != nullptr;
      const Model* other = project_.find_model(input.name);
      if (other != nullptr && !other->is_deployed()) {
        fault(code::kColumnsNeeded, input.location, quote(input.name) + " writes no topic to read. Give it 'sql'.");
      }
      return other != nullptr && !other->columns.empty();
    });
  }

  std::vector<sql::Field> fields_of(const std::string& input) const {
    const Stream& stream = *project_.find_stream(input);
    std::vector<sql::Field> fields;
    fields.reserve(stream.columns.size());
    for (const Column& column : stream.columns) {
      fields.push_back({column.name, stream.type_in_sql(column), {{input, column.name}}});
    }
    return fields;
  }

  bool read_sql() {
    std::vector<sql::Token> tokens;
    try {
      tokens = sql::tokenize(model_.sql);
      model_.query = sql::analyze(tokens, [&](const std::string& input) { return fields_of(input); });
    } catch (const sql::SyntaxError& error) {
      return !tokens.empty() && fall_back_on_declared_columns(error);
    }
    for (const sql::Field& field : model_.query->columns) add(field);
    warn_of_assumed_columns();
    return !faulty_;
  }

  void add(const sql::Field& field) {
    const Location where = model_.location_in_sql(field.offset);
    if (field.name.empty()) return fault(code::kColumnsNeeded, where, "give this expression a name with AS.");
    if (model_.find_column(field.name) != nullptr) {
      return fault(code::kColumnsNeeded, where, quote(field.name) + " is selected twice. Rename one with AS.");
    }
    Column column{.name = field.name, .location = where, .origins = field.origins};
    if (field.type && can_be_stored(*field.type)) column.type = field.type;
    model_.columns.push_back(std::move(column));
  }

  void warn_of_assumed_columns() {
    for (const Input& input : model_.inputs) {
      if (!project_.find_stream(input.name)->columns.empty()) continue;
      diagnostics_.warn(code::kNoColumns, input.location,
                        quote(input.name) + " declares no columns, so those used here are taken to be STRING.");
    }
  }

  bool fall_back_on_declared_columns(const sql::SyntaxError& error) {
    const Location where = model_.location_in_sql(error.offset());
    const std::vector<Column>& declared = model_.declared_columns.empty() ? model_.contract : model_.declared_columns;
    const bool inputs_declared = std::ranges::none_of(
        model_.inputs, [&](const Input& input) { return project_.find_stream(input.name)->columns.empty(); });
    const bool all_typed = std::ranges::all_of(declared, [](const Column& column) { return column.type.has_value(); });
    if (dynamic_cast<const sql::UnknownColumn*>(&error) != nullptr && (declared.empty() || !all_typed)) {
      fault(code::kColumnNotFound, where,
            error.what() + std::string(" Correct it, or add it to the input's 'columns'."));
      return false;
    }
    if (declared.empty() || !all_typed || !inputs_declared) {
      fault(code::kColumnsNeeded, where,
            fmt::format("the columns of {} cannot be worked out: {} {}", quote(model_.name), error.what(),
                        inputs_declared ? "If the SQL is right, list them all, with types, under 'columns'."
                                        : "List the 'columns' of each source that it reads."));
      return false;
    }
    diagnostics_.warn(
        code::kSql, where,
        fmt::format("the SQL is left for Flink to check, as {} Only the declared columns are written.", error.what()));
    const std::set<sql::Origin> origins = every_input_column();
    for (const Column& column : declared) {
      model_.columns.push_back({.name = column.name, .location = column.location, .origins = origins});
    }
    return true;
  }

  std::set<sql::Origin> every_input_column() const {
    std::set<sql::Origin> origins;
    for (const Input& input : model_.inputs) {
      for (const Column& column : project_.find_stream(input.name)->columns) origins.insert({input.name, column.name});
    }
    return origins;
  }

  // What the YAML says of the output is wrong whatever the command, unless it is a contract that is not enforced.
  void contradiction(std::string_view error_code, const Location& where, const std::string& message) {
    if (error_code == code::kContractBroken && !model_.contract_enforced) {
      return diagnostics_.warn(code::kTypeMismatch, where, message);
    }
    faulty_ = true;
    diagnostics_.error(error_code, where, message);
  }

  Column* require(const std::string& name, std::string_view use, std::string_view error_code, const Location& where) {
    Column* column = model_.find_column(name);
    if (column == nullptr) {
      contradiction(error_code, where,
                    fmt::format("the SQL of {} gives no column {} for its {}.{}", quote(model_.name), quote(name), use,
                                did_you_mean(name, model_.column_names())));
    }
    return column;
  }

  void merge(const Column& declared, std::string_view error_code) {
    Column* column = require(declared.name, error_code == code::kContractBroken ? "contract" : "columns", error_code,
                             declared.location);
    if (column == nullptr) return;
    if (declared.classification) column->classification = declared.classification;
    if (!declared.description.empty()) column->description = declared.description;
    column->required |= declared.required;
    if (!declared.type) return;
    // A mask may change the type, and the declaration may speak of either.
    const bool is_masked = std::ranges::count(model_.masks, declared.name, &Mask::column) > 0;
    if (!column->type || column->type->is_like(*declared.type)) {
      column->type = declared.type;
    } else if (!is_masked) {
      contradiction(code::kContractBroken, declared.location,
                    fmt::format("{} is declared {}, but the SQL gives {}. CAST it, or change the type.",
                                quote(declared.name), declared.type->to_sql(), column->type->to_sql()));
    }
  }

  void inherit_classification(Column& column) const {
    std::optional<Classification> highest;
    bool in_the_clear = false;
    for (const sql::Origin& origin : column.origins) {
      const Column* upstream = project_.find_stream(origin.stream)->find_column(origin.column);
      if (upstream == nullptr) continue;
      highest = std::max(highest, upstream->classification);
      in_the_clear |= upstream->is_sensitive() && !upstream->masked;
    }
    column.masked = highest >= Classification::kSensitive && !in_the_clear;
    if (!column.classification) column.classification = highest;
  }

  void apply(const Mask& mask) {
    Column* column = require(mask.column, "mask", code::kColumnNotFound, mask.location);
    if (column == nullptr) return;
    column->masked = true;
    if (mask.method != Mask::Method::kNull) column->type = sql::Type{Kind::kString};
  }

  void check_type(const Column& column) {
    if (column.type) return;
    fault(code::kColumnsNeeded, column.location,
          "the type of " + quote(column.name) + " cannot be worked out. CAST it, or give its type under 'columns'.");
  }

  void settle_keys() {
    model_.upsert_key = model_.primary_key.empty() && model_.query ? model_.query->group_key : model_.primary_key;
    if (!model_.key.empty()) require(model_.key, "key", code::kInvalidKey, model_.location);
    if (!model_.key.empty() && !model_.upsert_key.empty() && model_.upsert_key != std::vector{model_.key}) {
      contradiction(
          code::kInvalidKey, model_.location,
          fmt::format("the rows of {} replace each other by {}, so that is the key of its messages. Remove 'key'.",
                      quote(model_.name), join(model_.upsert_key, ", ")));
    }
    for (const std::string& name : model_.upsert_key) {
      require(name, "primary_key", code::kInvalidKey, model_.location);
      const auto mask = std::ranges::find(model_.masks, name, &Mask::column);
      if (mask == model_.masks.end() || mask->method == Mask::Method::kHash || mask->method == Mask::Method::kTokenize)
        continue;
      contradiction(code::kInvalidKey, mask->location,
                    quote(name) + " tells rows apart, and this mask would merge them. Use 'hash' or 'tokenize'.");
    }
  }

  const Project& project_;
  Model& model_;
  ColumnFaults faults_;
  Diagnostics& diagnostics_;
  bool faulty_ = false;
};

}  // namespace

void work_out_columns(Project& project, ColumnFaults faults, Diagnostics& diagnostics) {
  for (Model& model : project.models) ColumnFinder(project, model, faults, diagnostics).run();
}

}  // namespace filedge::project

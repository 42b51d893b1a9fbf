#include "streamt/project/flink/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "base/text.h"
#include "streamt/project/flink/tables.h"

namespace filedge::project::flink {
namespace {

using sql::quote_name;

// The model's SQL, with topics in the place of template calls.
std::string render(const Project& project, const Model& model) {
  const std::vector<sql::Token> tokens = sql::tokenize(model.sql);
  std::string text;
  size_t copied = 0;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    const sql::Token& token = tokens[i];
    const bool is_input = token.is_input() || (model.query && model.query->input_qualifiers.contains(i));
    text.append(model.sql, copied, (is_input ? token.begin : token.end) - copied);
    if (is_input) text += quote_name(project.find_stream(token.text)->topic);
    copied = token.end;
  }
  return text;
}

std::string masked(const Column& column, Mask::Method method) {
  const std::string name = quote_name(column.name);
  const std::string text = "CAST(" + name + " AS STRING)";
  switch (method) {
    case Mask::Method::kHash: return "SHA256(" + text + ")";
    case Mask::Method::kTokenize: return "'tok_' || LEFT(SHA256(" + text + "), 32)";
    case Mask::Method::kRedact: return "CASE WHEN " + name + " IS NOT NULL THEN '***' END";
    case Mask::Method::kPartial:
      return fmt::format(
          "CASE WHEN CHAR_LENGTH({0}) > 8 THEN '***' || RIGHT({0}, 4) WHEN {1} IS NOT NULL THEN '***' END", text, name);
    case Mask::Method::kNull: break;
  }
  return "CAST(NULL AS " + column.type->to_sql() + ")";
}

std::string insert_statement(const Project& project, const Model& model) {
  const std::string start = "INSERT INTO " + quote_name(model.topic) + "\n";
  if (model.query && model.masks.empty()) return start + render(project, model);
  std::vector<std::string> selected;
  selected.reserve(model.columns.size());
  for (const Column& column : model.columns) {
    const auto mask = std::ranges::find(model.masks, column.name, &Mask::column);
    selected.push_back((mask == model.masks.end() ? "" : masked(column, mask->method) + " AS ") +
                       quote_name(column.name));
  }
  return fmt::format("{}SELECT\n  {}\nFROM (\n{}\n)", start, join(selected, ",\n  "), render(project, model));
}

// Only what the job uses: then a new column in a source changes no job, and none sees more than it needs.
// `assumed` holds the columns of a source that declares none.
std::vector<const Column*> columns_read(const Project& project, const Model& model, const Stream& input,
                                        std::deque<Column>& assumed) {
  const Model* upstream = project.find_model(input.name);
  std::vector<const Column*> columns;
  for (const Column& column : input.columns) {
    const bool is_key = upstream != nullptr && std::ranges::count(upstream->upsert_key, column.name) > 0;
    const bool is_read = !model.query || model.query->reads.contains({input.name, column.name}) ||
                         (input.event_time && input.event_time->expression.find(column.name) != std::string::npos);
    if (is_read || is_key || input.is_event_time(column)) columns.push_back(&column);
  }
  if (input.columns.empty()) {
    for (const sql::Origin& read : model.query->reads) {
      if (read.stream == input.name) columns.push_back(&assumed.emplace_back(Column{read.column}));
    }
  }
  // A table needs one stored column, even if the query only counts rows.
  if (std::ranges::all_of(columns, &Column::proctime)) columns.push_back(&assumed.emplace_back(Column{"_unused"}));
  return columns;
}

}  // namespace

std::string Job::script() const {
  std::string text;
  for (const auto& [key, value] : settings)
    text += "SET " + sql::quote_text(key) + " = " + sql::quote_text(value) + ";\n";
  for (const std::string& definition : definitions) text += "\n" + definition + ";\n";
  return text + "\n" + insert + ";\n";
}

Job job_for(const Project& project, const Model& model, Secrets secrets) {
  Job job{.name = fmt::format("{}.{}.{}", project.name, project.environment.name, model.name),
          .settings = model.flink_settings,
          .insert = insert_statement(project, model)};
  // Rows become visible at each checkpoint, so there must be checkpoints.
  job.settings.insert({{"pipeline.name", job.name},
                       {"execution.checkpointing.interval", "10000 ms"},
                       {"table.local-time-zone", "UTC"}});
  std::deque<Column> assumed;
  for (const Input& input : model.inputs) {
    const Stream& stream = *project.find_stream(input.name);
    for (std::string& statement :
         define_input(project, stream, columns_read(project, model, stream, assumed), secrets)) {
      job.definitions.push_back(std::move(statement));
    }
  }
  job.definitions.push_back(define_output(project, model, job.name, secrets));
  return job;
}

}  // namespace filedge::project::flink

#include "streamt/project/flink/tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace filedge::project::flink {
namespace {

using Kind = sql::Type::Kind;
using sql::quote_name;
using sql::quote_text;

// Brokers refuse a longer one by default, and Flink would ask for an hour.
constexpr const char* kTransactionTimeoutMs = "900000";

// How a column is read: as `type`, and then through `conversion` if there is one.
struct Reading {
  sql::Type type;
  std::string conversion;
};

// Flink's JSON format takes one spelling of a time for each type. This takes ISO 8601 with any offset or none.
std::string parse_time(const std::string& text, const sql::Type& target) {
  const std::string local =
      fmt::format("CAST(REPLACE(REGEXP_REPLACE({}, '(Z|[+-]\\d\\d:\\d\\d)$', ''), 'T', ' ') AS TIMESTAMP({}))", text,
                  target.precision);
  const auto offset_part = [&](const char* groups) {
    return fmt::format("CAST(REGEXP_REPLACE(REGEXP_EXTRACT({}, '[+-]\\d\\d:\\d\\d$', 0), '{}', '') AS INT)", text,
                       groups);
  };
  return fmt::format("CAST(TIMESTAMPADD(MINUTE, -COALESCE({} * 60 + {}, 0), {}) AS {})", offset_part(":\\d\\d"),
                     offset_part("\\d\\d:"), local, target.to_sql());
}

// Flink's Avro format knows only milliseconds.
std::string from_microseconds(const std::string& number, const sql::Type& target) {
  const std::string fraction = fmt::format("MOD(MOD({}, 1000000) + 1000000, 1000000)", number);
  return fmt::format("CAST(FROM_UNIXTIME(({0} - {1}) / 1000000) || '.' || LPAD(CAST({1} AS STRING), 6, '0') AS {2})",
                     number, fraction, target.to_sql());
}

// `source` is null for a model, whose topic Flink wrote itself.
Reading reading_of(const Stream& stream, const Source* source, const Column& column) {
  const sql::Type stored = stream.stored_type(column);
  const sql::Type target = stream.type_in_sql(column);
  if (!target.is_timestamp()) return {stored};
  const std::string name = quote_name(column.name);
  const auto cast = [&](const std::string& value) { return fmt::format("CAST({} AS {})", value, target.to_sql()); };
  const bool is_avro = source != nullptr && source->format() == Format::kAvro;
  if (stored.kind == Kind::kBigInt) return {stored, cast("TO_TIMESTAMP_LTZ(" + name + ", 3)")};
  if (stored.kind == Kind::kString || (source != nullptr && !is_avro))
    return {{Kind::kString}, parse_time(name, target)};
  if (is_avro && stored.precision > 3) return {{Kind::kBigInt}, from_microseconds(name, target)};
  const sql::Type type{is_avro ? Kind::kTimestamp : stored.kind, stored.precision};
  return {type, type == target ? "" : cast(name)};
}

// `column` is the event time as the table names it.
std::string watermark(const EventTime& time, const std::string& column) {
  std::string expression;
  size_t copied = 0;
  for (const sql::Token& token : sql::tokenize(time.expression)) {
    if (!token.is_name() || token.text != time.column) continue;
    expression += time.expression.substr(copied, token.begin - copied) + column;
    copied = token.end;
  }
  expression += time.expression.substr(copied);
  if (expression.empty()) {
    // Rows that share the newest time are not late.
    const int64_t delay = std::max<int64_t>(time.delay_ms, 1);
    expression = fmt::format("{} - INTERVAL '{} {:02}:{:02}:{:02}.{:03}' DAY TO SECOND(3)", column, delay / 86'400'000,
                             delay / 3'600'000 % 24, delay / 60'000 % 60, delay / 1000 % 60, delay % 1000);
  }
  return fmt::format("WATERMARK FOR {} AS {}", column, expression);
}

std::string primary_key(const std::vector<std::string>& columns) {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), quote_name);
  return "PRIMARY KEY (" + join(names, ", ") + ") NOT ENFORCED";
}

void append(Options& options, const Options& more) { options.insert(options.end(), more.begin(), more.end()); }

// A lone string is written as it is, like the keys of most producers.
Options key_options(const Model& model, const std::vector<std::string>& key) {
  if (key.size() == 1 && model.find_column(key[0])->type->kind == Kind::kString) return {{"key.format", "raw"}};
  return {{"key.format", "json"}, {"key.json.timestamp-format.standard", "ISO-8601"}};
}

Options model_options(const Model& model) {
  Options options{{"connector", model.upsert_key.empty() ? "kafka" : "upsert-kafka"},
                  {"topic", model.topic},
                  {"value.format", "json"},
                  {"value.json.timestamp-format.standard", "ISO-8601"},
                  {"value.json.encode.decimal-as-plain-number", "true"}};
  if (!model.upsert_key.empty()) append(options, key_options(model, model.upsert_key));
  return options;
}

Options source_options(const Source& source, const Runtime& runtime, Secrets secrets) {
  Options options{{"connector", "kafka"}, {"topic", source.topic}};
  if (source.format() == Format::kAvro) {
    options.emplace_back("format", "avro-confluent");
    append(options, registry_options(runtime, secrets));
  } else {
    append(options, {{"format", "json"}, {"json.timestamp-format.standard", "ISO-8601"}});
  }
  return options;
}

std::string create_table(const std::string& name, const std::vector<std::string>& lines, const Options& options) {
  std::vector<std::string> settings;
  settings.reserve(options.size());
  for (const auto& [key, value] : options) settings.push_back(quote_text(key) + " = " + quote_text(value));
  return fmt::format("CREATE TEMPORARY TABLE {} (\n  {}\n) WITH (\n  {}\n)", quote_name(name), join(lines, ",\n  "),
                     join(settings, ",\n  "));
}

}  // namespace

std::vector<std::string> define_input(const Project& project, const Stream& stream,
                                      const std::vector<const Column*>& columns, Secrets secrets) {
  const Source* source = project.find_source(stream.name);
  const Model* model = project.find_model(stream.name);
  const bool upserts = model != nullptr && !model->upsert_key.empty();

  std::vector<std::string> lines;
  std::vector<std::string> selected;
  std::string watermark_line;
  bool needs_view = false;
  for (const Column* column : columns) {
    std::string name = quote_name(column->name);
    selected.push_back(name);
    const Reading reading = column->proctime ? Reading() : reading_of(stream, source, *column);
    lines.push_back(name + " " + (column->proctime ? "AS PROCTIME()" : reading.type.to_sql()));
    if (!reading.conversion.empty()) {
      needs_view = true;
      name = quote_name(column->name + ":converted");
      lines.push_back(name + " AS " + reading.conversion);
      selected.back().insert(0, name + " AS ");
    }
    if (stream.is_event_time(*column)) watermark_line = watermark(*stream.event_time, name);
  }
  if (!watermark_line.empty()) lines.push_back(watermark_line);
  if (upserts) lines.push_back(primary_key(model->upsert_key));

  const Runtime& runtime = project.environment.runtime;
  Options options = source != nullptr ? source_options(*source, runtime, secrets) : model_options(*model);
  if (!upserts) options.emplace_back("scan.startup.mode", "earliest-offset");
  options.emplace_back("properties.isolation.level", "read_committed");
  append(options, kafka_options(runtime, secrets));

  if (!needs_view) return {create_table(stream.topic, lines, options)};
  const std::string table = stream.topic + ":stored";
  return {create_table(table, lines, options),
          fmt::format("CREATE TEMPORARY VIEW {} AS\nSELECT {}\nFROM {}", quote_name(stream.topic), join(selected, ", "),
                      quote_name(table))};
}

std::string define_output(const Project& project, const Model& model, const std::string& job_name, Secrets secrets) {
  std::vector<std::string> lines;
  lines.reserve(model.columns.size() + 1);
  for (const Column& column : model.columns) lines.push_back(quote_name(column.name) + " " + column.type->to_sql());

  Options options = model_options(model);
  if (!model.upsert_key.empty()) {
    lines.push_back(primary_key(model.upsert_key));
  } else if (!model.key.empty()) {
    append(options, key_options(model, {model.key}));
    options.emplace_back("key.fields", model.key);
  }
  // Flink aborts leftover transactions by prefix, so that of one job must not begin that of another.
  append(options, {{"sink.delivery-guarantee", "exactly-once"},
                   {"sink.transactional-id-prefix", job_name + "/"},
                   {"properties.transaction.timeout.ms", kTransactionTimeoutMs}});
  append(options, kafka_options(project.environment.runtime, secrets));
  return create_table(model.topic, lines, options);
}

}  // namespace filedge::project::flink

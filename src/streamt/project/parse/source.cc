#include "base/text.h"
#include "streamt/project/parse/parse.h"

namespace filedge::project {
namespace {

void parse_schema(Reader& reader, const Node& node, Source& source) {
  SourceSchema& schema =
      source.schema.emplace(SourceSchema{.subject = source.topic + "-value", .location = node.location});
  const auto read_format = [&](const Node& word) {
    Node lower = word;
    lower.text = ascii_lower(word.text);
    schema.format = static_cast<Format>(lower.as_one_of(format_names()));
  };
  const auto read_version = [&](const Node& version) {
    if (version.as_string() != "latest") schema.version = version.as_integer(1);
  };
  const auto read_fields = [&](const Node& fields) { as_columns(reader, source.columns, source.format())(fields); };
  reader.read(node, {{"registry", [&](const Node& name) { schema.in_registry = !name.as_name().empty(); }},
                     {"subject", as_name(schema.subject)},
                     {"version", read_version},
                     {"format", read_format},
                     {"definition", as_name(schema.definition)},
                     {"message", as_name(schema.message)},
                     {"fields", read_fields}});
}

Freshness parse_freshness(Reader& reader, const Node& node) {
  Freshness freshness;
  reader.read(node, {{"max_lag_seconds", as_integer(freshness.max_lag_seconds, 0)},
                     {"warn_after_seconds", as_integer(freshness.warn_after_seconds, 0)}});
  if (node.kind == Node::Kind::kMap && node.children.empty()) {
    node.fail("'freshness' needs 'max_lag_seconds', 'warn_after_seconds' or both.");
  }
  if (freshness.max_lag_seconds && freshness.warn_after_seconds > freshness.max_lag_seconds) {
    reader.diagnostics().warn(code::kNotActedOn, node.location,
                              "'warn_after_seconds' is above 'max_lag_seconds', so it will never warn.");
  }
  return freshness;
}

// `columns` take the place of `schema.fields`, but a classification is never dropped.
void parse_columns(Reader& reader, const Node& node, Source& source) {
  std::vector<Column> columns;
  as_columns(reader, columns, source.format())(node);
  if (columns.empty()) return;
  source.columns.swap(columns);
  for (Column& field : columns) {
    if (!field.classification) continue;
    if (Column* column = source.find_column(field.name)) {
      if (!column->classification) column->classification = field.classification;
    } else {
      source.columns.push_back(std::move(field));
    }
  }
}

// A misspelt name would pass a sensitive key off as harmless.
void parse_key(const Node& node, Source& source) {
  for (const Node* name : node.as_one_or_more()) {
    if (source.find_column(name->as_name()) == nullptr) {
      name->fail("the key " + quote(name->text) + " is not among the listed columns." +
                 did_you_mean(name->text, source.column_names()));
    }
    source.key.push_back(name->text);
  }
}

}  // namespace

Source parse_source(Reader& reader, const Node& node) {
  Source source;
  source.location = node.location;
  reader.read(node, {{"name", as_stream_name(source.name), Key::kRequired},
                     {"topic", as_topic_name(source.topic), Key::kRequired},
                     {"description", as_text(source.description)},
                     {"owner", as_text(source.owner)},
                     {"ownership", as_ownership(reader, source.ownership)},
                     {"tags", as_names(source.tags)},
                     {"region", as_name(source.region)},
                     {"freshness", [&](const Node& block) { source.freshness = parse_freshness(reader, block); }},
                     {"schema", [&](const Node& block) { parse_schema(reader, block, source); }},
                     {"columns", [&](const Node& list) { parse_columns(reader, list, source); }},
                     {"key", [&](const Node& names) { parse_key(names, source); }},
                     {"event_time", as_event_time(reader, source.event_time)},
                     {"cluster", reader.not_acted_on("every topic is on the one cluster of runtime.kafka")}});
  return source;
}

}  // namespace filedge::project

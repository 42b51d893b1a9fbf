// The keys that sources and models share.
#include <algorithm>

#include "base/text.h"
#include "base/topic_name.h"
#include "streamt/project/parse/parse.h"

namespace filedge::project {
namespace {

constexpr size_t kLongestName = 249;
constexpr int64_t kLongestDelayMs = 99LL * 86'400'000;

Column parse_column(Reader& reader, const Node& node, Format format) {
  Column column{.location = node.location};
  reader.read(node, {{"name", as_name(column.name), Key::kRequired},
                     {"type", as_column_type(column.type, format)},
                     {"description", as_text(column.description)},
                     {"classification", as_classification(column.classification)},
                     {"required", as_flag(column.required)},
                     {"proctime", as_flag(column.proctime)}});
  return column;
}

void parse_watermark(Reader& reader, const Node& node, EventTime& time) {
  enum class Strategy { kBounded, kMonotonous, kCustom };
  auto strategy = Strategy::kBounded;
  const auto read_strategy = [&](const Node& word) {
    strategy = word.as_choice<Strategy>({{"bounded_out_of_orderness", Strategy::kBounded},
                                         {"monotonously_increasing", Strategy::kMonotonous},
                                         {"custom", Strategy::kCustom}});
  };
  const auto read_expression = [&](const Node& text) {
    if (strategy != Strategy::kCustom) text.fail("'expression' needs 'strategy: custom'.");
    try {
      sql::tokenize(text.as_name());
    } catch (const sql::SyntaxError& fault) {
      text.fail(fault.what());
    }
    time.expression = text.text;
  };
  reader.read(node, {{"strategy", read_strategy},
                     {"max_out_of_orderness_ms", as_integer(time.delay_ms, 0, kLongestDelayMs / 2)},
                     {"expression", read_expression}});
  if (strategy == Strategy::kMonotonous) time.delay_ms = 0;
  if (strategy == Strategy::kCustom) node.at("expression");
}

}  // namespace

Read as_stream_name(std::string& target) {
  return [&target](const Node& node) {
    const std::string& name = node.as_name();
    if (name.size() > kLongestName || name.find('/') != std::string::npos || printable(name) != name) {
      node.fail(quote(name) + " cannot be a name: keep to 249 printable characters, without '/'.");
    }
    target = name;
  };
}

Read as_topic_name(std::string& target) {
  return [&target](const Node& node) {
    const std::string& topic = node.as_name();
    if (topic.size() > kLongestName || topic == "." || topic == ".." || !is_topic_name(topic)) {
      node.fail(quote(topic) + " cannot name a topic: Kafka takes up to 249 letters, digits, '.', '_' and '-'.");
    }
    target = topic;
  };
}

Read as_ownership(Reader& reader, Ownership& target) {
  const auto read_mode = [&target](const Node& mode) {
    target = static_cast<Ownership>(mode.as_one_of(ownership_names()));
  };
  return reader.block({{"mode", read_mode, Key::kRequired}});
}

Read as_classification(std::optional<Classification>& target) {
  return [&target](const Node& node) { target = static_cast<Classification>(node.as_one_of(classification_names())); };
}

Read as_column_type(std::optional<sql::Type>& target, Format format) {
  return [&target, format](const Node& node) {
    try {
      target = sql::parse_type(node.as_name(), {38, 18, format == Format::kAvro ? 3 : 6});
    } catch (const sql::SyntaxError& fault) {
      node.fail("in the type " + quote(node.text) + ", " + fault.what());
    }
  };
}

Read as_columns(Reader& reader, std::vector<Column>& target, Format format) {
  return reader.each([&reader, &target, format](const Node& node) {
    Column column = parse_column(reader, node, format);
    if (column.name.empty()) return;
    if (std::ranges::count(target, column.name, &Column::name) > 0) {
      node.fail("the column " + quote(column.name) + " is listed twice.");
    }
    target.push_back(std::move(column));
  });
}

Read as_event_time(Reader& reader, std::optional<EventTime>& target) {
  return [&reader, &target](const Node& node) {
    EventTime time{.location = node.location};
    int64_t lateness_ms = 0;
    reader.read(node, {{"column", as_name(time.column), Key::kRequired},
                       {"watermark", [&](const Node& block) { parse_watermark(reader, block, time); }},
                       {"allowed_lateness_ms", as_integer(lateness_ms, 0, kLongestDelayMs / 2)}});
    // Flink SQL has no lateness of its own: a late row counts only if the watermark waits for it.
    time.delay_ms += lateness_ms;
    if (!time.column.empty()) target = std::move(time);
  };
}

}  // namespace filedge::project

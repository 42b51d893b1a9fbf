#include <algorithm>
#include <charconv>
#include <limits>

#include "base/text.h"
#include "streamt/project/parse/parse.h"

namespace filedge::project {
namespace {

using Kind = Assertion::Kind;

const std::vector<std::string> kAssertionNames{"not_null", "accepted_values", "range", "unique_key", "accepted_types"};
const std::vector<std::string> kTypeNames{"schema", "sample", "continuous"};
constexpr int64_t kLargestSample = 1'000'000;

Read as_bound(std::string& target) {
  return [&target](const Node& node) {
    node.as_number(std::numeric_limits<double>::lowest(), std::numeric_limits<double>::max());
    target = node.text;
    std::erase(target, '_');
  };
}

// "15 minutes", "1 HOUR", "30s".
int64_t parse_window(const Node& node) {
  const std::string text = ascii_lower(node.as_name());
  int32_t count = 0;
  const std::string_view unit = trim(std::from_chars(text.data(), text.data() + text.size(), count).ptr);
  for (const auto& [name, seconds] : {std::pair{"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86'400}}) {
    if (count > 0 && !unit.empty() && std::string_view(name).starts_with(unit)) return 1000LL * count * seconds;
  }
  node.fail("'window' must be a number of seconds, minutes, hours or days, such as '15 minutes'.");
}

class AssertionReader {
 public:
  AssertionReader(Reader& reader, DataTest& test) : reader_(reader), test_(test) {}

  void not_null(const Node& node) {
    std::vector<std::string> columns;
    reader_.read(node, {{"columns", as_names(columns), Key::kRequired}});
    for (const std::string& column : columns) add({.kind = Kind::kNotNull, .columns = {column}}, node);
  }

  void accepted_values(const Node& node) {
    Assertion assertion{Kind::kAcceptedValues};
    const auto read_value = [&](const Node& value) {
      if (value.kind != Node::Kind::kNull) assertion.values.push_back(value.as_string());
    };
    reader_.read(node, {column_of(assertion), {"values", reader_.each(read_value), Key::kRequired}});
    add(std::move(assertion), node);
  }

  void range(const Node& node) {
    Assertion assertion{Kind::kRange};
    reader_.read(node,
                 {column_of(assertion), {"min", as_bound(assertion.lowest)}, {"max", as_bound(assertion.highest)}});
    if (node.find("min") == nullptr && node.find("max") == nullptr) node.fail("'range' needs 'min', 'max' or both.");
    add(std::move(assertion), node);
  }

  void unique_key(const Node& node) {
    Assertion assertion{Kind::kUniqueKey};
    reader_.read(node, {{"key", as_names(assertion.columns), Key::kRequired},
                        {"window", [&](const Node& text) { assertion.window_ms = parse_window(text); }},
                        {"tolerance", [&](const Node& share) { assertion.tolerance = share.as_number(0, 1); }}});
    add(std::move(assertion), node);
  }

  void accepted_types(const Node& node) {
    const auto read_types = [&](const Node& types) {
      for (const Node& entry : types.as_map()) {
        std::optional<sql::Type> type;
        const std::string word = ascii_lower(entry.as_name());
        if (!is_json_type(word)) as_column_type(type, Format::kJson)(entry);
        add({.kind = Kind::kAcceptedType, .columns = {entry.key}, .type = type ? type->to_sql() : word}, entry);
      }
    };
    reader_.read(node, {{"types", read_types, Key::kRequired}});
  }

 private:
  static Key column_of(Assertion& assertion) {
    return {"column", [&assertion](const Node& name) { assertion.columns = {name.as_name()}; }, Key::kRequired};
  }

  void add(Assertion assertion, const Node& node) {
    assertion.location = node.location;
    if (!assertion.columns.empty()) test_.assertions.push_back(std::move(assertion));
  }

  Reader& reader_;
  DataTest& test_;
};

void parse_assertion(Reader& reader, const Node& node, DataTest& test) {
  const Read unevaluated = reader.not_acted_on("this kind of assertion is not evaluated");
  AssertionReader assertions(reader, test);
  reader.read(node, {{"not_null", std::bind_front(&AssertionReader::not_null, &assertions)},
                     {"accepted_values", std::bind_front(&AssertionReader::accepted_values, &assertions)},
                     {"range", std::bind_front(&AssertionReader::range, &assertions)},
                     {"unique_key", std::bind_front(&AssertionReader::unique_key, &assertions)},
                     {"accepted_types", std::bind_front(&AssertionReader::accepted_types, &assertions)},
                     {"max_lag", unevaluated},
                     {"throughput", unevaluated},
                     {"distribution", unevaluated},
                     {"foreign_key", unevaluated},
                     {"custom_sql", unevaluated}});
  for (const Node& kind : node.children) {
    if (kind.kind == Node::Kind::kNull) kind.fail(quote(kind.key) + " is empty. Indent its keys under it.");
  }
}

}  // namespace

const std::string& name_of(Assertion::Kind kind) { return kAssertionNames[static_cast<size_t>(kind)]; }

const std::string& name_of(DataTest::Type type) { return kTypeNames[static_cast<size_t>(type)]; }

bool is_json_type(const std::string& word) {
  return word == "string" || word == "number" || word == "integer" || word == "boolean" || word == "object" ||
         word == "array";
}

DataTest parse_data_test(Reader& reader, const Node& node) {
  DataTest test{.location = node.location};
  const auto read_type = [&](const Node& word) {
    test.type = static_cast<DataTest::Type>(word.as_one_of(kTypeNames));
    if (test.type == DataTest::Type::kContinuous) reader.not_acted_on("continuous tests are not run")(word);
  };
  const auto read_severity = [&](const Node& word) { test.only_warns = word.as_one_of({"error", "warning"}) == 1; };
  reader.read(node, {{"name", as_stream_name(test.name), Key::kRequired},
                     {"model", as_name(test.stream), Key::kRequired},
                     {"type", read_type, Key::kRequired},
                     {"description", as_remark()},
                     {"sample_size", as_integer(test.sample_size, 1, kLargestSample)},
                     {"assertions", reader.each([&](const Node& item) { parse_assertion(reader, item, test); })},
                     {"on_failure", reader.block({{"severity", read_severity},
                                                  {"actions", reader.not_acted_on("no alert is sent")}})},
                     {"flink_cluster", reader.not_acted_on("tests do not run on Flink")}});
  return test;
}

}  // namespace filedge::project

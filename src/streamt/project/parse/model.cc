#include <algorithm>

#include "base/text.h"
#include "streamt/project/parse/parse.h"

namespace filedge::project {
namespace {

constexpr std::string_view kNoConnect = "Kafka Connect sinks are not deployed";
constexpr std::string_view kNoGateway = "Conduktor Gateway is not configured from here";
constexpr std::string_view kNoAccess = "access control is left to the cluster";
constexpr std::string_view kNoMacros = "macros are not expanded, so this model is not deployed";

void parse_sql(Reader& reader, const Node& node, Model& model) {
  model.sql = node.as_name();
  model.sql_location = node.location;
  try {
    for (const sql::Token& token : sql::tokenize(model.sql)) {
      const bool is_source = token.kind == sql::Token::Kind::kSource;
      const auto is_same = [&](const Input& input) { return input.name == token.text && input.is_source == is_source; };
      if (!token.is_input() || std::ranges::any_of(model.inputs, is_same)) continue;
      model.inputs.push_back({token.text, is_source, model.location_in_sql(token.begin)});
    }
  } catch (const sql::SyntaxError& fault) {
    reader.diagnostics().error(code::kTemplateSyntax, model.location_in_sql(fault.offset()), fault.what());
  }
}

void parse_from(Reader& reader, const Node& node, Model& model) {
  const auto add = [&](bool is_source) {
    return [&model, is_source](const Node& name) {
      if (std::ranges::count(model.inputs, name.as_name(), &Input::name) > 0) return;
      model.inputs.push_back({name.text, is_source, name.location});
    };
  };
  if (node.kind == Node::Kind::kScalar) return add(false)(node);
  reader.each(reader.block({{"source", add(true)}, {"ref", add(false)}}))(node);
}

void parse_topic(Reader& reader, const Node& node, Model& model) {
  TopicSettings& settings = model.topic_settings;
  const auto read_config = [&](const Node& block) {
    for (const Node& entry : block.as_map()) settings.config[entry.key] = entry.as_string();
  };
  reader.read(node, {{"name", as_topic_name(model.topic)},
                     {"partitions", as_integer(settings.partitions, 1)},
                     {"replication_factor", as_integer(settings.replication_factor, 1, INT16_MAX)},
                     {"config", read_config}});
}

void parse_mask(Reader& reader, const Node& node, Model& model) {
  using Method = Mask::Method;
  Mask mask{.method = Method::kNull, .location = node.location};
  const auto read_method = [&](const Node& word) {
    mask.method = word.as_choice<Method>({{"hash", Method::kHash},
                                          {"redact", Method::kRedact},
                                          {"partial", Method::kPartial},
                                          {"tokenize", Method::kTokenize},
                                          {"null", Method::kNull}});
  };
  // A bare `null` reaches us as no value at all.
  const auto method = std::ranges::find(node.as_map(), "method", &Node::key);
  reader.read(node, {{"column", as_name(mask.column), Key::kRequired},
                     {"method", read_method, method == node.children.end() ? Key::kRequired : Key::kOptional},
                     {"for_roles", reader.not_acted_on("the column is masked in the topic, for every reader")}});
  if (mask.column.empty()) return;
  if (std::ranges::count(model.masks, mask.column, &Mask::column) > 0)
    node.fail(quote(mask.column) + " is masked twice.");
  model.masks.push_back(std::move(mask));
}

void parse_security(Reader& reader, const Node& node, Model& model) {
  const auto read_classifications = [&](const Node& block) {
    for (const Node& entry : block.as_map()) {
      auto found = std::ranges::find(model.declared_columns, entry.key, &Column::name);
      if (found == model.declared_columns.end()) {
        found = model.declared_columns.insert(found, {.name = entry.key, .location = entry.location});
      }
      reader.read(entry, as_classification(found->classification));
    }
  };
  const Read read_policy = reader.block({{"mask", [&](const Node& block) { parse_mask(reader, block, model); }},
                                         {"allow", reader.not_acted_on(kNoAccess)},
                                         {"deny", reader.not_acted_on(kNoAccess)}});
  reader.read(node, {{"classification", read_classifications}, {"policies", reader.each(read_policy)}});
}

void parse_contract(Reader& reader, const Node& node, Model& model) {
  const auto read_column = [&](const Node& block) {
    Column column{.location = block.location};
    reader.read(block, {{"name", as_name(column.name), Key::kRequired},
                        {"type", as_column_type(column.type, Format::kJson)},
                        {"nullable", [&](const Node& flag) { column.required = !flag.as_bool(); }},
                        {"description", as_text(column.description)}});
    if (!column.name.empty()) model.contract.push_back(std::move(column));
  };
  reader.read(node, {{"enforced", as_flag(model.contract_enforced)}, {"columns", reader.each(read_column)}});
}

// Takes any of `words`, and warns of those after the first `honoured`.
Read as_way_to_run(Reader& reader, std::vector<std::string> words, size_t honoured) {
  return [&reader, words = std::move(words), honoured](const Node& node) {
    if (node.as_one_of(words) >= honoured) reader.not_acted_on("every SQL model runs as a Flink job")(node);
  };
}

void settle_kind(Reader& reader, const Node& node, Model& model) {
  if (model.is_deployed() || node.find("sql") != nullptr) {
    if (model.topic.empty()) as_topic_name(model.topic)(node.at("name"));
  } else if (node.find("from") != nullptr) {
    reader.not_acted_on("a model without SQL is a Kafka Connect sink, and is not deployed")(node.at("from"));
  } else if (node.find("macro") == nullptr) {
    node.fail("the model " + quote(model.name) + " needs the key 'sql'.");
  }
}

}  // namespace

Model parse_model(Reader& reader, const Node& node, const TopicSettings& defaults) {
  Model model;
  model.location = node.location;
  model.ownership = Ownership::kManaged;
  model.topic_settings = defaults;
  const auto with = [&](void (*parse)(Reader&, const Node&, Model&)) {
    return [&, parse](const Node& block) { parse(reader, block, model); };
  };
  reader.read(
      node, {{"name", as_stream_name(model.name), Key::kRequired},
             {"sql", with(parse_sql)},
             {"description", as_text(model.description)},
             {"owner", as_text(model.owner)},
             {"ownership", as_ownership(reader, model.ownership)},
             {"tags", as_names(model.tags)},
             {"region", as_name(model.region)},
             {"version", as_remark()},
             {"key", as_name(model.key)},
             {"primary_key", as_names(model.primary_key)},
             {"columns", as_columns(reader, model.declared_columns, Format::kJson)},
             {"event_time", as_event_time(reader, model.event_time)},
             {"contract", with(parse_contract)},
             {"security", with(parse_security)},
             {"topic", with(parse_topic)},
             {"flink", [&](const Node& block) { model.flink_settings = parse_flink_settings(reader, block); }},
             {"flink_cluster", as_name(model.flink_cluster)},
             {"materialized", as_way_to_run(reader, {"flink", "topic", "sink", "virtual_topic"}, 3)},
             {"executor", as_way_to_run(reader, {"flink", "kafka_streams"}, 1)},
             {"from", with(parse_from)},
             {"sink", reader.not_acted_on(kNoConnect)},
             {"connector", reader.not_acted_on(kNoConnect)},
             {"connect_cluster", reader.not_acted_on(kNoConnect)},
             {"gateway", reader.not_acted_on(kNoGateway)},
             {"access", reader.not_acted_on("any model may read any other")},
             {"group", reader.not_acted_on("any model may read any other")},
             {"macro", reader.not_acted_on(kNoMacros)},
             {"params", reader.not_acted_on(kNoMacros)},
             {"ml_outputs", reader.not_acted_on("list the model's output under 'columns'")},
             {"advanced", [](const Node& block) { block.fail("move what is under 'advanced' up into the model."); }}});
  if (!model.name.empty()) reader.read(node, with(settle_kind));
  return model;
}

}  // namespace filedge::project

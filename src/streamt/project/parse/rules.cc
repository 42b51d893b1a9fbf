#include "base/text.h"
#include "streamt/project/parse/parse.h"
#include "streamt/project/pattern.h"

namespace filedge::project {

Rules parse_rules(Reader& reader, const Node& node) {
  Rules rules;
  const auto read_pattern = [&](const Node& pattern) {
    if (!compile_pattern(pattern.as_name())) pattern.fail(quote(pattern.text) + " is not a regular expression.");
    rules.naming_pattern = pattern.text;
  };
  const Read sources = reader.block(
      {{"require_schema", as_flag(rules.require_schema)}, {"require_freshness", as_flag(rules.require_freshness)}});
  const Read security =
      reader.block({{"require_classification", as_flag(rules.require_classification)},
                    {"sensitive_columns_require_masking", as_flag(rules.sensitive_columns_require_masking)}});
  const Read models = reader.block({{"require_description", as_flag(rules.require_description)},
                                    {"require_owner", as_flag(rules.require_owner)},
                                    {"require_tests", as_flag(rules.require_tests)},
                                    {"valid_owners", as_names(rules.valid_owners)},
                                    {"max_dependencies", as_integer(rules.max_dependencies, 0)}});
  const Read topics = reader.block({{"min_partitions", as_integer(rules.min_partitions, 1)},
                                    {"max_partitions", as_integer(rules.max_partitions, 1)},
                                    {"min_replication_factor", as_integer(rules.min_replication_factor, 1)},
                                    {"max_replication_factor", as_integer(rules.max_replication_factor, 1)},
                                    {"max_retention_ms", as_integer(rules.max_retention_ms, 0, INT64_MAX)},
                                    {"required_config", as_names(rules.required_config)},
                                    {"naming_pattern", read_pattern},
                                    {"forbidden_prefixes", as_names(rules.forbidden_prefixes)},
                                    {"forbidden_suffixes", as_names(rules.forbidden_suffixes)}});
  reader.read(node, {{"sources", sources},
                     {"security", security},
                     {"models", models},
                     {"topics", topics},
                     {"data_residency", reader.block({{"allowed_regions", as_names(rules.allowed_regions)}})}});
  return rules;
}

TopicSettings parse_defaults(Reader& reader, const Node& node) {
  TopicSettings settings;
  const Read topic = reader.block({{"partitions", as_integer(settings.partitions, 1)},
                                   {"replication_factor", as_integer(settings.replication_factor, 1, INT16_MAX)}});
  const Read cluster = reader.not_acted_on("runtime.flink.default names the cluster for models");
  // `topic` is read last, and so wins over `models.topic`.
  reader.read(node, {{"models", reader.block({{"topic", topic}, {"cluster", cluster}})},
                     {"tests", reader.block({{"flink_cluster", reader.not_acted_on("tests do not run on Flink")}})},
                     {"topic", topic}});
  return settings;
}

}  // namespace filedge::project

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "streamt/project/pattern.h"
#include "streamt/project/project.h"

namespace filedge::project {
namespace {

bool is_allowed(const std::string& value, const std::vector<std::string>& allowed) {
  return value.empty() || allowed.empty() || std::ranges::count(allowed, value) > 0;
}

class RuleCheck {
 public:
  RuleCheck(const Project& project, Diagnostics& diagnostics) : rules_(project.rules), diagnostics_(diagnostics) {
    for (const DataTest& test : project.tests) tested_.insert(test.stream);
    for (const Model& model : project.models) {
      for (const Mask& mask : model.masks) masked_.insert(mask.column);
    }
    if (!rules_.naming_pattern.empty()) is_well_named_ = compile_pattern("^(?:" + rules_.naming_pattern + ")");
  }

  void source(const Source& source) {
    if (rules_.require_schema && !source.schema) broken("sources.require_schema", source, "needs a 'schema'");
    if (rules_.require_freshness && !source.freshness) broken("sources.require_freshness", source, "needs 'freshness'");
    region(source);
    for (const Column& column : source.columns) {
      if (rules_.require_classification && !column.classification && !column.proctime && !column.implied) {
        broken("security.require_classification", source, column, "needs a 'classification'");
      }
      if (rules_.sensitive_columns_require_masking && column.is_sensitive() && !masked_.contains(column.name)) {
        broken("security.sensitive_columns_require_masking", source, column,
               "is " + name_of(*column.classification) + ", so a model must mask it");
      }
    }
  }

  void model(const Model& model) {
    if (rules_.require_description && trim(model.description).empty()) {
      broken("models.require_description", model, "needs a 'description'");
    }
    if (rules_.require_owner && trim(model.owner).empty()) broken("models.require_owner", model, "needs an 'owner'");
    if (rules_.require_tests && !tested_.contains(model.name)) broken("models.require_tests", model, "needs a test");
    if (!is_allowed(model.owner, rules_.valid_owners)) {
      broken("models.valid_owners", model, "must be owned by one of: " + join(rules_.valid_owners, ", "));
    }
    limit("models", "dependencies", model, std::ssize(model.inputs), std::nullopt, rules_.max_dependencies);
    region(model);
    if (rules_.sensitive_columns_require_masking) warn_of_unmasked_columns(model);
    if (!model.is_deployed()) return;
    topic_name(model);
    topic_settings(model);
  }

 private:
  void broken(std::string_view rule, const Stream& stream, const std::string& demand) {
    diagnostics_.error(code::kRuleBroken, stream.location,
                       fmt::format("{} {} (rules.{}).", quote(stream.name), demand, rule));
  }

  void broken(std::string_view rule, const Stream& stream, const Column& column, const std::string& demand) {
    diagnostics_.error(
        code::kRuleBroken, column.location,
        fmt::format("the column {} of {} {} (rules.{}).", quote(column.name), quote(stream.name), demand, rule));
  }

  void limit(std::string_view group, std::string_view what, const Model& model, int64_t value,
             std::optional<int64_t> lowest, std::optional<int64_t> highest) {
    const auto beyond = [&](std::string_view end, std::string_view side, int64_t bound) {
      broken(fmt::format("{}.{}_{}", group, end, what), model,
             fmt::format("has {}: {}, {} {}", what, value, side, bound));
    };
    if (lowest && value < *lowest) beyond("min", "below", *lowest);
    if (highest && value > *highest) beyond("max", "above", *highest);
  }

  void region(const Stream& stream) {
    if (is_allowed(stream.region, rules_.allowed_regions)) return;
    broken("data_residency.allowed_regions", stream,
           "must be in one of the regions: " + join(rules_.allowed_regions, ", "));
  }

  // The rule is met by one mask anywhere, which leaves room for a copy elsewhere.
  void warn_of_unmasked_columns(const Model& model) {
    for (const Column& column : model.columns) {
      if (!column.is_sensitive() || column.masked) continue;
      diagnostics_.warn(code::kUnmasked, column.location,
                        fmt::format("{} writes the {} column {} without a mask.", quote(model.name),
                                    name_of(*column.classification), quote(column.name)));
    }
  }

  void topic_name(const Model& model) {
    const std::string has = "has the topic " + quote(model.topic) + ", which ";
    if (is_well_named_ && !is_well_named_(model.topic)) {
      broken("topics.naming_pattern", model, has + "does not match " + quote(rules_.naming_pattern));
    }
    for (const std::string& prefix : rules_.forbidden_prefixes) {
      if (model.topic.starts_with(prefix))
        broken("topics.forbidden_prefixes", model, has + "starts with " + quote(prefix));
    }
    for (const std::string& suffix : rules_.forbidden_suffixes) {
      if (model.topic.ends_with(suffix)) broken("topics.forbidden_suffixes", model, has + "ends with " + quote(suffix));
    }
  }

  void topic_settings(const Model& model) {
    const TopicSettings& topic = model.topic_settings;
    limit("topics", "partitions", model, topic.partitions.value_or(1), rules_.min_partitions, rules_.max_partitions);
    limit("topics", "replication_factor", model, topic.replication_factor.value_or(1), rules_.min_replication_factor,
          rules_.max_replication_factor);
    for (const std::string& key : rules_.required_config) {
      if (!topic.config.contains(key))
        broken("topics.required_config", model, "needs " + quote(key) + " in topic.config");
    }
    const auto retention = topic.config.find("retention.ms");
    if (retention == topic.config.end() || !rules_.max_retention_ms) return;
    const int64_t millis = std::strtoll(retention->second.c_str(), nullptr, 10);
    if (millis < 0) broken("topics.max_retention_ms", model, "keeps its messages for ever");
    limit("topics", "retention_ms", model, millis, std::nullopt, rules_.max_retention_ms);
  }

  const Rules& rules_;
  Diagnostics& diagnostics_;
  std::unordered_set<std::string> tested_;
  std::unordered_set<std::string> masked_;
  Pattern is_well_named_;
};

}  // namespace

void check_rules(const Project& project, Diagnostics& diagnostics) {
  RuleCheck check(project, diagnostics);
  for (const Source& source : project.sources) check.source(source);
  for (const Model& model : project.models) check.model(model);
}

}  // namespace filedge::project

// A column's `check`, and the blocks checks, expect, notify and archive.
#include <fmt/format.h>

#include <algorithm>

#include "base/secret.h"
#include "base/text.h"
#include "base/time.h"
#include "ingest/pipeline/yaml/parse_internal.h"
#include "store/store.h"

namespace filedge::pipeline {
namespace {

using config::Node;

Checks parse_checks(const Node& block, const Reading& reading) {
  block.allow_keys({"unique", "rows"});
  Checks checks;
  if (const Node* key = block.find("unique")) {
    for (const Node* name : key->as_one_or_more()) checks.unique.push_back(find_dest(*name, name->as_name(), reading));
  }
  const Node* rows = block.find("rows");
  if (!rows) return checks;
  rows->allow_keys({"min", "max", "max_drop"});
  if (const Node* node = rows->find("min")) checks.min_rows = node->as_integer(0, INT64_MAX);
  if (const Node* node = rows->find("max")) checks.max_rows = node->as_integer(checks.min_rows.value_or(0), INT64_MAX);
  if (const Node* node = rows->find("max_drop")) checks.max_drop = node->as_number(0, 1);
  return checks;
}

int parse_time_of_day(const Node& node) {
  const std::vector<std::string> parts = split(node.as_name(), ':');
  const int hour = number_from<int>(parts[0]).value_or(-1);
  const int minute = parts.size() == 2 && parts[1].size() == 2 ? number_from<int>(parts[1]).value_or(-1) : -1;
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59) node.fail(R"(write a time from "00:00" to "23:59".)");
  return hour * 60 + minute;
}

int parse_weekday(Node node) {
  node.text = ascii_lower(node.as_name());
  return static_cast<int>(node.as_one_of({"sun", "mon", "tue", "wed", "thu", "fri", "sat"}));
}

int32_t parse_day(const Node& node) {
  const auto micros = node.as_name().size() == kDateChars ? parse_timestamp(node.text) : std::nullopt;
  if (!micros) node.fail("write a day of the calendar as 2027-01-31.");
  return static_cast<int32_t>(*micros / kMicrosPerDay);
}

Expectation parse_expectation(const Node& block, const Reading& reading) {
  block.allow_keys({"by", "days", "except", "within_seconds"});
  Expectation expect{.timezone = reading.timezone.value_or("UTC")};
  if (const Node* within = block.find("within_seconds")) {
    if (block.children.size() > 1) within->fail("within_seconds goes alone. by, days and except set a daily deadline.");
    expect.within_seconds = within->as_integer(1);
    return expect;
  }
  expect.by_minute = parse_time_of_day(block.at("by"));
  if (const Node* days = block.find("days")) {
    for (const Node* day : days->as_one_or_more()) expect.weekdays.push_back(parse_weekday(*day));
  }
  if (const Node* days = block.find("except"); days && (days->kind != Node::Kind::kList || !days->children.empty())) {
    for (const Node* day : days->as_one_or_more()) expect.except_days.push_back(parse_day(*day));
  }
  return expect;
}

KeyReference parse_hook(const Node& block) {
  block.allow_keys({"url"});
  const Node& url = block.at("url");
  if (!is_secret_reference(url.as_name()) && !starts_with_any(url.text, {"https://", "http://"}))
    url.fail("url must be env:NAME, secrets:/absolute/path, or a URL that starts with https://.");
  return {url.text, url.location};
}

Archive parse_archive(const Node& node) {
  Archive archive{node.as_name()};
  if (!archive.folder_at(0)) node.fail("archive takes %Y, %m, %d and %H, and %% for the sign itself.");
  try {
    store::canonical_location(archive.root());
  } catch (const ConfigError& error) {
    node.fail(error.what());
  }
  return archive;
}

}  // namespace

std::optional<ValueCheck> parse_value_check(const Node& entry, const Column& column) {
  const Node* block = entry.find("check");
  if (!block) return std::nullopt;
  block->allow_keys({"min", "max", "in", "pattern"});
  ValueCheck check{.location = block->location};
  const auto bound = [&](const char* key) -> std::optional<std::string> {
    const Node* node = block->find(key);
    if (!node) return std::nullopt;
    if (column.type.is_text() || column.type.id == TypeId::kBoolean)
      node->fail(fmt::format("{} needs a column of numbers, dates or timestamps.", key));
    if (column.is_protected()) node->fail(fmt::format("a protected column is kept as text, so it has no {}.", key));
    return node->as_name();
  };
  check.min = bound("min");
  check.max = bound("max");
  if (const Node* values = block->find("in")) {
    for (const Node* value : values->as_one_or_more()) check.allowed.push_back(value->as_name());
  }
  if (const Node* pattern = block->find("pattern")) {
    if (!column.type.is_text()) pattern->fail("pattern needs type: string.");
    check.pattern = pattern->as_name();
  }
  return check;
}

void parse_feed(const Node& root, Pipeline& pipeline) {
  if (const Node* block = root.find("checks")) pipeline.checks = parse_checks(*block, pipeline.reading);
  if (const Node* block = root.find("expect")) pipeline.expect = parse_expectation(*block, pipeline.reading);
  if (const Node* block = root.find("notify")) pipeline.notify_url = parse_hook(*block);
  if (const Node* node = root.find("archive")) pipeline.archive = parse_archive(*node);
}

}  // namespace filedge::pipeline

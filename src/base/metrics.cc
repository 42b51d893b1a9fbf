#include "base/metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/output_file.h"
#include "base/text.h"

namespace filedge {
namespace {

std::string label_text(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char c : storable(value)) {
    if (c == '\\' || c == '"' || c == '\n') text += '\\';
    text += c == '\n' ? 'n' : c;
  }
  return text + '"';
}

std::string number_text(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "+Inf" : "-Inf";
  return fmt::format("{}", value);
}

}  // namespace

void Metrics::gauge(std::string_view name, std::string_view help, double value, const Labels& labels) {
  add("gauge", name, help, value, labels);
}

void Metrics::counter(std::string_view name, std::string_view help, double value, const Labels& labels) {
  add("counter", name, help, value, labels);
}

void Metrics::add(std::string_view type, std::string_view name, std::string_view help, double value,
                  const Labels& labels) {
  auto family = std::ranges::find(families_, name, &Family::name);
  if (family == families_.end()) {
    family = families_.insert(family,
                              {std::string(name), fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type)});
  }
  std::vector<std::string> pairs;
  for (const auto& [label, text] : labels) pairs.push_back(label_text(label, text));
  family->lines +=
      fmt::format("{}{} {}\n", name, pairs.empty() ? "" : "{" + join(pairs, ",") + "}", number_text(value));
}

std::string Metrics::text() const {
  std::string text;
  for (const Family& family : families_) text += family.lines;
  return text;
}

void Metrics::write(const std::string& path) const {
  write_output(path, text(),
               {.is_earlier = [](std::string_view start) { return start.starts_with("# HELP filedge_"); },
                .way_out = "Name another path for the metrics, or remove that file."});
}

}  // namespace filedge

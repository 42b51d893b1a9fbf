#include "format/infer/delimiter.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "format/infer/number_profile.h"
#include "format/infer/words.h"
#include "format/text/lines.h"

namespace filedge::infer {
namespace {

using Texts = std::vector<std::string_view>;

constexpr std::string_view kUsual = ",;\t|";
constexpr std::string_view kAlone[] = {"~", "^", "¦", "§", "‖", "\x01", "\x1F"};
constexpr std::string_view kInRuns = "|~^#@*:;,";

Texts first_lines(std::string_view text) {
  constexpr size_t kMost = 100;
  Texts lines;
  format::LineReader reader(text);
  for (auto line = reader.next(); line && lines.size() < kMost; line = reader.next()) {
    if (!format::is_blank_line(*line)) lines.push_back(*line);
  }
  return lines;
}

Texts cut(std::string_view line, std::string_view delimiter) {
  Texts fields;
  for (size_t end = line.find(delimiter); end != std::string_view::npos; end = line.find(delimiter)) {
    fields.push_back(line.substr(0, end));
    line.remove_prefix(end + delimiter.size());
  }
  fields.push_back(line);
  return fields;
}

// Runs such as || and ~|~, the shortest first, and then the single characters.
Texts candidates_in(std::string_view line) {
  Texts found;
  for (size_t at = line.find_first_of(kInRuns); at != std::string_view::npos; at = line.find_first_of(kInRuns, at)) {
    const std::string_view run = line.substr(at, line.find_first_not_of(kInRuns, at) - at);
    at += run.size();
    const bool is_regular =
        std::equal(run.begin(), run.end(), run.rbegin()) || run.find_first_not_of("|~^") == std::string_view::npos;
    const bool is_empty_fields = run.find_first_not_of(",;") == std::string_view::npos;
    if (run.size() > 1 && is_regular && !is_empty_fields && std::ranges::count(found, run) == 0) found.push_back(run);
  }
  std::ranges::stable_sort(found, {}, &std::string_view::size);
  found.insert(found.end(), std::begin(kAlone), std::end(kAlone));
  return found;
}

bool has_usual_delimiter(std::string_view text) { return text.find_first_of(kUsual) != std::string_view::npos; }

bool separates(std::string_view delimiter, const Texts& lines) {
  const Texts names = cut(lines[0], delimiter);
  if (names.size() < 2 || std::ranges::any_of(names, has_usual_delimiter)) return false;
  const auto is_as_wide = [&](std::string_view line) { return cut(line, delimiter).size() == names.size(); };
  return std::ranges::count_if(lines, is_as_wide) * 2 > std::ssize(lines);
}

// Text has spaces too, so it takes quoted names, or nothing but numbers.
bool has_spaces_between_fields(const Texts& lines) {
  if (has_usual_delimiter(lines[0])) return false;
  if (lines[0].starts_with('"') && lines[0].find("\" \"") != std::string_view::npos) return true;
  const auto is_number = [](std::string_view text) { return NumberProfile().add_written(text); };
  const auto is_row_of_numbers = [&](std::string_view line) {
    return std::ranges::all_of(cut(line, " "),
                               [&](std::string_view field) { return is_number(field) || is_null_marker(field); });
  };
  // Unless each line is one number, with spaces between its thousands.
  const auto rows = lines | std::views::drop(1);
  return separates(" ", lines) && std::ranges::all_of(rows, is_row_of_numbers) && !std::ranges::all_of(rows, is_number);
}

}  // namespace

bool is_aligned_by_spaces(std::string_view text) {
  const Texts lines = first_lines(text);
  const auto has_gap = [](std::string_view line) {
    return !has_usual_delimiter(line) && format::trim_spaces(line).find("  ") != std::string_view::npos;
  };
  return std::ranges::count_if(lines, has_gap) * 2 > std::ssize(lines);
}

std::optional<std::string> find_unusual_delimiter(std::string_view text) {
  const Texts lines = first_lines(text);
  if (lines.empty()) return std::nullopt;
  for (const std::string_view candidate : candidates_in(lines[0])) {
    if (separates(candidate, lines)) return std::string(candidate);
  }
  return has_spaces_between_fields(lines) ? std::optional<std::string>(" ") : std::nullopt;
}

}  // namespace filedge::infer

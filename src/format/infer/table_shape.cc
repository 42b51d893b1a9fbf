#include "format/infer/table_shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.h"
#include "format/excel/excel.h"
#include "format/infer/header.h"
#include "format/layout.h"
#include "format/table.h"

namespace filedge::infer {
namespace {

using Rows = std::span<const HeadRow>;

class TableShape {
 public:
  TableShape(Inference& result, const store::Input& input, const Hints& hints)
      : result_(result),
        reading_(result.reading),
        hints_(hints),
        is_sheet_(reading_.format == &format::kExcel),
        layout_(reading_.layout),
        head_(read_first_rows(reading_, input)) {}

  void declare() {
    if (head_.rows.empty()) return;
    const TableTop top = find_table_top(head_, hints_.has_header, !layout_.skip_rows);
    const Rows rows = Rows(head_.rows).subspan(top.row);
    if (!is_sheet_ && (!head_.is_delimiter_usual || !top.is_header)) reading_.csv.delimiter = head_.delimiter;
    if (!top.is_header) return declare_by_position(rows);

    declare_by_header(rows[0], rows.subspan(1));
    if (top.row > 0) {
      result_.warnings.push_back(
          fmt::format("the header is on line {}, and what is above it is not loaded.", rows[0].line));
    }
    if (top.is_presumed) {
      result_.warnings.push_back(
          fmt::format("line {} is taken for the header; if it is data, pass --no-header.", rows[0].line));
    }
    const auto named = std::ranges::count_if(reading_.columns, format::goes_by_name);
    // Without two names to look for, `run` could choose another.
    if (!is_sheet_ && named < 2 && reading_.columns.size() > 1) reading_.csv.delimiter = head_.delimiter;
    layout_.skip_rows = layout_.skip_rows.value_or(rows[0].line - 1);
  }

 private:
  static size_t widest(Rows rows) {
    size_t width = 0;
    for (const HeadRow& row : rows) width = std::max(width, row.filled_width());
    return width;
  }

  void declare_by_position(Rows rows) {
    layout_.header = false;
    const size_t width = is_sheet_ ? widest(rows) : rows[0].fields.size();
    for (size_t i = 1; i <= width; ++i) reading_.columns.push_back({.source = std::to_string(i), .required = false});
    if (!hints_.has_header) {
      result_.warnings.emplace_back(
          "the first row is taken for data, so the columns go by position; --header would take it for their names.");
    }
  }

  void declare_by_header(const HeadRow& header, Rows body) {
    std::vector<std::string> names;
    names.reserve(header.fields.size());
    for (const Field& field : header.fields) names.push_back(field.look == Look::kEmpty ? "" : field.text);
    if (is_sheet_) {
      names.resize(std::max(header.filled_width(), widest(body)));
    } else if (!header.has_stray_quote) {
      fit_to_records(names, header, body);
    }
    std::map<std::string, int> uses;
    for (const std::string& name : names) ++uses[name];
    for (size_t i = 0; i < names.size(); ++i) {
      if (names[i].empty() && is_sheet_ && is_in_margin(i, header, body)) continue;
      pipeline::Column& column = reading_.columns.emplace_back();
      column = {.source = names[i].empty() ? unnamed_source(i + 1) : names[i], .required = false};
      if (names[i].empty() || uses[names[i]] > 1) column.position = static_cast<int>(i + 1);
    }
  }

  // Beside the header, and empty or with remarks that belong to no row of the table.
  static bool is_in_margin(size_t field, const HeadRow& header, Rows body) {
    size_t first = 0;
    while (header.look(first) == Look::kEmpty) ++first;
    const size_t end = header.filled_width();
    if (field > first && field < end) return false;
    return std::ranges::none_of(body, [&](const HeadRow& row) {
      if (row.look(field) == Look::kEmpty) return false;
      for (size_t i = first; i < end; ++i) {
        if (row.look(i) != Look::kEmpty) return true;
      }
      return false;
    });
  }

  // Only what all records have is a column. A surplus value in some of them comes of a stray delimiter.
  void fit_to_records(std::vector<std::string>& names, const HeadRow& header, Rows body) const {
    const Rows usual = body.size() > 2 ? body.first(body.size() - 1) : body;  // less a trailer
    const size_t count = usual.empty() ? 0 : usual[0].fields.size();
    const bool is_even = std::ranges::all_of(usual, [&](const HeadRow& row) { return row.fields.size() == count; });
    if (is_even && widest(usual) > names.size()) {
      const bool has_row_names = names_rows(header, usual);
      names.insert(has_row_names ? names.begin() : names.end(), (has_row_names ? count : widest(usual)) - names.size(),
                   "");
    } else {
      const size_t width = is_even ? count : usual[0].filled_width();
      names.resize(std::clamp(width, header.filled_width(), names.size()));
    }
  }

  // R writes a name, in quotes, before each row, and none above these.
  bool names_rows(const HeadRow& header, Rows body) const {
    const size_t lacking = body[0].fields.size() - header.fields.size();
    if (hints_.unnamed_is_first == false) return false;
    std::set<std::string_view> firsts;
    for (const HeadRow& row : body) firsts.insert(row.fields[0].text);
    const bool is_by_r = header.is_all_quoted && firsts.size() == body.size() &&
                         std::ranges::all_of(body, &HeadRow::starts_with_quote) &&
                         (body[0].fields[0].text == "1" || !std::ranges::all_of(body, &HeadRow::is_all_quoted));
    if (lacking == 1 && (hints_.unnamed_is_first || is_by_r)) return true;
    throw DataError(
        {.problem = fmt::format("the header has {}, and the rows have {}", count_of(std::ssize(header.fields), "field"),
                                body[0].fields.size()),
         .remedy = fmt::format("Pass {}--unnamed last if the names at its end are missing, or put quotes around a "
                               "value that holds the delimiter",
                               lacking == 1 ? "--unnamed first if each row starts with a label of its own, " : ""),
         .line = header.line});
  }

  Inference& result_;
  pipeline::Reading& reading_;
  const Hints& hints_;
  bool is_sheet_;
  pipeline::TableLayout& layout_;
  FirstRows head_;
};

}  // namespace

void declare_table(Inference& result, const store::Input& input, const Hints& hints) {
  TableShape(result, input, hints).declare();
}

void leave_header_to_be_found(pipeline::Reading& reading, const store::Input& input) {
  if (std::ranges::none_of(reading.columns, format::goes_by_name)) return;
  pipeline::TableLayout& layout = reading.layout;
  const auto count = std::exchange(layout.skip_rows, std::nullopt);
  try {
    format::open_table({.reading = reading, .input = input});
  } catch (const DataError&) {
    layout.skip_rows = count;
  }
}

std::string unnamed_source(size_t position) { return fmt::format("column {}", position); }

}  // namespace filedge::infer

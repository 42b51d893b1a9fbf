#include "format/excel/excel.h"

#include <algorithm>

#include "base/text.h"

namespace filedge::format {
namespace {

constexpr std::string_view kExtensions[] = {".xlsx"};

pipeline::ExcelOptions::Sheet parse_sheet(const config::Node& sheet) {
  if (sheet.quoted || sheet.as_name().find_first_not_of("0123456789") != std::string::npos) return sheet.as_name();
  return sheet.as_integer(0);
}

void parse_options(const config::Node* block, pipeline::Reading& reading) {
  if (!block) {
    throw ConfigError(reading.format_location,
                      "format: excel needs a block that names the sheet, such as excel: {sheet: Orders}.");
  }
  block->allow_keys({"sheet", "header", "skip_rows", "skip_footer"});
  reading.layout = parse_layout(*block);
  std::vector<pipeline::ExcelOptions::Sheet> sheets;
  for (const config::Node* node : block->at("sheet").as_one_or_more()) {
    if (std::ranges::count(sheets, parse_sheet(*node)) > 0) node->fail(quote(node->text) + " is listed twice.");
    sheets.push_back(parse_sheet(*node));
  }
  reading.excel = {sheets[0], {sheets.begin() + 1, sheets.end()}};
}

}  // namespace

constinit const Format kExcel{.name = "excel",
                              .extensions = kExtensions,
                              .open = open_excel,
                              .parse_options = parse_options,
                              .is_zip = true,
                              .is_grid = true};

bool names_another_workbook(std::string_view name) {
  const std::string lower = ascii_lower(name);
  return lower.ends_with(".xls") || lower.ends_with(".xlsb") || lower.ends_with(".ods");
}

}  // namespace filedge::format

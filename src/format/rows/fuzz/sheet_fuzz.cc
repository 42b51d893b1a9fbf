// The input's first byte chooses a reading. The rest is the XML of a sheet, its shared strings, its styles and a table,
// with a NUL between them; or, if it starts like one, a whole workbook.
#include "format/rows/testing/read_as_text.h"
#include "format/testing/stored_zip.h"

namespace {

std::string workbook_around(std::string_view xml, bool counts_from_1904) {
  std::vector<std::string> parts = filedge::split(xml, '\0');
  parts.resize(4);
  return filedge::format::stored_zip({
      {"xl/workbook.xml",
       fmt::format("<w><workbookPr date1904='{0}'/><calcPr fullCalcOnLoad='{0}'/><sheet name='S' id='1'/></w>",
                   counts_from_1904)},
      {"xl/_rels/workbook.xml.rels", "<Relationship Id='1' Target='sheet.xml'/>"},
      {"xl/sheet.xml", "<sheetData>" + parts[0] + "</sheetData>"},
      {"xl/_rels/sheet.xml.rels", "<Relationship Id='1' Type='table' Target='table.xml'/>"},
      {"xl/table.xml", parts[3].empty() ? "<table/>" : parts[3]},
      {"xl/sharedStrings.xml", "<sst>" + parts[1] + "</sst>"},
      {"xl/styles.xml", "<styleSheet>" + parts[2] + "</styleSheet>"},
  });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace filedge::rows;
  static const Lines columns = {"a string", "b float, required: false", "c timestamp, required: false"};
  static const std::vector readings = {
      reading_of("excel", columns, "excel: {sheet: 0}"),
      reading_of("excel", columns, "excel: {sheet: S, skip_rows: 1, skip_footer: 1}\nnull_values: ['#N/A']"),
      reading_of("excel", {"1 json, required: false", "2 integer, required: false", "3 date, required: false"},
                 "excel: {sheet: 0, header: false}"),
      reading_of("excel", columns, "excel: {sheet: 0}\ntrailer: {match: '^T'}"),
  };
  // If the archive made here were refused, no input would reach the sheet.
  static const Lines sample = read_once(readings[2], workbook_around("<row><c><v>7</v></c></row>", false), {});
  if (sample != Lines{"7|NULL|NULL"}) std::abort();

  if (size < 1) return 0;
  const std::string rest(data + 1, data + size);
  const std::string workbook = rest.starts_with("PK") ? rest : workbook_around(rest, data[0] % 2 == 1);
  read_once(readings[data[0] % readings.size()], workbook, {});
  return 0;
}

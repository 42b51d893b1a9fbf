#include "ingest/quarantine/sidecar_reader.h"

#include <fmt/format.h>

#include <unordered_set>

#include "base/file.h"
#include "base/json.h"
#include "format/ndjson/json_parser.h"
#include "format/text/lines.h"

namespace filedge::ingest {
namespace {

using format::Cell;
using format::CellKind;

class SidecarParser {
 public:
  explicit SidecarParser(const std::string& path) : place_{.file = path} {}

  QuarantinedRows parse() {
    const format::Buffer bytes(File::open(place_.file).read_up_to(SIZE_MAX));
    format::LineReader lines(bytes.view().substr(bytes.view().starts_with("\uFEFF") ? 3 : 0));
    while (const auto line = lines.next()) {
      place_.line = static_cast<int>(lines.count());
      if (!format::is_blank_line(*line)) parse_line(*line);
    }
    return std::move(result_);
  }

 private:
  enum Key { kVersion, kRow, kRowNumber, kOmitted };

  const Cell& cell(Key key) const { return parser_.found()[paths_.columns()[key][0]].cell; }
  // 0 if it is absent, or no integer.
  int64_t integer(Key key) const {
    const Json parsed = Json::parse(cell(key).is_null() ? "" : std::string(format::text_of(cell(key))), nullptr, false);
    return parsed.is_number_integer() ? parsed.get<int64_t>() : 0;
  }

  [[noreturn]] void fail(const std::string& message) const { throw ConfigError(place_, message); }

  void parse_line(std::string_view line) {
    block_.clear();
    if (parser_.read_record(line, paths_, block_) != format::JsonFlaw::kNone)
      fail("this is not one valid JSON object.");
    refuse_later_format("this sidecar", integer(kVersion), 1, place_);
    if (cell(kRow).kind != CellKind::kJson || !cell(kRow).text().starts_with('{')) {
      fail("a line of a sidecar needs \"row\", an object of the row's fields.");
    }
    QuarantinedRow& row = result_.rows.emplace_back(std::string(cell(kRow).text()));
    row.number = integer(kRowNumber);
    if (!cell(kOmitted).is_null()) {
      parse_omitted(row);
    } else if (row.json == "{}") {
      fail(
          "\"row\" is empty, as it is for a record that could not be cut into fields. Write the fields into it; or "
          "delete this line, and send the mended record in a File of its own.");
    }
  }

  void parse_omitted(QuarantinedRow& row) {
    OriginalFile origin;
    try {
      const Json omitted = Json::parse(format::text_of(cell(kOmitted)));
      origin = {omitted.at("file"), omitted.at("content_hash"), omitted.at("config"),
                omitted.value("conventions", rows::Memory()), omitted.value("relative_path", "")};
      omitted.at("fields").get_to(row.omitted);
      row.line = omitted.at("line");
    } catch (const Json::exception&) {
      row.number = 0;
    }
    if (row.number < 1) fail(R"("omitted" or "row_number" is not as Filedge wrote it. Edit only "row".)");
    if (!numbers_.insert(row.number).second) fail(fmt::format("row {} is listed twice.", row.number));
    if (result_.origin.value_or(origin) != origin) fail("this line is from another File's sidecar. Redrop each alone.");
    result_.origin = origin;
    const format::Buffer padded(row.json);
    parser_.for_each_key(padded.view(), [&](std::string_view key) { std::erase(row.omitted, key); });
  }

  Location place_;
  format::KeyPaths paths_{std::vector<std::string>{"version", "row", "row_number", "omitted"}};
  format::JsonParser parser_;
  format::CellBlock block_{1};
  std::unordered_set<int64_t> numbers_;
  QuarantinedRows result_;
};

}  // namespace

QuarantinedRows read_sidecar(const std::string& path) { return SidecarParser(path).parse(); }

}  // namespace filedge::ingest

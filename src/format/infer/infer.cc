#include "format/infer/infer.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "base/text.h"
#include "format/excel/excel.h"
#include "format/excel/workbook.h"
#include "format/infer/advice.h"
#include "format/infer/column_profile.h"
#include "format/infer/first_member.h"
#include "format/infer/sample_path.h"
#include "format/infer/table_shape.h"
#include "format/layout.h"
#include "format/regex/regex.h"
#include "format/rows/file_reader.h"
#include "format/table.h"
#include "ingest/pipeline/names.h"

namespace filedge::infer {
namespace {

using pipeline::TypeId;

TypeId type_of(const Partition& partition) {
  if (format::compile_regex(R"(^\d{4}-\d\d-\d\d$)").is_in(partition.value)) return TypeId::kDate;
  const bool counts_time = format::compile_regex(R"((?i)^(year|month|day|hour|minute)=\d{1,4}$)")
                               .is_in(partition.name + "=" + partition.value);
  return counts_time ? TypeId::kInteger : TypeId::kString;
}

// The label as the record's whole first value, so that a customer called Total Energies is no trailer.
std::string trailer_pattern(std::string label, const pipeline::Reading& reading) {
  const auto escape = [](std::string& text) {
    format::compile_regex(R"([\\.+*?()|\[\]{}^$])").replace_all(text, R"(\\\0)");
  };
  escape(label);
  format::compile_regex(R"(\d+)").replace_all(label, R"(\\d+)");
  if (reading.format->has_fixed_widths) return fmt::format(R"(^ *{}($|  | ?[-\d]))", label);
  std::string delimiter = reading.csv.delimiter.value_or("");
  escape(delimiter);
  return fmt::format("^ *{} *($|{})", label, delimiter.empty() ? R"([,;|\t])" : delimiter);
}

class Inferrer {
 public:
  Inferrer(pipeline::Reading given, const store::Input& input, const Hints& hints)
      : input_(input), hints_(hints), last_row_(hints.sample_rows.value_or(std::numeric_limits<int64_t>::max())) {
    result_.reading = std::move(given);
  }

  Inference run() {
    if (reading().format == &format::kExcel) name_sheet();
    const bool has_layout = reading().format->is_grid;
    const bool is_top_given = reading().layout.skip_rows.has_value();
    if (has_layout) declare_table(result_, input_, hints_);
    profile_columns();
    choose_types();
    if (reading().columns.empty()) {
      throw DataError(result_.fault.value_or(DataFault{.problem = "the File has no columns to declare",
                                                       .remedy = reading().format == &format::kExcel
                                                                     ? "Pass --sheet with one that has rows"
                                                                     : "Take a sample with a header or rows"}));
    }
    declare_partitions();
    if (has_layout && !is_top_given) leave_header_to_be_found(reading(), input_);
    while (!try_reading()) continue;
    if (result_.fault) fit_advice_on_footer(*result_.fault);
    return std::move(result_);
  }

 private:
  pipeline::Reading& reading() { return result_.reading; }

  // A name stays right when sheets are added or moved.
  void name_sheet() {
    const FirstMember first(input_, &format::kExcel);
    const format::Workbook workbook(first.input());
    const std::string& name = workbook.sheet(reading().excel.sheet).name;
    if (!name.empty()) reading().excel.sheet = name;
    if (workbook.sheets().size() == 1) return;
    result_.warnings.push_back(fmt::format("this is sheet {} of {}; --sheet chooses another.", quote(name),
                                           count_of(std::ssize(workbook.sheets()), "sheet")));
  }

  void profile_columns() {
    const auto table = format::open_table({.reading = reading(), .input = input_, .records_to_name = last_row_});
    names_ = table->column_names();
    const bool has_schema = reading().format->has_schema;
    profiles_.assign(names_.size(), ColumnProfile({.text_is_string = reading().format->has_nested_values,
                                                   .has_schema = has_schema,
                                                   .suggests_decimal_comma = table->suggests_decimal_comma(),
                                                   .percent = hints_.percent,
                                                   .binary_as_base64 = hints_.binary_as_base64}));
    result_.saw_all_rows = true;
    format::for_each_block(*table, [this](format::CellBlock& block, int64_t lines) { return add_block(block, lines); });
    if (most_totals_in_a_row_ == 1 && !reading().trailer) declare_trailer();
  }

  bool add_block(format::CellBlock& block, int64_t lines_before) {
    std::vector<const DataFault*> faults(block.rows());
    for (const format::RowFault& found : block.faults()) faults[found.row] = &found.fault;
    for (size_t row = 0; row < block.rows(); ++row) {
      if (result_.rows == last_row_) return result_.saw_all_rows = false;
      if (faults[row] != nullptr && format::is_total_row_fault(*faults[row])) {
        most_totals_in_a_row_ = std::max(most_totals_in_a_row_, ++totals_in_a_row_);
        total_label_ = format::trim_spaces(faults[row]->value.value_or(""));
        continue;
      }
      totals_in_a_row_ = 0;
      ++result_.rows;
      if (faults[row] == nullptr) {
        last_good_row_ = result_.rows;
        for (size_t i = 0; i < profiles_.size(); ++i) profiles_[i].add(block.at(row, i));
      } else if (!result_.fault) {
        result_.fault = *faults[row];
        result_.fault->row = result_.rows;
        result_.fault->line = lines_before + block.line(row);
      }
    }
    return true;
  }

  // The reader sees one row, and cannot tell whether a footer starts there, or how long it is.
  void fit_advice_on_footer(DataFault& fault) const {
    const size_t advice = fault.remedy.find("; to leave out a footer");
    if (advice == std::string::npos) return;
    fault.remedy.resize(advice);
    if (fault.row <= last_good_row_ || !result_.saw_all_rows) return;
    fault.remedy += fmt::format("; to leave out a footer, set csv: {{skip_footer: {}}}", result_.rows - last_good_row_);
  }

  // A count of rows to skip would drop the last row of a File that has no total.
  void declare_trailer() {
    reading().trailer = {.match = trailer_pattern(total_label_, reading())};
    result_.warnings.push_back(
        fmt::format("the last row, {}, is taken for a trailer, which is not loaded and must end every File; "
                    "--skip-footer 0 would load it.",
                    quote(total_label_)));
  }

  // In a format without a header the columns are not declared yet.
  pipeline::Column column_named(size_t index) const {
    const std::string& name = names_[index];
    const bool is_nameless = name.find('\0') != std::string::npos;
    pipeline::Column column{.source = is_nameless ? unnamed_source(index + 1) : name};
    if (is_nameless || std::ranges::count(names_, name) > 1) column.position = static_cast<int>(index + 1);
    return column;
  }

  void choose_types() {
    const std::vector<pipeline::Column> declared = std::exchange(reading().columns, {});
    std::vector<std::string> kept_names;
    for (size_t i = 0; i < names_.size(); ++i) {
      const pipeline::Column field = declared.empty() ? column_named(i) : declared[i];
      const bool is_nameless = field.position ? field.source == unnamed_source(*field.position)
                                              : reading().format == &format::kExcel && !reading().layout.header;
      if (is_nameless && profiles_[i].is_empty()) continue;
      if (field.position && declared.empty()) {
        result_.warnings.push_back(
            fmt::format("column {}, {}, is left out, since it has no name of its own.", i + 1, quote(names_[i])));
        continue;
      }
      add_column(field, profiles_[i].guess(field.source));
      kept_names.push_back(names_[i]);
    }
    names_ = std::move(kept_names);
    std::set<std::string> markers;
    for (const pipeline::Column& column : reading().columns)
      markers.insert(column.null_values.begin(), column.null_values.end());
    for (const std::string& marker : markers) {
      result_.warnings.push_back(
          fmt::format("{} is taken to mean no value in the columns that list it in null_values.", quote(marker)));
    }
  }

  void add_column(const pipeline::Column& field, Guess guess) {
    pipeline::Column& column = reading().columns.emplace_back(std::move(guess.column));
    column.source = field.source;
    column.position = field.position;
    column.start = field.start;
    column.width = field.width;
    column.dest = dest_names_.add(field.source);
    result_.notes.push_back(std::move(guess.note));
  }

  // One value says little, so only a date or a part of one gets a type. Spark has a folder for NULL, too.
  void declare_partitions() {
    for (const Partition& partition : partitions_of(input_.path())) {
      const std::string name = format::loose_name(partition.name);
      const auto has_name = [&](const pipeline::Column& column) { return format::loose_name(column.source) == name; };
      if (std::ranges::any_of(reading().columns, has_name)) continue;
      add_column({.source = partition.name}, {.column = {.type = {type_of(partition)}, .required = false},
                                              .note = {.reason = "from the name of a folder"}});
      names_.push_back(partition.name);
    }
  }

  // Returns false if a column had to be loosened, which calls for another try.
  bool try_reading() {
    struct SampleEnded {};
    std::map<std::string, DataFault> faults;  // the first of each column
    std::optional<DataFault> first;
    const auto note_fault = [&](const DataFault& fault) {
      if (fault.row > last_row_) throw SampleEnded();
      if (!first) first = fault;
      faults.try_emplace(fault.column, fault);
    };
    rows::FileReader reader(reading(), input_,
                            {.accepts_nan = false,
                             .shows_file_text = true,
                             .relative_path = path_when_watched(input_.path()),
                             .on_bad_row = note_fault});
    try {
      rows::until_read([&] {
        faults.clear();
        first.reset();
        while (reader.rows_read() < last_row_ && reader.next()) continue;
      });
    } catch (const SampleEnded&) {  // NOLINT(bugprone-empty-catch): the rest is not judged
    }
    result_.fault = first;
    if (loosen(faults)) return false;
    for (std::string& warning : reader.warnings()) result_.warnings.push_back(std::move(warning));
    return true;
  }

  bool loosen(const std::map<std::string, DataFault>& faults) {
    bool changed = false;
    for (size_t i = 0; i < reading().columns.size(); ++i) {
      pipeline::Column& column = reading().columns[i];
      const auto found = faults.find(names_[i]);
      if (found == faults.end() || !found->second.value || column.type.id == TypeId::kString) continue;
      const DataFault& fault = found->second;
      result_.notes[i] = {Confidence::kLow, fmt::format("not {}, since in row {} {} {}", column.type.to_string(),
                                                        fault.row, quote(*fault.value), fault.problem)};
      column = {.source = column.source,
                .position = column.position,
                .dest = column.dest,
                .required = column.required,
                .null_values = column.null_values,
                .start = column.start,
                .width = column.width};
      changed = true;
    }
    return changed;
  }

  const store::Input& input_;
  const Hints& hints_;
  int64_t last_row_;
  Inference result_;
  std::vector<std::string> names_;  // as faults call the columns
  std::vector<ColumnProfile> profiles_;
  pipeline::DestNames dest_names_;
  int64_t last_good_row_ = 0;
  int64_t totals_in_a_row_ = 0;
  int64_t most_totals_in_a_row_ = 0;  // each member of a zip may end in its own
  std::string total_label_;
};

}  // namespace

Inference infer_reading(const pipeline::Reading& given, const store::Input& input, const Hints& hints) {
  try {
    Inference inference = Inferrer(given, input, hints).run();
    if (inference.fault) inference.fault = advise_flags(*inference.fault, given, input);
    return inference;
  } catch (const DataError& error) {
    throw DataError(advise_flags(error.fault(), given, input));
  }
}

}  // namespace filedge::infer

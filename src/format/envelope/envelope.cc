#include "format/envelope/envelope.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/time.h"
#include "base/topic_name.h"
#include "format/envelope/connect_values.h"
#include "format/envelope/gaps.h"
#include "format/envelope/line_fields.h"
#include "format/layout.h"
#include "format/operation.h"
#include "ingest/pipeline/sources.h"

namespace filedge::format {
namespace {

using pipeline::Envelope;
using Kind = LineFields::Column::Kind;

constexpr Cell kLeftOut{.kind = CellKind::kLeftOut};

std::string_view text_or_empty(const Cell& cell) { return cell.has_text() ? cell.text() : std::string_view(); }

// What the last `schema` wrapper said of each column. Lines mostly repeat theirs.
class Wrapper {
 public:
  explicit Wrapper(const std::vector<pipeline::Column>& columns) : columns_(columns), fields_(columns.size()) {}

  void read(const Cell& schema) {
    if (text_or_empty(schema) == text_) return;
    text_ = text_or_empty(schema);
    const std::optional<ConnectFields> described = connect_fields(text_);
    for (size_t i = 0; i < columns_.size(); ++i) {
      fields_[i].reset();
      for (const std::string& name : pipeline::names_of(columns_[i])) {
        if (described && !fields_[i] && described->contains(loose_key(name)))
          fields_[i] = described->at(loose_key(name));
      }
    }
  }

  const ConnectField* field(size_t column) const { return fields_[column] ? &*fields_[column] : nullptr; }

 private:
  const std::vector<pipeline::Column>& columns_;
  std::string text_;
  std::vector<std::optional<ConnectField>> fields_;
};

class EnvelopePart : public Part {
 public:
  EnvelopePart(std::unique_ptr<Part> part, const pipeline::Reading& reading, const LineFields& fields)
      : part_(std::move(part)),
        columns_(reading.columns),
        is_debezium_(reading.envelope() == Envelope::kDebezium),
        fields_(fields),
        lines_(std::max(fields.reading.columns.size(), columns_.size())),
        value_wrapper_(columns_),
        key_wrapper_(columns_) {
    // As wide as the changes' block at first, so that it takes no more rows than that.
    lines_.narrow_to(fields.reading.columns.size());
  }

  bool read(CellBlock& block) override {
    lines_.clear();
    if (!part_->read(lines_)) return false;
    block.padded = lines_.padded;
    log_cell_.reset();
    auto bad = lines_.faults().begin();
    for (row_ = 0; row_ < lines_.rows(); ++row_) {
      block.add_row(lines_.line(row_), lines_.text(row_));
      if (bad != lines_.faults().end() && bad->row == row_) {
        block.refuse(row_, std::move(bad++->fault));
      } else if (std::optional<DataFault> fault = fill_row(block)) {
        block.refuse(row_, std::move(*fault));
      }
    }
    return true;
  }

  int64_t lines() const override { return part_->lines(); }
  const Member* member() const override { return part_->member(); }
  double share_of_file() const override { return part_->share_of_file(); }
  size_t memory_bytes() const override { return part_->memory_bytes(); }

 private:
  const Cell& at(size_t field) const { return lines_.at(row_, field); }
  bool is_tombstone() const {
    return at(fields_.tombstone).kind == CellKind::kBoolean && at(fields_.tombstone).integer;
  }

  std::optional<DataFault> fill_row(CellBlock& block) {
    if (!read_log(block)) {
      return DataFault{.problem = "has no topic, partition and offset under _kafka, which order an envelope's changes",
                       .remedy = "Land the topic with filedge-materialize"};
    }
    const std::optional<Operation> operation = read_operation();
    if (!operation) {
      return DataFault{
          .problem = "is not a change as Debezium sends it: its op is not c, r, u, d, t or m",
          .remedy = "For changes that a transform has flattened, set operation_column in place of envelope"};
    }
    gaps_.columns.clear();
    if (is_debezium_ && *operation <= Operation::kDelete && !is_tombstone()) value_wrapper_.read(at(fields_.schema));
    for (size_t i = 0; i < columns_.size(); ++i) {
      Cell& cell = block.at(row_, i);
      switch (fields_.columns[i].kind) {
        case Kind::kOperation: cell = Cell::of_integer(static_cast<int64_t>(*operation)); break;
        case Kind::kLog: cell = *log_cell_; break;
        case Kind::kOffset: cell = at(fields_.offset); break;
        case Kind::kMicros: cell = micros(); break;
        case Kind::kKept: cell = gaps(*operation, block); break;
        case Kind::kOfLine: cell = *operation > Operation::kDelete ? kLeftOut : at(fields_.columns[i].value); break;
        case Kind::kOfRow:
          if (auto fault = read_value(i, *operation, cell, block)) return fault;
      }
    }
    return std::nullopt;
  }

  // TOPIC/PARTITION, and /ERA once the offsets have begun anew.
  bool read_log(CellBlock& block) {
    const std::string_view topic = text_or_empty(at(fields_.topic));
    const Cell& partition = at(fields_.partition);
    if (partition.kind != CellKind::kNumber || at(fields_.offset).kind != CellKind::kNumber) return false;
    const std::tuple parts(topic, partition.text(), text_or_empty(at(fields_.era)));
    if (log_cell_ && parts == log_parts_) return true;
    const std::string_view era = std::get<2>(parts);
    if (!is_topic_name(topic) || !number_from(partition.text()) || (!era.empty() && !number_from(era))) return false;
    log_parts_ = parts;
    log_cell_ =
        Cell::of_text(block.keep(fmt::format("{}/{}{}{}", topic, partition.text(), era.empty() ? "" : "/", era)),
                      CellKind::kJsonString);
    return true;
  }

  std::optional<Operation> read_operation() const {
    if (!is_debezium_) return is_tombstone() ? Operation::kDelete : Operation::kUpdate;
    if (is_tombstone()) {
      // It follows a delete, and matters only once compaction has taken that.
      const auto has_its_key = [&](const LineFields::Column& column) {
        return !column.is_key || !at(column.in_message_key.value_or(column.value)).is_null();
      };
      return std::ranges::all_of(fields_.columns, has_its_key) ? Operation::kDelete : Operation::kKeep;
    }
    const std::string_view op = text_or_empty(at(fields_.op));
    switch (op.size() == 1 ? op[0] : '?') {
      case 'c':
      case 'r': return Operation::kInsert;
      case 'u': return Operation::kUpdate;
      case 'd': return Operation::kDelete;
      case 't': return Operation::kTruncate;
      case 'm': return Operation::kKeep;
      default: return std::nullopt;
    }
  }

  std::optional<DataFault> read_value(size_t position, Operation operation, Cell& cell, CellBlock& block) {
    const LineFields::Column& field = fields_.columns[position];
    const pipeline::Column& column = columns_[position];
    const Wrapper* wrapper = &value_wrapper_;
    if (operation > Operation::kDelete || (operation == Operation::kDelete && !field.is_key)) {
      cell = field.is_key ? kLeftOut : Cell::absent();
      return std::nullopt;
    }
    cell = at(operation != Operation::kDelete ? field.value : is_tombstone() ? *field.in_message_key : *field.before);
    if (is_tombstone() && cell.is_null()) {
      return DataFault{.problem = "is a tombstone, which has no value to take this key from",
                       .remedy = "Key the table by _kafka.key, or land the topic with key_format",
                       .column = column.source};
    }
    if (!is_debezium_) return std::nullopt;
    if (is_tombstone()) {
      key_wrapper_.read(at(fields_.key_schema));
      wrapper = &key_wrapper_;
    }
    if (field.is_key && operation == Operation::kUpdate && !at(*field.before).is_null() &&
        text_of(at(*field.before)) != text_of(cell)) {
      return DataFault{.problem = "an update changes this key, so the row would stay under its old one too",
                       .remedy = "Make keys: the primary key of the source's table",
                       .column = column.source};
    }
    if (!field.is_key && column.type.is_text() && is_placeholder(cell)) {
      cell = kLeftOut;
      gaps_.columns.push_back(position);
    } else if (!settle(cell, column, wrapper->field(position), block)) {
      return DataFault{
          .problem = "is text that may be a decimal in base64, and the message has no schema to give its scale",
          .remedy =
              "Set base64_scale on the column to the scale that it has in the source. If the connector "
              "has decimal.handling.mode=string, set decimal_separator: \".\"",
          .column = column.source};
    }
    return std::nullopt;
  }

  // It is the last of the declared columns, so all others have been read.
  Cell gaps(Operation operation, CellBlock& block) {
    const bool may_link =
        operation == Operation::kDelete || (operation == Operation::kInsert && !gaps_.columns.empty());
    gaps_.link = may_link ? text_or_empty(at(fields_.lsn)) : "";
    if (gaps_.columns.empty() && gaps_.link.empty()) return Cell::null();
    return Cell::of_text(block.keep(gaps_.to_text()), CellKind::kJsonString);
  }

  // The connector's own clock is finer than the message's, and is the same for every partition.
  Cell micros() {
    if (is_debezium_ && at(fields_.micros).kind == CellKind::kNumber) return at(fields_.micros);
    if (const std::string_view text = text_or_empty(at(fields_.timestamp)); text != timestamp_) {
      timestamp_ = text;
      timestamp_micros_ = parse_timestamp(text);
    }
    if (timestamp_micros_ || !is_debezium_) return Cell::of_integer(timestamp_micros_.value_or(0));
    constexpr int64_t kMostMillis = INT64_MAX / 1000;
    const int64_t millis = number_from(text_or_empty(at(fields_.millis))).value_or(0);
    return Cell::of_integer(std::clamp(millis, -kMostMillis, kMostMillis) * 1000);
  }

  std::unique_ptr<Part> part_;
  const std::vector<pipeline::Column>& columns_;
  bool is_debezium_;
  const LineFields& fields_;
  CellBlock lines_;
  size_t row_ = 0;
  Wrapper value_wrapper_;
  Wrapper key_wrapper_;
  Gaps gaps_;
  std::optional<Cell> log_cell_;  // these two for one block
  std::tuple<std::string_view, std::string_view, std::string_view> log_parts_;
  std::string timestamp_;
  std::optional<int64_t> timestamp_micros_;
};

class EnvelopeTable : public Table {
 public:
  EnvelopeTable(const TableRequest& request, OpenTable open)
      : reading_(request.reading), fields_(request), names_(map_nothing(reading_).names) {
    TableRequest own = request.with(fields_.reading, request.input);
    own.in_folders = fields_.in_folders;
    table_ = open(own);
  }

  std::unique_ptr<Part> next_part() override {
    std::unique_ptr<Part> part = table_->next_part();
    return part ? std::make_unique<EnvelopePart>(std::move(part), reading_, fields_) : nullptr;
  }

  const std::vector<std::string>& column_names() const override { return names_; }
  double fraction_read() const override { return table_->fraction_read(); }
  std::vector<std::string> warnings() const override { return table_->warnings(); }

  // Only the row's.
  std::vector<std::string> undeclared_columns() const override {
    std::set<std::string> names;
    for (const std::string& path : table_->undeclared_columns()) {
      for (const std::string& start : pipeline::paths_in_line(reading_.envelope(), "")) {
        if (path.starts_with(start) && !path.starts_with("_kafka")) names.insert(path.substr(start.size()));
      }
    }
    return {names.begin(), names.end()};
  }

 private:
  const pipeline::Reading& reading_;
  LineFields fields_;
  std::vector<std::string> names_;
  std::unique_ptr<Table> table_;
};

}  // namespace

std::unique_ptr<Table> open_envelopes(const TableRequest& request, OpenTable open) {
  return std::make_unique<EnvelopeTable>(request, open);
}

}  // namespace filedge::format

// What a format implements: a File as a Table, cut into Parts that several threads turn into cells.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "format/cell_block.h"
#include "format/format.h"
#include "ingest/pipeline/pipeline.h"
#include "store/input.h"

namespace filedge::format {

// What a record holds besides its cells.
struct Surroundings {
  std::vector<std::pair<std::string, std::string>> undeclared;  // each field's name and text
};

// One of the files in an archive, or one of several sheets. Its lines are counted afresh.
struct Member {
  std::string name;  // empty unless it is in an archive
  std::string sheet;
  bool is_one_of_sheets = false;
  int64_t lines_before = 0;  // as Table::lines_before

  // Such as: the sheet 'Jan' of the member 'a.xlsx'.
  std::string describe() const;
  // Such as: a.xlsx, Jan.
  std::string label() const;
  // Says in the fault that it is here.
  void name_in(DataFault& fault) const;
};

// The last record of a File or a Member, which has matched `trailer`.
struct TrailerRecord {
  std::string text;
  std::vector<std::string> fields;  // in a grid
  int64_t line = 0;                 // from 1 after the lines of the Parts before it
  const Member* member = nullptr;
};

// Consecutive records: a block of text, a row group, or a whole sheet. One thread reads it, while others read
// other Parts. It never outlives its Table.
class Part {
 public:
  virtual ~Part() = default;

  // Adds rows to `block`, which comes empty, and returns false if there were none left. It stops when the block
  // is full, or holds a few megabytes of text. The cells must stay valid until the next call.
  // A bad row goes to CellBlock::refuse. A fault that ends the reading is thrown as DataError.
  virtual bool read(CellBlock& block) = 0;

  // Of a row of the block just read that does not lack fields. In no hurry.
  virtual Surroundings surroundings(const CellBlock& /*block*/, size_t /*row*/) const { return {}; }

  // How many lines it has passed. Those of earlier Parts are added to the line of each row and fault.
  virtual int64_t lines() const { return 0; }

  // The same as `lines` will give at its end, but before it is read. For any Part but the last.
  virtual int64_t count_lines() const { return 0; }

  // Null unless the File has Members. It lasts as long as the Table.
  virtual const Member* member() const { return nullptr; }

  // From 0 to 1, by bytes; 0 if that is not known.
  virtual double share_of_file() const { return 0; }

  // Roughly what it holds while it is read. Further Parts wait while much is held.
  virtual size_t memory_bytes() const { return 0; }
};

class Table {
 public:
  virtual ~Table() = default;

  // The File's name for each column of a CellBlock: one for each declared column, in their order (its `source`
  // if the File lacks it), or, when none is declared, for each of the File's own.
  virtual const std::vector<std::string>& column_names() const = 0;

  // The next Part, or null at the end. Calls come from any thread, one at a time, so leave the work to the Part.
  virtual std::unique_ptr<Part> next_part() = 0;

  // From 0 to 1. Called from any thread at any time.
  virtual double fraction_read() const = 0;

  // The lines above the first Part, such as titles and the header.
  virtual int64_t lines_before() const { return 0; }

  // Whether 1.250 may well mean 1250, as in a File separated by semicolons.
  virtual bool suggests_decimal_comma() const { return false; }

  // Of a Table that is one sheet.
  virtual std::string sheet_name() const { return ""; }

  // Both are complete after the last Part, but may be asked for while Parts are read.
  virtual std::vector<std::string> warnings() const { return {}; }
  virtual std::vector<std::string> undeclared_columns() const { return {}; }

  // For what it reads from.
  void keep_alive(std::shared_ptr<const void> source) { sources_.push_back(std::move(source)); }

 private:
  std::vector<std::shared_ptr<const void>> sources_;
};

// Follows a Table's Parts in their order, to say where in the File their faults are.
class LineCounter {
 public:
  explicit LineCounter(const Table& table) : lines_(table.lines_before()) {}

  // With Part::member, before its rows; with Part::lines, after them.
  void enter(const Member* member);
  void pass(int64_t lines) { lines_ += lines; }

  int64_t lines_before() const { return lines_; }
  // For a fault whose line counts within the current Part. Also names the member.
  void place(DataFault& fault) const;

 private:
  int64_t lines_;
  const Member* member_ = nullptr;
};

// What a format is opened with. `reading` and `input` outlive the Table.
struct TableRequest {
  // With no columns, the Table gives all of the File's own, also unnamed and repeated ones. Formats convert nothing
  // and ignore null_values and cdc. They use `required` to refuse a File that lacks such a column.
  const pipeline::Reading& reading;
  const store::Input& input;
  size_t block_bytes = 1 << 20;
  // With no columns declared: in how many records to look for names, if the format has no header.
  int64_t records_to_name = 1'000;
  // By column, or empty: those that have a value from a folder, so that the File may lack them without a word.
  std::vector<bool> in_folders;
  // Inside the Watched Directory.
  std::string relative_path;
  // Called from any thread, before the last Part has been read to its end.
  std::function<void(TrailerRecord)> on_trailer;

  bool is_in_folder(size_t column) const { return column < in_folders.size() && in_folders[column]; }
  // The same request for a part of the File.
  TableRequest with(const pipeline::Reading& other_reading, const store::Input& other_input) const {
    return {other_reading, other_input, block_bytes, records_to_name, in_folders, relative_path, on_trailer};
  }
};

// Decrypts, looks into an archive, then reads and checks the header; throws DataError. A format sees no supplied
// column, and no envelope: those are dealt with around it.
std::unique_ptr<Table> open_table(const TableRequest& request);

// Reads on the calling thread until the end, or until `visit` returns false. A row's line in the File, or its member,
// is `lines_before + block.line(row)`, if the format has lines.
void for_each_block(Table& table, const std::function<bool(CellBlock& block, int64_t lines_before)>& visit);

}  // namespace filedge::format

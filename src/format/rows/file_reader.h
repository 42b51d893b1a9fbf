// A File's bytes as typed rows. `run`, `validate` and `preview` all read through this.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "format/rows/batch.h"
#include "format/rows/digest/digest.h"
#include "format/rows/memory.h"
#include "ingest/pipeline/pipeline.h"
#include "store/input.h"

namespace filedge::rows {

// A bad row, as far as it may be written down.
struct BadRecord {
  std::optional<std::string> source;  // of the column at fault
  std::string fields = "{}";          // a JSON object; empty if the record could not be cut into fields
  std::optional<std::string> text;    // of such a record, unless a column is protected
  bool may_hide_rows = false;         // such a record has several lines, as after a stray quote
  std::vector<std::string> key;  // its values of Reading::keys, in the clear, if all can be read. Never written down

  // With a protected column, `fields` is empty too. These say how to read them from the File again.
  std::vector<std::string> omitted;  // the sources
  Memory conventions;                // of earlier Files
  std::string relative_path;         // if it gives values
};

// Where a row is, as messages count it.
struct Place {
  int64_t row = 0;
  int64_t line = 0;    // 0 in a format without lines
  std::string member;  // as Member::label
};

struct ReadOptions {
  // Threads that parse ahead of the caller; 0 means one per core, below 0 none. A small File starts none.
  // FILEDGE_READ_THREADS overrides any count but none.
  int threads = 0;
  size_t block_bytes = 512 << 10;

  // Whether the Destination stores these floats. If not, they are refused.
  bool accepts_nan = true;
  bool accepts_infinity = true;

  // Gives "***" for each protected value, and so needs no keys.
  bool masks_secrets = false;
  // Converts every value, and then drops it: batches have a size, but no columns.
  bool discards_values = false;
  // For FileReader::digest: one for each declared column, or none. They must outlive the reader.
  std::span<const DigestColumn> digest_columns;
  // For FileReader::repeated_key: positions among the declared columns.
  std::vector<size_t> unique;
  // For FileReader::places.
  bool notes_places = false;
  // The File is NDJSON made of quarantined rows, whatever the pipeline's format.
  bool is_redrop = false;
  // The File is several that `compact` has joined.
  bool is_merged = false;
  // For a terminal. Otherwise a fault quotes nothing of the File but the declared cell at fault.
  bool shows_file_text = false;

  // What the pipeline's earlier Files have settled. It must not change while the reader lives.
  const Memory* memory = nullptr;
  // Inside the Watched Directory. A declared column that the File lacks takes its value from a folder NAME=value.
  std::string relative_path;

  // When set, bad rows go here, in order and on the caller's thread, and are left out of the batches.
  // Faults that make the rest of the File unreadable are still thrown.
  std::function<void(const DataFault&)> on_bad_row;
  // The same, with the row itself. Set one of the two.
  std::function<void(const DataFault&, const BadRecord&)> on_bad_record;
};

// The rows so far were read by a convention that a later value overturned. Discard them, and any bad rows
// reported; the same reader then gives the File again from its first row. Happens at most once per File.
class StartOver : public std::exception {};

// Calls `read`, which must begin by discarding what it had, until it ends without StartOver.
template <typename Read>
auto until_read(const Read& read) {
  while (true) {
    try {
      return read();
    } catch (const StartOver&) {
      continue;
    }
  }
}

// Checks what only the readers can judge, such as the encoding, and that no column stores in the clear what
// another protects. Throws ConfigError.
void check_reading(const pipeline::Reading& reading);

class FileReader : public BatchStream {
 public:
  // `reading` and `input` must outlive the reader. Reads nothing yet. Throws ConfigError for a missing key.
  // If a column is protected, no fault or warning quotes the File.
  FileReader(const pipeline::Reading& reading, const store::Input& input, ReadOptions options);
  ~FileReader() override;

  // Throws DataError for the File's first fault, StartOver, or what the Input throws. Only the end of the
  // stream means that the File is good.
  std::optional<Batch> next() override;

  // One for each row of the last batch.
  const std::vector<Place>& places() const;
  // From 0 to 1.
  double fraction_read() const;

  // Complete once the stream has ended.
  uint64_t digest() const;
  int64_t rows_read() const;                 // bad ones included
  const std::string& agreed_totals() const;  // as ControlTotals::check
  const std::optional<DataFault>& repeated_key() const;
  bool has_gaps() const;  // whether some record lacks a declared column
  std::vector<std::string> warnings() const;
  std::vector<std::string> undeclared_columns() const;
  Memory learned() const;                        // the facts that ReadOptions::memory lacks
  std::vector<std::string> new_columns() const;  // undeclared ones that no earlier File had; none for a first File

 private:
  class State;
  std::unique_ptr<State> state_;
};

// FileReader::learned, after a reading that passes over bad rows and needs no keys. Throws as FileReader::next.
Memory learn_from(const store::Input& input, const pipeline::Reading& reading, const Memory& memory,
                  const std::string& relative_path);

}  // namespace filedge::rows

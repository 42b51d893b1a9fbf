// Works through a Table's Parts on several threads, and gives the results in the File's order.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "format/rows/checks/unique_keys.h"
#include "format/rows/column_changes.h"
#include "format/rows/file_reader.h"
#include "format/rows/values/evidence.h"
#include "format/table.h"

namespace filedge::rows {

// What came of some consecutive rows of a Part.
struct Piece {
  Batch batch;                     // its first_row counts from 1 within the Piece
  std::vector<DataFault> faults;   // likewise their rows; their lines count within the Part
  std::vector<BadRecord> records;  // one for each fault, if the plan asks for them
  std::vector<Place> places;  // one for each row of the batch, if the plan asks for them; counted as the faults are
  std::vector<RowKey> keys;   // likewise, less those with a NULL
  std::vector<Int128> sums;   // as ControlTotals::Rows
  uint64_t digest = 0;
  size_t record_bytes = 0;
  std::vector<Evidence> evidence;        // by column, from a survey
  std::vector<Presence> presence;        // by column, in these rows and some before them
  std::vector<std::optional<Way>> ways;  // likewise; see ColumnBuilder::way
  int64_t rows = 0;                      // bad ones included
  std::exception_ptr failure;            // met after these rows; ends the File

  const format::Member* member = nullptr;  // see Part::member
  bool ends_part = false;
  // Set when it does:
  int64_t part_lines = 0;
  double part_share = 0;
};

// Turns the next rows of a Part into a Piece. Each thread has its own.
class PieceMaker {
 public:
  virtual ~PieceMaker() = default;
  // Returns false when the Part has no more. What it throws becomes the Piece's failure.
  virtual bool fill(format::Part& part, Piece& piece) = 0;
};

class PartScheduler {
 public:
  using NewMaker = std::function<std::unique_ptr<PieceMaker>()>;

  // With no threads, the work is done in next().
  PartScheduler(format::Table& table, int threads, const NewMaker& new_maker);
  ~PartScheduler();

  // Nothing at the end. Do not call it after a failure.
  std::optional<Piece> next();

 private:
  // A Part's Pieces on their way to the caller.
  struct Lane {
    std::deque<Piece> pieces;
  };

  std::optional<Piece> next_on_this_thread();
  void work(PieceMaker& maker);
  Lane* start_part(std::unique_ptr<format::Part>& part);

  format::Table& table_;
  std::vector<std::unique_ptr<PieceMaker>> makers_;
  std::unique_ptr<format::Part> own_part_;

  std::mutex table_mutex_;  // taken before mutex_, which guards the rest
  std::mutex mutex_;
  std::condition_variable has_piece_;
  std::condition_variable has_room_;
  std::deque<Lane> lanes_;
  size_t held_bytes_ = 0;
  bool out_of_parts_ = false;
  bool cancelled_ = false;

  std::vector<std::thread> threads_;
};

}  // namespace filedge::rows

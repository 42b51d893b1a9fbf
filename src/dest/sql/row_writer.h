// Moves Files' rows into the table, directly or by way of a temporary one. For use inside a transaction.
#pragma once

#include "dest/protocol/backend.h"
#include "dest/sql/engine.h"
#include "dest/sql/table.h"

namespace filedge::dest {

// Its columns are c0, c1, … for the declared ones, then _row and _operation (a rows::Operation).
constexpr const char* kStageTable = "_filedge_stage";

// The rows of a File after the `after`th, up to and including the `through`th.
struct RowRange {
  int64_t after = 0;
  int64_t through = INT64_MAX;

  // On a staged table known as `s`.
  std::string condition() const;
};

class RowWriter {
 public:
  RowWriter(Engine& engine, const pipeline::Pipeline& pipeline, const TableShape& shape, int64_t ingested_at)
      : engine_(engine), pipeline_(pipeline), shape_(shape), ingested_at_(ingested_at) {}

  // Returns each File's row count.
  std::vector<int64_t> append(const std::vector<const Load*>& loads);
  // Creates and fills kStageTable, which the caller drops. Returns the row count.
  int64_t stage(const Load& load);

  // Copies the rows that meet `condition` from a table shaped like the stage, which it knows as `s`.
  int64_t insert_from(const std::string& staged, const std::string& condition, const std::string& hash);
  // Gives the rows of the table, `t`, the values of the staged rows that `condition` pairs them with.
  int64_t update_from(const std::string& staged, const std::string& condition, const std::string& hash);

  // Whether kStageTable has a row that the table has of this File.
  bool stage_repeats_rows_of(const KnownFile& earlier);

  void delete_rows(const RowSteps& steps);
  // Throws sql::Rejected unless just as many rows match as the Change expects.
  void erase(const Change& change);

 private:
  std::optional<rows::Batch> next_batch(const Load& load);
  void check_range(const rows::Batch& batch, size_t column);
  std::string value_for(size_t column) const;

  Engine& engine_;
  const pipeline::Pipeline& pipeline_;
  const TableShape& shape_;
  int64_t ingested_at_;
};

// Throws sql::Rejected if the table kept fewer rows than it was given.
void expect_all_kept(int64_t kept, int64_t given);

}  // namespace filedge::dest

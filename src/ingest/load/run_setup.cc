#include "ingest/load/run_setup.h"

#include "base/sha256.h"
#include "base/version.h"

namespace filedge::ingest {

RunSetup::RunSetup(const pipeline::Pipeline& pipeline, const dest::TableStatus& table)
    : migrations(dest::Migrations::parse(table.migrations)) {
  for (const pipeline::Column& column : pipeline.reading.columns)
    columns.emplace_back(column.dest, column.stored_type(), table.are_rewritten.at(columns.size()));
  text = dest::Setup{pipeline.dest_table, table.table_sql, sha256_hex(pipeline.text),
                     program_version(),   columns,         migrations.time}
             .to_text();
  id = dest::Setup::id_of(text);
}

}  // namespace filedge::ingest

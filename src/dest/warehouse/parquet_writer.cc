#include "dest/warehouse/parquet_writer.h"

#include "base/module.h"

namespace filedge::dest::warehouse {
namespace {

auto* writer() {
  static auto* const write =
      load_from_module<decltype(filedge_write_parquet)>("parquet-writer", "filedge_write_parquet");
  return write;
}

}  // namespace

void write_parquet(ArrowArrayStream& stream, const ByteSink& sink) { writer()(stream, sink); }

void load_parquet_writer() { writer(); }

}  // namespace filedge::dest::warehouse

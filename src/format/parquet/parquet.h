// Parquet is read by a module, loaded on first use: Arrow brings the cloud SDKs, which would slow every start.
#pragma once

#include "format/table.h"

namespace filedge::format {

extern const Format kParquet;

}  // namespace filedge::format

// All that the module exports.
extern "C" void filedge_open_parquet(const filedge::format::TableRequest& request,
                                     std::unique_ptr<filedge::format::Table>& table);

#pragma once

#include "read/table.h"
#include "read/zip/members.h"

namespace filedge::read {

using OpenFormat = std::unique_ptr<Table> (*)(const TableRequest&);

// The members one after another, each with its own header, footer and lines.
std::unique_ptr<Table> open_zip(const TableRequest& request, std::unique_ptr<Members> members, OpenFormat open_format);

}  // namespace filedge::read

#pragma once

#include "format/container/members.h"
#include "format/table.h"

namespace filedge::format {

using OpenFormat = std::unique_ptr<Table> (*)(const TableRequest&);

// The members one after another, each with its own header, footer and lines.
std::unique_ptr<Table> open_zip(const TableRequest& request, std::unique_ptr<Members> members, OpenFormat open_format);

}  // namespace filedge::format

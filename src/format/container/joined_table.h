#pragma once

#include "format/container/members.h"
#include "format/table.h"

namespace filedge::format {

// The members of an archive, the sheets of a workbook, or the sheets of each member: one after another, each with its
// own header, footer and lines. `members` is null for a File that is no archive.
std::unique_ptr<Table> open_joined(const TableRequest& request, std::unique_ptr<Members> members);

}  // namespace filedge::format

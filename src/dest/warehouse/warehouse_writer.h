// A commit to a warehouse: stage the rows, and offer them on the head that was read.
#pragma once

#include <memory>

#include "dest/warehouse/committer.h"

namespace filedge::dest::warehouse {

// All that these refer to must outlive the Writer.
std::unique_ptr<Writer> make_writer(const Workspace& workspace, Service& service, Committer& committer);

// A reading whose head has no intent, after settling any that it had.
LedgerReading read_settled(const Workspace& workspace, Committer& committer, const delivery::Lookup& lookup);

}  // namespace filedge::dest::warehouse

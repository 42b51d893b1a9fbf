#pragma once

#include "dest/protocol/backend.h"
#include "dest/protocol/setup.h"

namespace filedge::ingest {

// The Setup of the Files that a run loads.
struct RunSetup {
  RunSetup(const pipeline::Pipeline& pipeline, const dest::TableStatus& table);

  dest::Migrations migrations;
  std::vector<rows::DigestColumn> columns;
  std::string text;
  std::string id;
};

}  // namespace filedge::ingest

// The Backend for warehouses, which have no locks: read the ledger, stage the rows, and commit if nothing has moved.
#pragma once

#include "dest/warehouse/committer.h"

namespace filedge::dest::warehouse {

// Each part may refer to those before it.
struct Warehouse {
  std::unique_ptr<Dialect> dialect;
  std::unique_ptr<Service> service;
  std::unique_ptr<Committer> committer;
};

std::unique_ptr<Backend> make_warehouse_backend(const pipeline::Pipeline& pipeline, Warehouse warehouse);

}  // namespace filedge::dest::warehouse

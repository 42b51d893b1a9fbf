#pragma once

#include <memory>

#include "dest/warehouse/dialect.h"

namespace filedge::dest::bigquery {

struct Address {
  std::string project;
  std::string dataset;
  std::string table;
};

// NUMERIC if the decimal fits that, else BIGNUMERIC.
const char* decimal_family(const pipeline::ColumnType& type);

std::unique_ptr<warehouse::Dialect> make_dialect(Address address);

}  // namespace filedge::dest::bigquery

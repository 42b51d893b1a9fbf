// The fields inside columns that are rows, by their paths: `customer.email`, `items[].sku`.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "streamt/project/stream.h"

namespace filedge::project {

// Each column that has a type, and all that lies inside it.
std::map<std::string, sql::Type> types_by_path(const std::vector<Column>& columns);

// Whether `inner` is a path into `outer`.
bool lies_inside(std::string_view inner, std::string_view outer);

// A record that is classified, or a field of it that is, is so wherever its type occurs among `typed`: `after.email`
// makes `before.email` sensitive too. Those other places are added to `columns`, as implied.
void spread_classifications(std::vector<Column>& columns, const std::vector<Column>& typed);

}  // namespace filedge::project

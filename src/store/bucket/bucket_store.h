#pragma once

#include "store/store.h"

namespace filedge::store {

// For the URLs of every Service.
Store& bucket_store();

double outage_patience();

}  // namespace filedge::store

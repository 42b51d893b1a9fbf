#pragma once

#include "store/store.h"

namespace filedge::store {

Store& local_store();

}  // namespace filedge::store

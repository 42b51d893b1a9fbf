#pragma once

#include "base/json.h"

namespace filedge::manifest {

// The value at a path of keys, or null.
inline const Json& dig(const Json& root, std::initializer_list<const char*> keys) {
  static const Json null_value;
  const Json* value = &root;
  for (const char* key : keys) {
    const auto found = value->find(key);
    if (found == value->end()) return null_value;
    value = &*found;
  }
  return *value;
}

}  // namespace filedge::manifest

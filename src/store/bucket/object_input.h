// Reading one version of an object.
#pragma once

#include "store/bucket/bucket.h"
#include "store/store.h"

namespace filedge::store {

// An object up to this size is kept in memory, and a larger one in a nameless file under $TMPDIR.
constexpr uint64_t kLargestObjectInMemory = 1 << 20;
// An object up to this size takes one request. A larger one's parts come side by side.
constexpr uint64_t kObjectPartBytes = 8 << 20;

// Each part is downloaded once, when it or one shortly before it is first read, and is kept from then on. Reads
// throw FileChanged if the object was replaced before a part came, and store::Withheld.
std::unique_ptr<StoredInput> spooled_object(std::string url, Version version, std::unique_ptr<Download> download);

}  // namespace filedge::store

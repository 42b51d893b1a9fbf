#include "store/store.h"

#include "base/file.h"
#include "store/bucket/address.h"
#include "store/bucket/bucket_store.h"
#include "store/local/local_store.h"

namespace filedge::store {

Store& store_of(const std::string& location) { return is_remote(location) ? bucket_store() : local_store(); }

bool is_remote(std::string_view location) {
  const size_t end = location.find_first_not_of(kNameCharacters);
  return end != 0 && end != std::string_view::npos && location.substr(end).starts_with("://");
}

std::optional<Stamp> stamp_of(const std::string& path) {
  const std::optional<Version> version = store_of(path).find(path);
  return version ? std::optional(version->stamp) : std::nullopt;
}

std::unique_ptr<StoredInput> open_input(const std::string& path) {
  std::unique_ptr<StoredInput> input = store_of(path).open(path);
  if (!input) throw FileError("open", path, ENOENT);
  return input;
}

}  // namespace filedge::store

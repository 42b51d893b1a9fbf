// What the Audit DB says of Files that a run may have taken up by themselves.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "source/compact/compact.h"

namespace filedge::compact {

// Without an Audit DB, nothing is loaded.
class Loaded {
 public:
  // `request` must outlive it.
  explicit Loaded(const Request& request) : request_(request) {}

  // The record of a File with one of these hashes, if it is loaded, or was tried and may be in the table or be bad.
  std::optional<audit::Record> find(const std::vector<std::string>& hashes) const;
  // The hashes of the Files that were loaded from the source folder under this name, packed or not.
  std::vector<std::string> hashes_under(const std::string& name);

 private:
  std::vector<audit::Record> records(const std::string& condition, const std::string& parameter) const;

  const Request& request_;
  std::optional<std::unordered_map<std::string, std::vector<std::string>>> by_name_;
};

}  // namespace filedge::compact

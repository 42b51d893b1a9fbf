#include "source/compact/loaded.h"

#include "source/compact/input_file.h"
#include "store/store.h"

namespace filedge::compact {

std::vector<audit::Record> Loaded::records(const std::string& condition, const std::string& parameter) const {
  if (request_.audit == nullptr || !request_.audit->exists()) return {};
  std::vector<audit::Record> found = request_.audit->records(condition, {parameter});
  std::erase_if(found, [&](const audit::Record& record) {
    return request_.pipeline && !record.pipeline.empty() && record.pipeline != *request_.pipeline;
  });
  return found;
}

std::optional<audit::Record> Loaded::find(const std::vector<std::string>& hashes) const {
  std::optional<audit::Record> tried;
  for (const std::string& hash : hashes) {
    for (const audit::Record& record : records("content_hash = $1", hash)) {
      if (record.state == audit::State::kCommitted) return record;
      if (record.state != audit::State::kPending || record.attempt_count > 0 || record.interruption_count > 0) {
        tried = record;
      }
    }
  }
  return tried;
}

std::vector<std::string> Loaded::hashes_under(const std::string& name) {
  if (!by_name_) {
    by_name_.emplace();
    for (const audit::Record& record :
         records("directory = $1 AND state = 'COMMITTED'", store::canonical_location(request_.source))) {
      (*by_name_)[unpacked_name(record.filename)].push_back(record.hash);
    }
  }
  const auto found = by_name_->find(unpacked_name(name));
  return found == by_name_->end() ? std::vector<std::string>() : found->second;
}

}  // namespace filedge::compact

// Which resources are ours: .streamt/state/<environment>.json.
//
// A resource that exists and is not recorded is someone else's. So before making one we note the intent, in
// <environment>.pending.json; after a crash that note shows the resource to be ours.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/file.h"
#include "streamt/project/compile.h"

namespace filedge::deploy {

struct Record {
  std::string physical_name;
  std::string ownership;
  std::string checksum;
  std::string backend;
  std::string job_id;  // only in an intent

  bool operator==(const Record&) const = default;
};

// Each change is on disk, atomically, when its call returns. Throws project::Refusal and FileError.
class State {
 public:
  enum class Access { kRead, kWrite };

  // For kWrite, holds a lock that ends with this object or its process.
  State(const project::Project& project, Access access);

  int64_t serial() const { return serial_; }
  const std::string& path() const { return path_; }
  // "streamt://PROJECT/ENVIRONMENT/KIND/NAME"
  std::string key_of(const project::Artifact& artifact) const;

  // What is recorded under the artifact's key, which may be another physical resource. Null if nothing is.
  const Record* entry(const project::Artifact& artifact) const;
  // These two are null unless they are about the artifact's own physical resource.
  const Record* record(const project::Artifact& artifact) const;
  const Record* intent(const project::Artifact& artifact) const;
  // Another key that claims the artifact's physical resource, or an empty string.
  std::string rival_of(const project::Artifact& artifact) const;

  void intend(const project::Artifact& artifact, const std::string& job_id = "");
  void drop_intent(const project::Artifact& artifact);
  // Records the resource as ours, and ends any intent. Writes nothing that is there already.
  void confirm(const project::Artifact& artifact, const std::string& checksum);

 private:
  using Records = std::map<std::string, Record>;

  void lock(const std::string& path);
  void refuse_unfinished_operation(const std::string& path) const;
  Records read(const std::string& path, int64_t& serial) const;
  void write(const std::string& path, const Records& records, int64_t serial) const;

  std::string project_;
  std::string environment_;
  std::string path_;
  std::string intents_path_;
  std::optional<File> lock_;
  int64_t serial_ = 0;
  Records records_;
  Records intents_;
};

}  // namespace filedge::deploy

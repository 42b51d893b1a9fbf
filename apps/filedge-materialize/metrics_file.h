// --metrics-file: the lag and the counts of a run, for Prometheus.
#pragma once

#include <optional>
#include <string>

#include "source/queue/topics.h"

namespace filedge::app {

// Does nothing with an empty path.
class MetricsFile {
 public:
  // Writes the file once, so that a bad path stops the run before it starts. Throws FileError.
  MetricsFile(std::string path, const queue::QueueSource& source);

  // These only warn of a failure: messages matter more than their metrics.
  // At most once a second.
  void update(const queue::SourceReport& report);
  void finish(const queue::SourceReport& report, bool failed);

 private:
  void write(const queue::SourceReport& report, bool failed) const;

  std::string path_;
  const queue::QueueSource& source_;
  std::optional<double> updated_at_;
  bool has_warned_ = false;
};

}  // namespace filedge::app

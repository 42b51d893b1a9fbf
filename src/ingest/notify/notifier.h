// Tells a pipeline's hook of a failed File, a late feed and a stopped run. No trouble with that is ever thrown.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "ingest/audit/notices.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::ingest {

// The URL of `notify`, which the pipeline has. Throws ConfigError.
std::string hook_url(const pipeline::Pipeline& pipeline);

// Does nothing for a pipeline without `notify`. `pipeline` must outlive it.
class Notifier {
 public:
  Notifier(const pipeline::Pipeline& pipeline, std::string audit_url)
      : pipeline_(pipeline), audit_url_(std::move(audit_url)) {}

  // A run that was killed could tell nobody, and the next one overwrites its record.
  void before_run() const;
  // Without the Audit DB nothing says whether the hook has heard of it already, so `is_news` must.
  void after_stopped_run(const std::string& message, bool is_news) const;
  // Returns false if a notice still waits.
  bool send_news() const;

 private:
  // False if there is no Audit DB to be had.
  bool with_audit_db(const std::function<void(audit::Database&)>& action) const;
  bool post(std::span<const audit::Notice> notices) const;

  const pipeline::Pipeline& pipeline_;
  std::string audit_url_;
};

}  // namespace filedge::ingest

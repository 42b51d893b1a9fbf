// What a pipeline's hook is to be told. A notice is noted once, and waits until it has been sent.
#pragma once

#include <span>

#include "ingest/audit/database.h"

namespace filedge::audit {

struct Notice {
  std::string kind;     // as the Concern's
  std::string subject;  // tells it from the others of its kind
  std::string text;
};

class Notices {
 public:
  // Both must outlive it.
  Notices(Database& database, const std::string& pipeline) : database_(database), pipeline_(pipeline) {}

  // Runs that stop one after another share a notice.
  void note_stopped_run(const std::string& message);
  void note_failures_and_lateness();

  // Those that wait, which no other worker then gets for a minute. Call `finish` for each.
  std::vector<Notice> take();
  void finish(std::span<const Notice> notices, bool were_sent);

 private:
  void note(const std::vector<Notice>& notices);

  Database& database_;
  const std::string& pipeline_;
};

}  // namespace filedge::audit

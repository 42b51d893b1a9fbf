// The output folder, whose intents are the journal's records. An input is deleted only once its batch is marked landed.
#pragma once

#include "source/compact/batch.h"
#include "source/compact/compact.h"
#include "source/landing/outbox.h"

namespace filedge::compact {

class Output {
 public:
  // Both must outlive it.
  Output(const Request& request, CompactReport& report);

  // Call first. Throws ConfigError if that needs the operator's answer.
  void finish_interrupted_batches();

  // One at a time.
  std::unique_ptr<Batch> begin_batch();
  void deliver(Batch& batch);

  Journal& journal() { return journal_; }

 private:
  void finish(const BatchRecord& record);
  std::optional<landing::Parcel> rebuild(const BatchRecord& record);
  void settle(const BatchRecord& record);

  const Request& request_;
  CompactReport& report_;
  std::string run_id_;
  std::string run_stamp_;
  int batches_begun_ = 0;
  landing::Outbox outbox_;
  Journal journal_;
};

}  // namespace filedge::compact

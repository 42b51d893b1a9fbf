// The order of the steps that make each record land once, for every producer:
//
//   stage → make durable → record the intent → promote → settle the intent
//
// Before the intent, nothing is visible. After it, the next run lands those very bytes before it reads any more.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "source/landing/folder.h"
#include "source/landing/sources.h"
#include "source/landing/staging.h"

namespace filedge::landing {

// Where a producer keeps its intents: the broker's offsets, a state file, a journal. Each step is durable when it
// returns.
struct IntentLog {
  // Notes the names and hashes of the Files, which may from then on be visible.
  std::function<void()> record;
  // Notes that they have landed, and moves the producer's position past them.
  std::function<void()> settle;
};

// Calls throw Unavailable, and are safe to repeat, also beside another process that lands the same Files.
class Outbox {
 public:
  struct Options {
    std::string dead_letter_dir;  // made when the first one comes
    double patience_seconds = 0;  // for promoting and looking
  };

  Outbox(Source source, Folder watched, Options options);

  const Staging& staging() const { return staging_; }
  const Folder& watched() const { return watched_; }

  // With no parcels, it still makes durable what has landed before it settles.
  void send(std::span<Parcel* const> parcels, const IntentLog& intents);

  struct Recovered {
    bool has_landed = false;
    std::optional<Parcel> parcel;  // or else its bytes, to send again, if they can be had
  };
  // For a File of an intent that was not settled: looks in the Watched Directory, in other processes' staging, and then
  // at what `rebuild` stages.
  Recovered recover(const FileName& name, const std::string& hash,
                    const std::function<std::optional<Parcel>()>& rebuild = {});
  // Sends that parcel, if there is one, under the intent that is recorded already.
  void send_again(std::optional<Parcel>& parcel, const std::function<void()>& settle);

 private:
  void promote(std::span<Parcel* const> parcels);
  void promote_dead_letters(std::span<Parcel* const> parcels);
  std::string promote_sidecar(const Parcel& parcel);
  bool claim_name(const std::string& name, const std::string& hash, const StagedFile& sidecar);

  Source source_;
  Folder watched_;
  Options options_;
  Staging staging_;
};

}  // namespace filedge::landing

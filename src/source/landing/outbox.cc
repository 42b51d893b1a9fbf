#include "source/landing/outbox.h"

#include "base/crash_point.h"
#include "base/retry.h"
#include "base/text.h"
#include "format/manifest/manifest.h"
#include "format/manifest/writer.h"
#include "source/landing/fetch_lock.h"

namespace filedge::landing {
namespace {

std::string sidecar_of(const std::string& name) { return name + std::string(manifest::kSuffix); }

Unavailable name_taken(const std::string& name) {
  return Unavailable("cannot land '" + printable(name) + "': a file with other contents has that name; move it away");
}

void clear_from_staging(Parcel& parcel) {
  parcel.data.contents.remove();
  parcel.sidecar.contents.remove();
  if (parcel.dead_letters) parcel.dead_letters->contents.remove();
}

}  // namespace

Outbox::Outbox(Source source, Folder watched, Options options)
    : source_(std::move(source)), watched_(std::move(watched)), options_(std::move(options)), staging_(source_) {}

void Outbox::send(std::span<Parcel* const> parcels, const IntentLog& intents) {
  staging_.secure(parcels);
  intents.record();
  with_retries(options_.patience_seconds, [&] { promote(parcels); });
  intents.settle();
}

Outbox::Recovered Outbox::recover(const FileName& name, const std::string& hash,
                                  const std::function<std::optional<Parcel>()>& rebuild) {
  // Staging first: its owner, if alive, moves Files from there to the Watched Directory, never back.
  std::optional<Parcel> parcel = staging_.adopt(name, hash);
  const auto has_landed = [&] {
    return watched_.hash_of(name.plain()) == hash || watched_.hash_of(name.with_hash(hash)) == hash;
  };
  if (with_retries(options_.patience_seconds, has_landed)) return {.has_landed = true};
  if (!parcel && rebuild) parcel = rebuild();
  if (parcel && parcel->data.hash != hash) parcel.reset();
  return {.parcel = std::move(parcel)};
}

void Outbox::send_again(std::optional<Parcel>& parcel, const std::function<void()>& settle) {
  send(parcel ? std::vector{&*parcel} : std::vector<Parcel*>(), {[] {}, settle});
}

// Dead letters, then sidecars, then the data in order, each kind durably before the next. The first two stay in staging
// until their data has landed, so that what is left there can be adopted.
void Outbox::promote(std::span<Parcel* const> parcels) {
  const FetchLock lock(source_);
  promote_dead_letters(parcels);

  std::vector<std::string> names;
  for (const Parcel* parcel : parcels) {
    names.push_back(promote_sidecar(*parcel));
    crash_point("land.sidecar_promoted");
  }
  watched_.sync();

  for (size_t i = 0; i < parcels.size(); ++i) {
    const StagedFile& data = parcels[i]->data;
    if (!watched_.move_in(names[i], data) && watched_.hash_of(names[i]) != data.hash) throw name_taken(names[i]);
    crash_point("land.data_promoted");
  }
  watched_.sync();
  crash_point("land.synced");
  for (Parcel* parcel : parcels) clear_from_staging(*parcel);
}

void Outbox::promote_dead_letters(std::span<Parcel* const> parcels) {
  std::optional<Folder> folder;
  for (const Parcel* parcel : parcels) {
    if (!parcel->dead_letters) continue;
    if (!folder) folder.emplace(options_.dead_letter_dir);
    const StagedFile& letters = *parcel->dead_letters;
    const auto lands_as = [&](const std::string& name) {
      return folder->create(name, letters) || folder->hash_of(name) == letters.hash;
    };
    const FileName name = parcel->name.of_dead_letters();
    if (!lands_as(name.plain()) && !lands_as(name.with_hash(letters.hash))) throw name_taken(name.plain());
    crash_point("land.dead_letters_promoted");
  }
  if (folder) folder->sync();
}

// Returns the name that the data is to take.
std::string Outbox::promote_sidecar(const Parcel& parcel) {
  const std::string& hash = parcel.data.hash;
  if (claim_name(parcel.name.plain(), hash, parcel.sidecar)) return parcel.name.plain();

  std::string name = parcel.name.with_hash(hash);
  const StagedFile sidecar = staging_.stage(sidecar_of(name), manifest::with_file_name(parcel.sidecar_text, name));
  sidecar.contents.file().sync();
  if (!claim_name(name, hash, sidecar)) throw name_taken(name);
  return name;
}

// Two sidecars for the same bytes differ in their run and times. The first to land stays.
bool Outbox::claim_name(const std::string& name, const std::string& hash, const StagedFile& sidecar) {
  if (watched_.hash_of(name).value_or(hash) != hash) return false;
  if (watched_.create(sidecar_of(name), sidecar)) return true;
  const auto existing = watched_.read(sidecar_of(name), manifest::kLargestBytes);
  return existing && manifest::recorded_in(*existing).content_hash == hash;
}

}  // namespace filedge::landing

#include "source/landing/staging.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/random.h"
#include "format/manifest/manifest.h"
#include "format/manifest/writer.h"
#include "source/landing/writing_thread.h"

namespace filedge::landing {
namespace {

constexpr const char* kLockName = "lock.tmp";
constexpr size_t kRandomDigits = 16;

std::string sidecar_name(const FileName& name) { return name.plain() + std::string(manifest::kSuffix); }

// Another process may just have removed the folder, and a file may be named like one.
std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) names.push_back(entry.path().filename());
  return names;
}

// The lock gets its name only once it is held, so that no sweep takes a new folder for an abandoned one.
TemporaryFile claim(const std::string& folder) {
  create_folders(folder);
  TemporaryFile lock(join_path(folder, "new-lock.tmp"), 0666);
  if (!lock.file().try_lock()) throw FileError("lock", lock.path(), EWOULDBLOCK);
  lock.rename(join_path(folder, kLockName));
  return lock;
}

void remove_if_empty(const std::string& folder) {
  if (names_in(folder) != std::vector<std::string>{kLockName}) return;
  ::unlink(join_path(folder, kLockName).c_str());
  ::rmdir(folder.c_str());
}

bool is_abandoned(const std::string& folder) {
  try {
    return File::open(join_path(folder, kLockName), O_RDWR).try_lock();
  } catch (const FileError&) {
    return false;  // not ours, or just removed
  }
}

}  // namespace

Staging::Staging(const Source& source)
    : parent_(source.staging_dir),
      prefix_(source.file_stem() + "."),
      folder_(join_path(parent_, prefix_ + random_hex(kRandomDigits))),
      lock_(claim(folder_)),
      worker_(std::make_unique<WritingThread>()) {
  lock_.keep();
}

Staging::~Staging() {
  try {
    remove_if_empty(folder_);
  } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): a later sweep tries again
  }
}

std::string Staging::path_of(const std::string& name) const { return join_path(folder_, name + ".tmp"); }

FileWriter Staging::begin(const std::string& name, FileWriter::Options options) const {
  return {path_of(name), options, *worker_};
}

StagedFile Staging::stage(const std::string& name, std::string_view contents, int mode) const {
  FileWriter writer = begin(name, {.mode = mode});
  writer.buffer() = contents;
  return writer.finish(path_of(name));
}

Parcel Staging::finish(const FileName& name, FileWriter& data, FileWriter& dead_letters,
                       const std::function<std::string(const std::string&, const std::string&)>& describe) const {
  StagedFile staged = data.finish(path_of(name.plain()));
  std::optional<StagedFile> letters;
  if (dead_letters.size() > 0) letters = dead_letters.finish(path_of(name.of_dead_letters().plain()));
  std::string text = describe(staged.hash, letters ? letters->hash : "");
  StagedFile sidecar = stage(sidecar_name(name), text);
  return {name, std::move(staged), std::move(text), std::move(sidecar), std::move(letters)};
}

Parcel Staging::finish(const FileName& name, FileWriter& data,
                       const std::function<std::string(const std::string& hash)>& describe) const {
  FileWriter none = begin("none", {});
  return finish(name, data, none,
                [&](const std::string& hash, const std::string& /*letters*/) { return describe(hash); });
}

void Staging::secure(std::span<Parcel* const> parcels) const {
  std::vector<TemporaryFile*> files;
  for (Parcel* parcel : parcels) {
    files.insert(files.end(), {&parcel->data.contents, &parcel->sidecar.contents});
    if (parcel->dead_letters) files.push_back(&parcel->dead_letters->contents);
  }
  for (const TemporaryFile* file : files) file->file().sync();
  sync_folder(folder_);
  for (TemporaryFile* file : files) file->keep();
}

std::vector<std::string> Staging::other_folders() const {
  std::vector<std::string> folders;
  for (const std::string& name : names_in(parent_)) {
    const bool is_staging = name.starts_with(prefix_) && name.size() == prefix_.size() + kRandomDigits;
    if (is_staging && name != base_name(folder_)) folders.push_back(join_path(parent_, name));
  }
  return folders;
}

std::optional<StagedFile> Staging::copy_from(const std::string& folder, const std::string& name,
                                             const std::string& hash, int mode) const {
  const auto original = File::open_if_exists(join_path(folder, name + ".tmp"));
  if (!original) return std::nullopt;
  FileWriter writer = begin(name, {.mode = mode});
  writer.append(*original);
  StagedFile copy = writer.finish(path_of(name));
  if (copy.hash != hash) return std::nullopt;
  return copy;
}

std::optional<Parcel> Staging::adopt_from(const std::string& folder, const FileName& name,
                                          const std::string& hash) const {
  const auto sidecar = File::open_if_exists(join_path(folder, sidecar_name(name) + ".tmp"));
  const std::string text = sidecar ? sidecar->read_up_to(manifest::kLargestBytes) : "";
  const manifest::Recorded recorded = manifest::recorded_in(text);
  if (recorded.content_hash != hash) return std::nullopt;

  std::optional<StagedFile> letters;
  if (!recorded.dead_letter_hash.empty()) {
    letters = copy_from(folder, name.of_dead_letters().plain(), recorded.dead_letter_hash, kDeadLetterMode);
    if (!letters) return std::nullopt;
  }
  auto data = copy_from(folder, name.plain(), hash, FileWriter::Options().mode);
  if (!data) return std::nullopt;
  return Parcel{name, std::move(*data), text, stage(sidecar_name(name), text), std::move(letters)};
}

std::optional<Parcel> Staging::adopt(const FileName& name, const std::string& hash) const {
  for (const std::string& folder : other_folders()) {
    if (auto parcel = adopt_from(folder, name, hash)) return parcel;
  }
  return std::nullopt;
}

void Staging::sweep(const std::function<bool(const std::string&)>& is_obsolete) const {
  for (const std::string& folder : other_folders()) {
    if (!is_abandoned(folder)) continue;
    for (const std::string& name : names_in(folder)) {
      if (name != kLockName && is_obsolete(name)) ::unlink(join_path(folder, name).c_str());
    }
    remove_if_empty(folder);
  }
}

}  // namespace filedge::landing

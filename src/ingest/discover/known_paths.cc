#include "ingest/discover/known_paths.h"

#include "base/file.h"
#include "base/text.h"
#include "dest/delivery/names.h"
#include "format/container/contents.h"
#include "format/format.h"
#include "ingest/pipeline/file_names.h"

namespace filedge::ingest {
namespace {

constexpr std::string_view kYoung = "young ";

std::optional<store::Stamp> stamp_in(const audit::KnownPath& known) {
  return store::Stamp::parse(std::string_view(known.stamp).substr(known.stamp.starts_with(kYoung) ? kYoung.size() : 0));
}

// Each start of the name that ends before a separator, by itself and with each of the extensions.
std::vector<std::string> paths_before_rotation(const std::string& path, std::vector<std::string> extensions) {
  extensions.emplace_back();
  std::vector<std::string> paths;
  for (size_t end = path.find_last_of("/.-_"); end != std::string::npos && end > 0 && path[end] != '/';
       end = path.find_last_of("/.-_", end - 1)) {
    for (const std::string& extension : extensions) paths.push_back(path.substr(0, end) + extension);
  }
  return paths;
}

}  // namespace

// A stamp that was too young to be proof matches no other. An object's is followed by its version instead.
std::string stamp_to_keep(const store::Fingerprint& fingerprint) {
  std::string stamp = fingerprint.stamp.to_string();
  if (fingerprint.stamp_is_proof) return stamp;
  return fingerprint.tag.empty() ? std::string(kYoung) + stamp : storable(stamp + " " + fingerprint.tag);
}

Likeness compare(const audit::KnownPath& known, const store::Stamp& stamp) {
  const std::string text = stamp.to_string();
  if (known.stamp == text) return Likeness::kSame;
  return known.stamp.starts_with(text + " ") ? Likeness::kDoubtful : Likeness::kNone;
}

bool looks_as_it_did(const audit::KnownPath& known, const store::Stamp& stamp) {
  return compare(known, stamp) != Likeness::kNone || stamp_in(known) == stamp;
}

bool is_written_since(const audit::KnownPath& known, const store::Stamp& stamp) {
  const std::optional<store::Stamp> before = stamp_in(known);
  return before ? stamp.modified_nanos > before->modified_nanos : !looks_as_it_did(known, stamp);
}

const audit::KnownPath* KnownPaths::find(std::string_view path) const {
  const auto found = paths_.find(path);
  return found == paths_.end() ? nullptr : &found->second;
}

std::string KnownPaths::before_renaming(const ChosenFile& file) {
  if (file.stamp.inode == 0) return "";
  if (!by_inode_) {
    by_inode_.emplace(paths_.size());
    for (const auto& [path, known] : paths_) {
      const std::optional<store::Stamp> stamp = stamp_in(known);
      if (!stamp) continue;
      auto& latest = (*by_inode_)[stamp->inode];
      if (stamp->changed_nanos >= latest.first.changed_nanos) latest = {*stamp, &known.hash};
    }
  }
  const auto found = by_inode_->find(file.stamp.inode);
  if (found == by_inode_->end() || !found->second.second) return "";
  return store::is_same_file(join_path(directory_, file.path), found->second.first) ? *found->second.second : "";
}

std::string KnownPaths::followed_by(const ChosenFile& file) {
  if (empty()) return "";
  if (std::string hash = before_renaming(file); !hash.empty()) return hash;
  const std::string path = storable(file.path);
  const std::string unpacked(delivery::unpacked_name(path));
  std::vector<std::string> spellings = {path};
  if (const int64_t version = pipeline::version_of(path); version > 1)
    spellings.push_back(pipeline::versioned_name(pipeline::without_version(path), version - 1));
  spellings.insert(spellings.end(), {std::string(pipeline::without_version(path)), unpacked});
  for (const std::string_view suffix : delivery::kPackedSuffixes) spellings.push_back(unpacked + std::string(suffix));
  for (const std::string& spelling : spellings) {
    if (const audit::KnownPath* known = find(spelling); known && !known->hash.empty()) return known->hash;
  }
  return "";
}

std::string KnownPaths::before_rotation(const ChosenFile& file, const store::Fingerprint& fingerprint,
                                        const format::Format* format) const {
  if (empty() || !format::is_packed(fingerprint.first_bytes)) return "";
  for (const std::string& path :
       paths_before_rotation(file.path, {format->extensions.begin(), format->extensions.end()})) {
    const audit::KnownPath* known = find(storable(path));
    const std::optional<store::Stamp> stamp = known ? stamp_in(*known) : std::nullopt;
    if (!stamp || store::stamp_of(join_path(directory_, path)) == stamp) continue;
    try {
      const store::HashedFile input(join_path(directory_, file.path), fingerprint);
      if (format::hash_of_start(input, stamp->size) == known->hash) return known->hash;
    } catch (const DataError&) {
      break;  // loading it will say what is wrong
    }
  }
  return "";
}

std::string KnownPaths::latest_after(const std::string& path) const {
  std::string_view latest = path;
  std::string hash;
  for (const auto& [other, known] : paths_) {
    if (known.hash.empty() || delivery::order_by_date(other, latest) != std::strong_ordering::greater) continue;
    latest = other;
    hash = known.hash;
  }
  return hash;
}

}  // namespace filedge::ingest

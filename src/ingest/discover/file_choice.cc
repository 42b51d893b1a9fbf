#include "ingest/discover/file_choice.h"

#include <fnmatch.h>

#include <algorithm>
#include <span>

#include "base/file.h"
#include "base/text.h"
#include "format/excel/excel.h"
#include "format/format.h"
#include "format/manifest/file_names.h"
#include "ingest/pipeline/file_names.h"
#include "ingest/pipeline/redrop.h"
#include "store/store.h"

namespace filedge::ingest {
namespace {

using format::Format;
using store::Entry;
using Segments = std::span<const std::string>;

// With `as_folder`, whether something inside `path` could match.
bool matches(Segments pattern, Segments path, bool as_folder) {
  if (path.empty()) return as_folder != pattern.empty();
  if (pattern.empty()) return false;
  if (pattern[0] == "**") {
    return as_folder || pattern.size() == 1 || matches(pattern.subspan(1), path, false) ||
           matches(pattern, path.subspan(1), false);
  }
  return ::fnmatch(pattern[0].c_str(), path[0].c_str(), 0) == 0 &&
         matches(pattern.subspan(1), path.subspan(1), as_folder);
}

class Chooser {
 public:
  Chooser(const std::string& directory, const pipeline::Pipeline& pipeline, const std::vector<std::string>& own_files)
      : directory_(directory),
        pipeline_(pipeline),
        is_remote_(store::is_remote(directory)),
        format_(pipeline.reading.format),
        extensions_(format_->extensions.begin(), format_->extensions.end()) {
    if (pipeline.file_pattern) pattern_ = split(*pipeline.file_pattern, '/');
    const std::string root = join_path(store::canonical_location(directory), "");
    for (const std::string& file : own_files) {
      if (!file.starts_with(root)) continue;
      for (const char* suffix : {"", "-journal", "-wal", "-shm", "-workers", ".wal"}) {
        own_paths_.push_back(file.substr(root.size()) + suffix);
      }
    }
    const std::string archive = pipeline.archive ? store::canonical_location(pipeline.archive->root()) : "";
    if (archive.starts_with(root)) own_paths_.push_back(archive.substr(root.size()));
  }

  Choice choose() {
    choice_.directory_exists = visit("");
    std::ranges::sort(choice_.left_out);
    return std::move(choice_);
  }

  bool would_choose(const std::string& path) const {
    const Entry entry{base_name(path), Entry::Kind::kFile};
    return !is_passed_in_silence(entry.name, path) && reason_to_leave_out(entry, path).empty();
  }

 private:
  bool is_passed_in_silence(const std::string& name, const std::string& path) const {
    return manifest::is_never_a_file(name) || pipeline::is_sidecar(pipeline_, path) ||
           std::ranges::count(own_paths_, path) > 0;
  }

  std::optional<std::vector<Entry>> list(const std::string& folder) {
    const std::string path = folder.empty() ? directory_ : join_path(directory_, folder);
    // One listing of all that is below saves a request for each folder.
    if (folder.empty() && (pattern_.size() > 1 || std::ranges::count(pattern_, "**") > 0)) {
      tree_ = store::store_of(path).list_tree(path);
    }
    auto listed = tree_.extract(folder);
    return listed ? std::move(listed.mapped()) : store::list_folder(path);
  }

  bool visit(const std::string& folder) {
    const auto entries = list(folder);
    if (!entries) return false;
    choice_.folders.push_back(folder);
    if (folder.empty()) choice_.files.reserve(entries->size());
    for (const Entry& entry : *entries) {
      std::string path = folder.empty() ? entry.name : folder + "/" + entry.name;
      if (is_remote_ && entry.kind == Entry::Kind::kFile && path.ends_with(manifest::kSuffix)) {
        choice_.with_manifest.insert(path.substr(0, path.size() - manifest::kSuffix.size()));
      }
      if (is_passed_in_silence(entry.name, path)) continue;
      if (std::string reason = reason_to_leave_out(entry, path); !reason.empty()) {
        choice_.left_out.emplace_back(storable(path), std::move(reason));
      } else if (entry.kind == Entry::Kind::kFile) {
        choice_.files.push_back({std::move(path), entry.stamp});
      } else {
        visit(path);
      }
    }
    return true;
  }

  std::string reason_to_leave_out(const Entry& entry, const std::string& path) const {
    if (entry.kind == Entry::Kind::kOther) return "not a regular file";
    const bool is_folder = entry.kind != Entry::Kind::kFile;
    if (!is_folder && pipeline::is_redrop(pipeline_, path)) {
      for (const std::string& original : pipeline::paths_before_redrop(pipeline_, path, extensions_)) {
        if (reason_to_leave_out({.name = base_name(original), .kind = entry.kind}, original).empty()) return "";
      }
    }
    if (!pattern_.empty()) {
      if (!matches(pattern_, split(is_folder ? path : pipeline::without_version(path), '/'), is_folder))
        return "not matched by file_pattern";
      const bool could_loop = entry.kind == Entry::Kind::kLinkedFolder && std::ranges::count(pattern_, "**") > 0;
      return could_loop ? "a link to a folder, which ** does not follow" : "";
    }
    if (is_folder) return "a folder; a file_pattern with ** looks inside";

    const std::string_view clear_name = pipeline::without_pgp_suffix(entry.name);
    const format::Format* named = format::format_by_extension(clear_name);
    if (extensions_.empty()) return "";
    if (pipeline::has_pgp_suffix(entry.name) && (named == format_ || clear_name.find('.') == std::string_view::npos))
      return pipeline_.reading.pgp ? "" : "encrypted or signed; a pgp: block opens it";
    if (named == format_) return "";
    if (format_ == &format::kExcel && format::names_another_workbook(entry.name))
      return "another kind of workbook; save it as .xlsx";
    return "not named *" + join(extensions_, " or *") + "; file_pattern chooses other names";
  }

  const std::string& directory_;
  const pipeline::Pipeline& pipeline_;
  bool is_remote_;
  const Format* format_;
  std::vector<std::string> extensions_;
  std::vector<std::string> pattern_;
  std::vector<std::string> own_paths_;
  store::Tree tree_;
  Choice choice_;
};

}  // namespace

Choice choose_files(const std::string& directory, const pipeline::Pipeline& pipeline,
                    const std::vector<std::string>& own_files) {
  return Chooser(directory, pipeline, own_files).choose();
}

bool would_choose(const std::string& path, const std::string& directory, const pipeline::Pipeline& pipeline,
                  const std::vector<std::string>& own_files) {
  return Chooser(directory, pipeline, own_files).would_choose(path);
}

}  // namespace filedge::ingest

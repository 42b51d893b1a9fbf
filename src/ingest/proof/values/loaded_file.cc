#include "ingest/proof/values/loaded_file.h"

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "dest/delivery/names.h"
#include "format/container/contents.h"
#include "ingest/discover/partition.h"

namespace filedge::proof {

FoundFiles find_files_below(const std::string& directory, const pipeline::Pipeline& pipeline) {
  ingest::Choice choice = ingest::choose_files(directory, pipeline, {});
  if (!choice.directory_exists) throw ConfigError("the directory " + quote(directory) + " does not exist.");
  FoundFiles found{std::move(choice.files)};
  for (const ingest::ChosenFile& file : found.files) found.chosen.insert(file.path);

  pipeline::Pipeline anywhere = pipeline;
  anywhere.file_pattern = "**";
  pipeline::Pipeline by_name = pipeline;
  if (pipeline.file_pattern) by_name.file_pattern = base_name(*pipeline.file_pattern);
  const auto has_such_a_name = [&](std::string_view name) {
    return ingest::would_choose(std::string(name), directory, by_name, {});
  };
  for (ingest::ChosenFile& file : ingest::choose_files(directory, anywhere, {}).files) {
    const std::string name = base_name(file.path);
    if (!found.chosen.contains(file.path) && (has_such_a_name(name) || has_such_a_name(delivery::unpacked_name(name))))
      found.files.push_back(std::move(file));
  }
  std::ranges::sort(found.files, natural_less, &ingest::ChosenFile::path);
  return found;
}

std::string known_hash(const std::string& path, const std::string& relative_path, const store::Fingerprint& fingerprint,
                       const pipeline::Reading& reading, const std::function<bool(const std::string&)>& is_known) {
  const std::string& sha256 = fingerprint.sha256;
  // An archive may have put folders before its path.
  for (size_t start = 0; start != std::string::npos;) {
    if (std::string own = ingest::hash_in_path(sha256, relative_path.substr(start)); is_known(own)) return own;
    start = relative_path.find('/', start);
    if (start != std::string::npos) ++start;
  }
  if (std::string own = ingest::hash_in_folders(sha256, relative_path); is_known(own)) return own;
  if (is_known(sha256) || !format::is_packed(fingerprint.first_bytes)) return sha256;
  try {
    const std::vector<format::Content> contents =
        format::unpacked_contents(store::HashedFile(path, fingerprint), reading);
    return contents.size() == 1 && is_known(contents[0].sha256) ? contents[0].sha256 : sha256;
  } catch (const DataError&) {
    return sha256;
  }
}

}  // namespace filedge::proof

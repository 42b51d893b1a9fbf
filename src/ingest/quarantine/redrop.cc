#include "ingest/quarantine/redrop.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/file.h"
#include "base/sha256.h"
#include "base/text.h"
#include "format/manifest/manifest.h"
#include "format/ndjson/ndjson.h"
#include "format/rows/record_writer.h"
#include "format/rows/reread.h"
#include "ingest/discover/file_choice.h"
#include "ingest/pipeline/redrop.h"
#include "ingest/pipeline/yaml/pipeline_yaml.h"
#include "ingest/quarantine/redrop_note.h"
#include "ingest/quarantine/sidecar_reader.h"
#include "store/hashed_file.h"

namespace filedge::ingest {
namespace {

using pipeline::Pipeline;

std::string redrop_name(const std::string& sidecar) {
  std::string name = base_name(sidecar);
  if (name.ends_with(pipeline::kSidecarSuffix)) {
    name.resize(name.size() - pipeline::kSidecarSuffix.size());
  } else {
    name = std::filesystem::path(name).stem();
  }
  return name.append(pipeline::kRedropSuffix);
}

std::optional<Pipeline> find_pipeline(const RedropRequest& request, const std::optional<OriginalFile>& origin) {
  if (request.config) return pipeline::load_pipeline(*request.config);
  if (!origin) return std::nullopt;
  if (path_exists(origin->config)) return pipeline::load_pipeline(origin->config);
  throw ConfigError(fmt::format("the pipeline is no longer at '{}'. Pass --config.", printable(origin->config)));
}

store::Fingerprint fingerprint_original(const std::string& path, const OriginalFile& origin) {
  const auto refuse = [&](const char* problem) {
    return ConfigError(fmt::format(
        "the sidecar omits protected fields, but '{}' {}. Pass --original with the File whose SHA-256 is {}.",
        printable(path), problem, printable(origin.content_hash)));
  };
  if (!store::stamp_of(path)) throw refuse("is not there to read them from");
  store::Fingerprint fingerprint = store::fingerprint_file(path);
  if (fingerprint.sha256 != origin.content_hash) throw refuse("is not the File that they came from");
  return fingerprint;
}

// Where it is now, if it has been archived.
std::string find_original(const std::string& path, const OriginalFile& origin, const Pipeline& pipeline) {
  const auto is_it = [&](const std::string& place) {
    return store::stamp_of(place) && store::fingerprint_file(place).sha256 == origin.content_hash;
  };
  if (!pipeline.archive || is_it(path)) return path;
  Pipeline anywhere = pipeline;
  anywhere.file_pattern = "**";
  const std::string root = pipeline.archive->root();
  for (const ChosenFile& file : choose_files(root, anywhere, {}).files) {
    if (base_name(file.path) == base_name(path) && is_it(join_path(root, file.path))) return join_path(root, file.path);
  }
  return path;
}

void restore_omitted(QuarantinedRows& sidecar, const Pipeline& pipeline, const std::string& last_place) {
  std::map<int64_t, rows::WantedRow> wanted;
  for (const QuarantinedRow& row : sidecar.rows) {
    if (!row.omitted.empty()) wanted[row.number] = {.line = row.line, .sources = row.omitted};
  }
  if (wanted.empty()) return;
  const std::string original = find_original(last_place, *sidecar.origin, pipeline);
  const store::HashedFile file(original, fingerprint_original(original, *sidecar.origin));
  rows::reread(pipeline.reading,
               {.is_redrop = sidecar.origin->file.ends_with(pipeline::kRedropSuffix),
                .memory = &sidecar.origin->conventions,
                .relative_path = sidecar.origin->relative_path},
               file, wanted);
  for (QuarantinedRow& row : sidecar.rows) {
    if (row.omitted.empty() || wanted[row.number].members.empty()) continue;
    row.json.insert(row.json.size() - 1, (row.json == "{}" ? "" : ",") + wanted[row.number].members);
  }
}

// Two Files can have the same bad row. Their redrops must differ, or the second would be taken for a duplicate.
std::string contents_of(const QuarantinedRows& sidecar, const std::string& path) {
  std::string lines;
  for (const QuarantinedRow& row : sidecar.rows) lines += row.json + "\n";
  const std::set<std::string> taken = hashes_of_redrops(parent_folder(path), base_name(path));
  const std::optional<RedropNote> own = read_redrop_note(path);
  for (std::string hash = sha256_hex(lines); taken.contains(hash) && (!own || own->content_hash != hash);) {
    hash = sha256_hex(lines += '\n');
  }
  return lines;
}

// The same bytes again are harmless: they are one File.
void refuse_second_redrop(const RedropRequest& request, const RedropNote& next) {
  const std::optional<RedropNote> earlier = read_redrop_note(request.sidecar);
  if (earlier && earlier->content_hash != next.content_hash && !request.again) {
    throw ConfigError(fmt::format(
        "this sidecar was already redropped, to '{}'. If that File was loaded, its good rows would load twice: go on "
        "from its own sidecar. If it has been undone, or was not loaded and you have removed it, pass --again.",
        earlier->path));
  }
  if (earlier && earlier->content_hash != next.content_hash && earlier->path != printable(next.path) &&
      path_exists(earlier->path)) {
    throw ConfigError(fmt::format(
        "remove the earlier redrop, '{}', first. If it failed it will be tried again, and could repeat these rows.",
        earlier->path));
  }
  if (!path_exists(next.path) || store::fingerprint_file(next.path).sha256 == next.content_hash) return;
  if (request.again && earlier && earlier->path == printable(next.path)) return;
  throw ConfigError(fmt::format("'{}' is already there, and may be waiting to be loaded. Choose another --output.",
                                printable(next.path)));
}

void refuse_secrets_in_quarantine(const Pipeline& pipeline, const std::string& sidecar, const std::string& original,
                                  const std::string& path) {
  const auto folder_of = [](const std::string& file) { return parent_folder(canonical_path(file)); };
  const std::string folder = folder_of(path);
  if (folder == folder_of(original)) return;
  if (folder == folder_of(sidecar) ||
      (pipeline.quarantine && folder == canonical_path(pipeline.quarantine->directory))) {
    throw ConfigError("the rows hold protected values in the clear, so --output cannot be in the quarantine folder.");
  }
}

void write_manifest(const std::string& path, const std::string& sidecar) {
  std::string name;
  rows::append_json_bytes(storable(base_name(sidecar)), name);
  replace_file(path + std::string(manifest::kSuffix),
               fmt::format(R"({{"job":{{"namespace":"quarantine","name":{}}}}})", name) + "\n");
}

std::optional<std::string> why_it_will_not_load(const Pipeline& pipeline, const std::string& path) {
  if (pipeline::is_redrop(pipeline, path) || pipeline.reading.format == &format::kNdjson) return std::nullopt;
  return fmt::format("a {} pipeline reads these rows only if its quarantine is enabled and the File is named *{}.",
                     pipeline.reading.format->name, pipeline::kRedropSuffix);
}

}  // namespace

Redropped redrop(const RedropRequest& request) {
  if (request.sidecar.ends_with(pipeline::kReplacedSuffix)) {
    throw ConfigError("this sidecar is out of date: its File was read again, and these rows may be in the table.");
  }
  QuarantinedRows sidecar = read_sidecar(request.sidecar);
  const std::optional<Pipeline> pipeline = find_pipeline(request, sidecar.origin);
  // Protected values in the clear belong only where their File is.
  const std::string neighbour = sidecar.origin ? request.original.value_or(sidecar.origin->file) : request.sidecar;
  if (sidecar.origin) restore_omitted(sidecar, *pipeline, neighbour);

  const std::string lines = contents_of(sidecar, request.sidecar);
  const std::string path =
      request.output.value_or(neighbour.substr(0, neighbour.rfind('/') + 1) + redrop_name(request.sidecar));
  if (store::is_remote(path)) {
    throw ConfigError("a redrop File is written locally. Pass --output with a local path, then copy it to the bucket.");
  }
  if (canonical_path(path) == canonical_path(request.sidecar) || canonical_path(path) == canonical_path(neighbour)) {
    throw ConfigError("--output would overwrite the File that the rows are read from.");
  }
  if (sidecar.origin) refuse_secrets_in_quarantine(*pipeline, request.sidecar, neighbour, path);
  RedropNote note{sha256_hex(lines), canonical_path(path)};
  for (const QuarantinedRow& row : sidecar.rows) {
    if (row.number > 0) note.rows.insert(row.number);
  }
  refuse_second_redrop(request, note);
  if (!path_exists(parent_folder(path)))
    throw ConfigError(fmt::format("there is no folder {}.", quote(parent_folder(path))));
  write_redrop_note(request.sidecar, note);
  if (pipeline && pipeline->source_manifest == pipeline::ManifestPolicy::kRequired)
    write_manifest(path, request.sidecar);
  replace_file(path, lines, 0600);
  Redropped result{path, std::ssize(sidecar.rows)};
  if (sidecar.origin) {
    result.warnings.emplace_back(pipeline->reading.pgp
                                     ? "the File holds these rows in the clear. Delete it once it has loaded."
                                     : "the File holds protected values in the clear, as its original does.");
  }
  if (auto reason = pipeline ? why_it_will_not_load(*pipeline, path) : std::nullopt) result.warnings.push_back(*reason);
  return result;
}

}  // namespace filedge::ingest

#include "ingest/quarantine/redrop_note.h"

#include <fmt/format.h>

#include <filesystem>
#include <ranges>

#include "base/file.h"
#include "base/text.h"

namespace filedge::ingest {

constexpr std::string_view kNoteSuffix = ".redropped";

std::string redrop_note_path(const std::string& sidecar) {
  return join_path(parent_folder(sidecar), "." + base_name(sidecar).append(kNoteSuffix));
}

std::optional<RedropNote> read_redrop_note(const std::string& sidecar) {
  const std::string path = redrop_note_path(sidecar);
  if (!path_exists(path)) return std::nullopt;
  const auto unreadable = [&] {
    return ConfigError({.file = path}, "this note is damaged, or a newer Filedge wrote it.");
  };
  const std::vector<std::string> lines = split(trim(File::open(path).read_up_to(SIZE_MAX)), '\n');
  if (lines.size() < 3 || lines[0] != "1") throw unreadable();
  RedropNote note{lines[1], lines[2]};
  for (const std::string& line : lines | std::views::drop(3)) {
    if (!number_from(trim(line))) throw unreadable();
    note.rows.insert(*number_from(trim(line)));
  }
  return note;
}

std::set<std::string> hashes_of_redrops(const std::string& folder, const std::string& except) {
  std::set<std::string> hashes;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') || !name.ends_with(kNoteSuffix) || name.size() <= kNoteSuffix.size() + 1) continue;
    const std::string other = name.substr(1, name.size() - kNoteSuffix.size() - 1);
    if (other == except) continue;
    if (const auto note = read_redrop_note(join_path(folder, other))) hashes.insert(note->content_hash);
  }
  return hashes;
}

void write_redrop_note(const std::string& sidecar, const RedropNote& note) {
  std::string text = fmt::format("1\n{}\n{}\n", note.content_hash, printable(note.path));
  for (const int64_t row : note.rows) text += fmt::format("{}\n", row);
  replace_file(redrop_note_path(sidecar), text, 0600);
}

}  // namespace filedge::ingest

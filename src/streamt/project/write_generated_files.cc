#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <unordered_set>

#include "base/file.h"
#include "base/output_file.h"
#include "base/text.h"
#include "streamt/project/compile.h"

namespace filedge::project {
namespace {

// Names, one a line, the files that we wrote: the folder may hold the user's own as well.
constexpr std::string_view kListName = ".streamt-files";
constexpr std::string_view kFolders[] = {"schemas", "topics", "flink"};

bool is_ours_to_remove(std::string_view path) {
  for (const std::string_view folder : kFolders) {
    if (parent_folder(path) == folder) return true;
  }
  return false;
}

bool holds(const std::string& path, const std::string& contents) {
  return path_exists(path) && File::open(path).read_up_to(contents.size() + 1) == contents;
}

// Without syncing: the next compilation mends whatever a crash leaves.
void write_if_changed(const std::string& path, const std::string& contents, bool may_exist) {
  if (may_exist && holds(path, contents)) return;
  File::open(path, O_WRONLY | O_CREAT | O_TRUNC).write(contents);
}

}  // namespace

void write_generated_files(const std::string& folder, const std::vector<GeneratedFile>& files) {
  for (const std::string_view name : kFolders) create_folders(join_path(folder, name));
  const std::string list_path = join_path(folder, kListName);
  const std::string old_list = path_exists(list_path) ? File::open(list_path).read_up_to(SIZE_MAX) : "";

  const std::vector<std::string> old_paths = split(old_list, '\n');
  const std::unordered_set<std::string_view> ours(old_paths.begin(), old_paths.end());
  std::string list;
  std::unordered_set<std::string_view> current;
  for (const GeneratedFile& file : files) {
    if (const std::string path = join_path(folder, file.path);
        !ours.contains(file.path) && !holds(path, file.contents)) {
      check_output(path, {.way_out = "Move it away: streamt did not write it, and needs that name."});
    }
    list += file.path + "\n";
    current.insert(file.path);
  }
  for (const std::string& old : old_paths) {
    if (current.contains(old) || !is_ours_to_remove(old)) continue;
    const std::string path = join_path(folder, old);
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) throw FileError("remove", path, errno);
  }
  write_if_changed(list_path, list, true);
  for (const GeneratedFile& file : files)
    write_if_changed(join_path(folder, file.path), file.contents, !old_list.empty());
}

}  // namespace filedge::project

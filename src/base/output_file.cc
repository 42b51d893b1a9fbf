#include "base/output_file.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

namespace filedge {

void check_output(const std::string& path, const Replaceable& replaceable) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return;
  if (!S_ISREG(status.st_mode)) throw ConfigError(quote(path) + " is not a regular file. Name a file to write.");
  if (replaceable.any_file || status.st_size == 0) return;
  constexpr size_t kStartBytes = 4'096;
  if (replaceable.is_earlier != nullptr && replaceable.is_earlier(File::open(path).read_up_to(kStartBytes))) return;
  throw ConfigError(quote(path) + (replaceable.is_earlier != nullptr ? " holds something else" : " exists") +
                    ", so it was not replaced. " + replaceable.way_out);
}

void write_output(const std::string& path, std::string_view contents, const Replaceable& replaceable) {
  check_output(path, replaceable);
  create_folders(parent_folder(path));
  replace_file(path_exists(path) ? canonical_path(path) : path, contents);
}

}  // namespace filedge

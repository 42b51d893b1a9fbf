#include "base/scratch_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/random.h"
#include "base/secret.h"

namespace filedge {

File new_scratch_file() {
  return on_scratch_disk([] {
    const std::string path =
        join_path(environment_variable("TMPDIR").value_or("/var/tmp"), "filedge-" + random_hex(16));
    File file = File::open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
    ::unlink(path.c_str());
    return file;
  });
}

}  // namespace filedge

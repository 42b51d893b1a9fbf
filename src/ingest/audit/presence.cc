#include "ingest/audit/presence.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>

#include "base/random.h"

namespace filedge::audit {
namespace {

constexpr const char* kLockIsHeld =
    "EXISTS (SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1 "
    "AND (CAST(classid AS BIGINT) << 32 | CAST(objid AS BIGINT)) = $1)";

int64_t lock_number(const std::string& worker_id) {
  return sql::Value(worker_id.substr(worker_id.rfind(':') + 1)).integer();
}

// One byte of an empty file for each worker, so there is nothing to clean up.
struct flock byte_lock(const std::string& worker_id) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = lock_number(worker_id), .l_len = 1};
}

}  // namespace

std::string Presence::new_worker_id() {
  const std::string& actor = current_actor();
  return fmt::format("{}:{}:{}", actor.substr(actor.rfind('@') + 1), ::getpid(), (random_number() >> 12) + 1);
}

void Presence::announce(sql::Connection& connection, const std::string& worker_id) {
  if (database_.is_postgres()) {
    connection.execute(fmt::format("SELECT pg_try_advisory_lock(CAST($1 AS BIGINT)) WHERE NOT {}", kLockIsHeld),
                       {lock_number(worker_id)});
  } else if (!lock_file_) {
    File file = File::open(lock_file_path(), O_RDWR | O_CREAT);
    struct flock lock = byte_lock(worker_id);
    if (::fcntl(file.descriptor(), F_OFD_SETLK, &lock) != 0) throw FileError("lock", file.path(), errno);
    lock_file_ = std::move(file);
  }
}

void Presence::leave(sql::Connection& connection, const std::string& worker_id) {
  // Behind a pooler the session outlives us.
  if (database_.is_postgres())
    connection.execute("SELECT pg_advisory_unlock(CAST($1 AS BIGINT))", {lock_number(worker_id)});
  lock_file_.reset();
}

bool Presence::is_dead(sql::Connection& connection, const std::string& worker_id) {
  if (lock_number(worker_id) <= 0) return false;
  if (database_.is_postgres()) {
    return connection.query(fmt::format("SELECT 1 WHERE {}", kLockIsHeld), {lock_number(worker_id)}).empty();
  }
  const std::string path = lock_file_path();
  if (!path_exists(path)) return true;
  struct flock lock = byte_lock(worker_id);
  return ::fcntl(File::open(path).descriptor(), F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
}

}  // namespace filedge::audit

#include "base/allocator.h"

#include <malloc.h>
#include <sys/resource.h>

#include <mutex>

namespace filedge {
namespace {

void tune() {
#ifdef __GLIBC__
  // Blocks, batches and DuckDB's buffers come and go. Given back to the kernel, each would be faulted in again.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  // Or a heap grows by a few pages at a time, and each step stalls the other threads.
  mallopt(M_TOP_PAD, 16 << 20);
  // Each thread's arena reserves 64 MiB of addresses.
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
#endif
}

}  // namespace

void tune_allocator_for_rows() {
  static std::once_flag tuned;
  std::call_once(tuned, tune);
}

}  // namespace filedge

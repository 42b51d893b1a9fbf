#include "base/version.h"

namespace filedge {

const char* program_version() { return FILEDGE_VERSION; }

}  // namespace filedge

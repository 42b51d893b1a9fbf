#pragma once

namespace filedge {

// Such as "1.0.0".
const char* program_version();

}  // namespace filedge

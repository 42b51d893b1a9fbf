// Profiles that assume a role with the keys of another. The SDK's own provider for them reads only the config file,
// and knows neither SSO nor credential_source.
#pragma once

#include <aws/core/auth/AWSCredentials.h>

#include <string>

namespace filedge::store {

bool assumes_a_role(const std::string& profile);

// Reads both files anew, and goes through any roles between. Throws ConfigError, which says which step failed.
Aws::Auth::AWSCredentials assume_role_of(const std::string& profile);

}  // namespace filedge::store

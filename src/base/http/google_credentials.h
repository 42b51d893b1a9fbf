// Google's Application Default Credentials.
#pragma once

#include <memory>

#include "base/http/credentials.h"

namespace filedge::http {

// The first of:
//   1. the service account or user in the file that $GOOGLE_APPLICATION_CREDENTIALS names;
//   2. the same in gcloud's application_default_credentials.json, under $CLOUDSDK_CONFIG or ~/.config/gcloud;
//   3. the machine's service account, from the metadata server at $GCE_METADATA_HOST or Google's own address.
//      NO_GCE_CHECK=true rules out Google's address.
// Sends nothing until a token is needed. Throws ConfigError for a file that cannot be used.
std::shared_ptr<Credentials> google_credentials();

}  // namespace filedge::http

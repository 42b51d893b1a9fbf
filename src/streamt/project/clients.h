// A runtime's servers, as their clients take them.
#pragma once

#include "format/schema/registry.h"
#include "streamt/project/runtime.h"

namespace filedge::project {

inline http::Tls http_tls(const TlsFiles& files) {
  return {files.ca, files.certificate, files.key, files.key_password};
}

inline schema::RegistrySettings registry_settings(const RegistryRuntime& registry) {
  return {
      .url = registry.url, .username = registry.username, .password = registry.password, .tls = http_tls(registry.tls)};
}

}  // namespace filedge::project

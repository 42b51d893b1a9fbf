#include "base/http/authorities.h"

#include <unistd.h>

#include "base/secret.h"

namespace filedge::http {

std::optional<std::string> certificate_authorities_file() {
  if (auto path = environment_variable("SSL_CERT_FILE")) return path;
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Arch
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora, RHEL, Amazon Linux
                           "/etc/pki/tls/certs/ca-bundle.crt",                   // older releases of those
                           "/etc/ssl/ca-bundle.pem",                             // SUSE
                           "/etc/ssl/cert.pem"}) {                               // Alpine
    if (::access(path, R_OK) == 0) return path;
  }
  return std::nullopt;
}

}  // namespace filedge::http

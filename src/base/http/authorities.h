// Whom to trust for TLS.
#pragma once

#include <optional>
#include <string>

namespace filedge::http {

// The PEM file that $SSL_CERT_FILE names, else the one that this Linux distribution keeps. Hand it to every TLS
// library: their built-in defaults point into the folder that they were installed in, which a copy of Filedge lacks.
std::optional<std::string> certificate_authorities_file();

}  // namespace filedge::http

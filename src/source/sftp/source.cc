#include "source/sftp/source.h"

#include <fmt/format.h>

#include "base/config/variables.h"
#include "base/file.h"
#include "base/secret.h"
#include "base/text.h"

namespace filedge::sftp {
namespace {

using config::Node;

constexpr size_t kLargestFile = 16 << 20;

void parse_after(const Node& node, Source& source) {
  if (node.kind != Node::Kind::kMap) {
    if (node.text == "move") node.fail("say where to, as in after: {move: done}.");
    source.after =
        node.as_choice<Source::After>({{"leave", Source::After::kLeave}, {"delete", Source::After::kDelete}});
    return;
  }
  node.allow_keys({"move"});
  const std::string& folder = node.at("move").as_name();
  source.after = Source::After::kMove;
  source.move_to = folder.starts_with('/') ? folder : join_path(source.path, folder);
}

bool is_from_variable(const Node& node) { return config::as_written(node) != node.text; }

void check_is_not_written_out(const Node& node) {
  if (is_secret_reference(node.as_name()) || is_from_variable(node)) return;
  node.fail(node.key + " must be env:NAME, secrets:/absolute/path or ${NAME}, so that it stays out of this file.");
}

std::string secret_in(const Node& node) {
  return is_secret_reference(node.text) ? resolve_secret(node.text, node.location) : node.text;
}

// What a reference stands for, or else what the file at that path holds.
std::string contents_of(const Node& node) {
  if (is_secret_reference(node.as_name()) || node.text.find('\n') != std::string::npos) return secret_in(node) + "\n";
  try {
    return File::open(node.text).read_up_to(kLargestFile);
  } catch (const FileError& error) {
    node.fail(config::hide_variables(node, error.what()) + ".");
  }
}

}  // namespace

std::string Source::shown_url() const {
  const std::string folder = path == "." ? "" : (path.starts_with('/') ? "" : "/~/") + path;
  return printable(config::hide_variables(entry, fmt::format("sftp://{}@{}:{}{}", user, host, port, folder)));
}

Source parse_source(const Node& entry) {
  Source source{landing::parse_source(entry, {"host", "port", "user", "key", "passphrase", "password", "known_hosts",
                                              "path", "pattern", "after", "settle_seconds", "retry_seconds"})};
  if (source.gzip)
    entry.at("gzip").fail("a file from SFTP lands with the very bytes that were sent, so it is not packed.");
  if (source.producer.empty()) source.producer = "filedge-fetch";
  source.entry = entry;
  source.host = entry.at("host").as_name();
  if (contains_any(source.host, {"/", "@"}))
    entry.at("host").fail("host is only the server's name; user, port and path have the rest.");
  source.user = entry.at("user").as_name();
  if (!entry.find("key") && !entry.find("password")) entry.fail("give key or password.");
  for (const char* name : {"password", "passphrase"}) {
    if (const Node* node = entry.find(name)) check_is_not_written_out(*node);
  }
  if (const Node* key = entry.find("key"); key && contains_any(key->as_name(), {"\n", "PRIVATE KEY"}))
    check_is_not_written_out(*key);
  if (const Node* node = entry.find("port")) source.port = static_cast<int>(node->as_integer(1, 65535));
  if (const Node* node = entry.find("path")) source.path = node->as_name();
  if (const Node* node = entry.find("pattern")) {
    source.pattern = node->as_name();
    if (source.pattern.find('/') != std::string::npos)
      node->fail("pattern matches a file's name; its folder goes into path.");
  }
  if (const Node* node = entry.find("after")) parse_after(*node, source);
  if (const Node* node = entry.find("settle_seconds")) source.settle_seconds = node->as_integer(0);
  if (const Node* node = entry.find("retry_seconds")) source.retry_seconds = static_cast<double>(node->as_integer(0));
  return source;
}

Credentials read_credentials(const Source& source) {
  const Node& entry = source.entry;
  Credentials credentials;
  if (const Node* node = entry.find("known_hosts")) {
    credentials.known_hosts = contents_of(*node);
  } else if (const auto usual =
                 File::open_if_exists(join_path(environment_variable("HOME").value_or("/"), ".ssh/known_hosts"))) {
    credentials.known_hosts = usual->read_up_to(kLargestFile);
  }
  if (const Node* node = entry.find("key")) credentials.key = contents_of(*node);
  if (const Node* node = entry.find("passphrase")) credentials.passphrase = secret_in(*node);
  if (const Node* node = entry.find("password")) credentials.password = secret_in(*node);
  return credentials;
}

}  // namespace filedge::sftp

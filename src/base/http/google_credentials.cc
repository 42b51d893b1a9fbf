#include "base/http/google_credentials.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <algorithm>

#include "base/base64.h"
#include "base/file.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/time.h"

namespace filedge::http {
namespace {

constexpr const char* kScope = "https://www.googleapis.com/auth/cloud-platform";
constexpr const char* kTokenUrl = "https://oauth2.googleapis.com/token";
constexpr std::string_view kHowToSignIn =
    "Set GOOGLE_APPLICATION_CREDENTIALS to a service account's key file, or run "
    "`gcloud auth application-default login`.";

class KeyFile {
 public:
  explicit KeyFile(const std::string& path) : where_{.file = path} {
    try {
      fields_ = Json::parse(File::open(path).read_up_to(1 << 20), nullptr, false);
    } catch (const FileError& error) {
      // The variable sometimes holds the key itself in place of its path.
      const bool is_path = path.find_first_of("{\n") == std::string::npos && path.size() < 512;
      throw ConfigError(fmt::format("Google credentials: {}. {}",
                                    is_path ? error.what() : "GOOGLE_APPLICATION_CREDENTIALS is not a path",
                                    kHowToSignIn));
    }
    if (!fields_.is_object()) refuse("this file of Google credentials is not a JSON object.");
  }

  std::optional<std::string> find(const char* key) const {
    if (!fields_.contains(key) || !fields_[key].is_string()) return std::nullopt;
    return fields_[key].get<std::string>();
  }

  std::string get(const char* key) const {
    if (auto value = find(key)) return *value;
    refuse(fmt::format("this file of Google credentials has no '{}'.", key));
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    throw ConfigError(where_, fmt::format("{} {}", problem, kHowToSignIn));
  }

 private:
  Location where_;
  Json fields_;
};

std::string to_base64url(std::string_view bytes) {
  std::string text = to_base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::shared_ptr<EVP_PKEY> private_key_of(const KeyFile& file) {
  const std::string pem = file.get("private_key");
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
                                                        BIO_free);
  char no_password[] = "";
  std::shared_ptr<EVP_PKEY> key(PEM_read_bio_PrivateKey(input.get(), nullptr, nullptr, no_password), EVP_PKEY_free);
  if (!key || EVP_PKEY_is_a(key.get(), "RSA") == 0) file.refuse("'private_key' is not an RSA key in PEM form.");
  return key;
}

std::string signed_jwt(const Json& header, const Json& claims, EVP_PKEY* key) {
  const std::string text = to_base64url(dump_json(header)) + "." + to_base64url(dump_json(claims));
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(EVP_PKEY_get_size(key), '\0');
  size_t size = signature.size();
  if (EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key) != 1 ||
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     reinterpret_cast<const unsigned char*>(text.data()), text.size()) != 1) {
    throw Unavailable("cannot sign with the service account's key", Unavailable::Retry::kPointless);
  }
  return text + "." + to_base64url(signature.substr(0, size));
}

std::function<Request()> service_account_requests(const KeyFile& file, const std::string& url) {
  Json header = {{"alg", "RS256"}, {"typ", "JWT"}};
  if (const auto id = file.find("private_key_id")) header["kid"] = *id;
  return [header, url, account = file.get("client_email"), key = private_key_of(file)] {
    const int64_t now = now_micros() / kMicrosPerSecond;
    const Json claims = {{"iss", account}, {"scope", kScope}, {"aud", kTokenUrl}, {"iat", now}, {"exp", now + 3600}};
    return token_request(url, {{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"},
                               {"assertion", signed_jwt(header, claims, key.get())}});
  };
}

std::function<Request()> user_requests(const KeyFile& file, const std::string& url) {
  return [request = token_request(url, {{"grant_type", "refresh_token"},
                                        {"client_id", file.get("client_id")},
                                        {"client_secret", file.get("client_secret")},
                                        {"refresh_token", file.get("refresh_token")}})] { return request; };
}

std::shared_ptr<Credentials> from_file(const std::string& path) {
  const KeyFile file(path);
  const std::string type = file.get("type");
  if (type != "service_account" && type != "authorized_user") {
    file.refuse("Google credentials of type " + quote(type) + " are not supported.");
  }
  const std::string url = file.find("token_uri").value_or(kTokenUrl);
  const auto next_request = type == "service_account" ? service_account_requests(file, url) : user_requests(file, url);

  Headers headers;
  auto payer = environment_variable("GOOGLE_CLOUD_QUOTA_PROJECT");
  if (!payer) payer = file.find("quota_project_id");
  if (payer) headers.emplace_back("X-Goog-User-Project", *payer);

  const std::string description = "the Google credentials in '" + printable(path) + "'";
  return std::make_shared<Credentials>(
      description, [=] { return token_from(Client().send(next_request()), description); }, headers);
}

std::shared_ptr<Credentials> from_metadata_server(const std::string& host) {
  const std::string description = "this machine's Google service account";
  const Request request{.url = "http://" + host + "/computeMetadata/v1/instance/service-accounts/default/token",
                        .headers = {{"Metadata-Flavor", "Google"}}};
  return std::make_shared<Credentials>(description, [=, answered_before = false]() mutable {
    // Off Google Cloud there is no such server, and the user should hear so soon.
    Client client({.connect_seconds = 3, .patience_seconds = answered_before ? 30.0 : 2.0, .use_proxy = false});
    Response response;
    try {
      response = client.send(request);
    } catch (const Unavailable& failure) {
      if (answered_before) throw;
      throw Unavailable(fmt::format("found no Google credentials ({}). {}", failure.what(), kHowToSignIn),
                        Unavailable::Retry::kPointless);
    }
    answered_before = true;
    return token_from(response, description);
  });
}

}  // namespace

std::shared_ptr<Credentials> google_credentials() {
  if (const auto path = environment_variable("GOOGLE_APPLICATION_CREDENTIALS")) return from_file(*path);

  auto folder = environment_variable("CLOUDSDK_CONFIG");
  if (const auto home = environment_variable("HOME"); home && !folder) folder = join_path(*home, ".config/gcloud");
  if (folder) {
    const std::string path = join_path(*folder, "application_default_credentials.json");
    if (path_exists(path)) return from_file(path);
  }

  if (const auto host = environment_variable("GCE_METADATA_HOST")) return from_metadata_server(*host);
  if (ascii_lower(environment_variable("NO_GCE_CHECK").value_or("")) == "true") {
    throw ConfigError(fmt::format("found no Google credentials. {}", kHowToSignIn));
  }
  return from_metadata_server("metadata.google.internal");
}

}  // namespace filedge::http

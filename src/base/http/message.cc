#include "base/http/message.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <memory>

#include "base/base64.h"
#include "base/text.h"

namespace filedge::http {
namespace {

// Empty when the URL lacks that part, or is not a URL.
std::string part_of(const std::string& url, CURLUPart part, unsigned flags = 0) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  char* text = nullptr;
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return "";
  if (curl_url_get(parsed.get(), part, &text, flags) != CURLUE_OK) return "";
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

}  // namespace

std::optional<std::string> Response::header(std::string_view name) const {
  const std::string wanted = ascii_lower(name);
  for (const auto& [key, value] : headers) {
    if (key == wanted) return value;
  }
  return std::nullopt;
}

Header basic_authorization(std::string_view user, std::string_view password) {
  return {"Authorization", "Basic " + to_base64(fmt::format("{}:{}", user, password))};
}

Header bearer_authorization(std::string_view token) { return {"Authorization", fmt::format("Bearer {}", token)}; }

std::string escape(std::string_view text) {
  if (text.empty()) return "";
  const std::unique_ptr<char, decltype(&curl_free)> escaped(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  return escaped.get();
}

std::optional<std::string> origin_of(const std::string& url) {
  const std::string scheme = part_of(url, CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return std::nullopt;
  return fmt::format("{}://{}:{}", scheme, ascii_lower(part_of(url, CURLUPART_HOST)),
                     part_of(url, CURLUPART_PORT, CURLU_DEFAULT_PORT));
}

bool has_credentials(const std::string& url) {
  return !part_of(url, CURLUPART_USER).empty() || !part_of(url, CURLUPART_PASSWORD).empty();
}

std::string display_url(const std::string& url) {
  if (!origin_of(url)) return "a URL that is not http:// or https://";
  const std::string port = part_of(url, CURLUPART_PORT);
  return printable(fmt::format("{}://{}{}{}", part_of(url, CURLUPART_SCHEME), part_of(url, CURLUPART_HOST),
                               port.empty() ? "" : ":" + port, part_of(url, CURLUPART_PATH)));
}

}  // namespace filedge::http

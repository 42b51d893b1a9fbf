#include "ingest/report/page.h"

#include <fmt/format.h>
#include <zlib.h>

#include <stdexcept>

#include "base/base64.h"
#include "base/sha256.h"

extern "C" const char filedge_page_body[];
extern "C" const char filedge_page_style[];
extern "C" const char filedge_page_script[];

namespace filedge::report {
namespace {

// Hashes, which are much of the data, do not repay a higher one.
constexpr int kCompressionLevel = 3;

std::string policy_source(std::string_view text) {
  const std::string hex = sha256_hex(text);
  std::string digest;
  for (size_t at = 0; at < hex.size(); at += 2) digest += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  return "'sha256-" + to_base64(digest) + "'";
}

std::string deflated(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::string bytes(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(bytes.data()), &size, reinterpret_cast<const Bytef*>(text.data()), text.size(),
                kCompressionLevel) != Z_OK) {
    throw std::runtime_error("cannot compress the page's data");
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace

std::string page_html(std::string_view data) {
  // The browser runs our script and nothing else, and refuses to make markup out of text.
  const std::string policy = fmt::format(
      "default-src 'none'; script-src {}; style-src {}; img-src data:; connect-src {}; base-uri 'none'; "
      "form-action 'none'; require-trusted-types-for 'script'",
      policy_source(filedge_page_script), policy_source(filedge_page_style), data.empty() ? "'self'" : "'none'");
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Filedge audit</title>
<link rel="icon" href="data:,">
<style>{}</style>
</head>
<body>
{}{}<script type="module">{}</script>
</body>
</html>
)",
                     policy, std::string_view(filedge_page_style), std::string_view(filedge_page_body), data,
                     std::string_view(filedge_page_script));
}

std::string data_block(std::string_view id, std::string_view json) {
  return fmt::format("<script type=\"text/plain\" id=\"data-{}\">{}</script>\n", id, to_base64(deflated(json)));
}

}  // namespace filedge::report

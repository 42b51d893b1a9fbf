#include <fmt/format.h>
#include <simdjson.h>

#include "base/text.h"
#include "format/schema/decoder.h"
#include "format/schema/json_text.h"

namespace filedge::schema {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// simdjson refuses numbers that no 64-bit type holds, though JSON allows them. With every run of digits outside
// strings cut to two, text is valid exactly if it was, and its numbers are small.
std::string with_short_numbers(std::string_view text) {
  std::string result;
  bool in_string = false;
  bool escaped = false;
  size_t digits = 0;
  for (const char c : text) {
    digits = !in_string && c >= '0' && c <= '9' ? digits + 1 : 0;
    if (digits <= 2) result += c;
    if (c == '"' && !escaped) in_string = !in_string;
    escaped = c == '\\' && !escaped;
  }
  return result;
}

std::string problem_with(std::string_view text, simdjson::error_code error) {
  if (text.starts_with('\0')) return "it is not JSON, and starts like a message in a schema registry's format";
  if (error == simdjson::UTF8_ERROR) return "it is not UTF-8";
  if (error == simdjson::EMPTY) return "it is empty";
  if (error == simdjson::DEPTH_ERROR) return "it is nested deeper than the limit of 1,024";
  return "it is not valid JSON";
}

class JsonDecoder final : public Decoder {
 public:
  explicit JsonDecoder(DecoderOptions options)
      : reserved_key_(std::move(options.reserved_key)), takes_any_value_(options.takes_any_value) {}

  WrittenAs decode(const Payload& payload, std::string& out) override {
    std::string_view text = payload.value;
    while (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    check_size(text.size());
    check(text);

    if (minified_.size() < text.size() + simdjson::SIMDJSON_PADDING) {
      minified_.resize(text.size() + simdjson::SIMDJSON_PADDING);
    }
    size_t length = 0;
    if (const auto error = simdjson::minify(text.data(), text.size(), minified_.data(), length)) {
      throw BadMessage(problem_with(text, error));
    }
    out.append(minified_.data(), length);
    return {};
  }

 private:
  void check(std::string_view text) {
    simdjson::dom::element root;
    auto error = text.empty() ? simdjson::EMPTY : parser_.parse(text.data(), text.size()).get(root);
    if (error == simdjson::NUMBER_ERROR || error == simdjson::BIGINT_ERROR) {
      const std::string shortened = with_short_numbers(text);
      error = parser_.parse(shortened.data(), shortened.size()).get(root);
    }
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error) throw BadMessage(problem_with(text, error));
    if (!takes_any_value_ && !root.is_object()) throw BadMessage("it is not a JSON object");
    if (!reserved_key_.empty() && !root.at_key(reserved_key_).error()) {
      throw BadMessage(fmt::format("it has a key {} of its own", quote(reserved_key_)));
    }
  }

  std::string reserved_key_;
  bool takes_any_value_;
  simdjson::dom::parser parser_;
  std::string minified_;
};

}  // namespace

bool is_utf8(std::string_view bytes) { return bytes.empty() || simdjson::validate_utf8(bytes); }

std::unique_ptr<Decoder> json_decoder(DecoderOptions options) {
  return std::make_unique<JsonDecoder>(std::move(options));
}

std::optional<std::string> raw_member(std::string_view object, std::string_view key) {
  const simdjson::padded_string padded(object);
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document document;
  std::string_view text;
  if (parser.iterate(padded).get(document) || document[key].raw_json().get(text)) return std::nullopt;
  return std::string(text);
}

}  // namespace filedge::schema

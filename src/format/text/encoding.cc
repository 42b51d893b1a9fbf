#include "format/text/encoding.h"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <map>

#include "base/text.h"

namespace filedge::format {
namespace {

using namespace std::string_view_literals;

// Null if iconv does not know a name.
Iconv open_iconv(std::string_view to, std::string_view from) {
  void* handle = iconv_open(std::string(to).c_str(), std::string(from).c_str());
  return {reinterpret_cast<intptr_t>(handle) == -1 ? nullptr : handle, [](void* open) { iconv_close(open); }};
}

// Converts as much as it can, shortens both arguments by what it used, and returns errno or 0.
int convert(const Iconv& converter, std::string_view& in, std::span<char>& out) {
  char* from = const_cast<char*>(in.data());
  char* to = out.data();
  size_t from_size = in.size();
  size_t to_size = out.size();
  const bool failed = iconv(converter.get(), &from, &from_size, &to, &to_size) == static_cast<size_t>(-1);
  in.remove_prefix(in.size() - from_size);
  out = out.last(to_size);
  return failed ? errno : 0;
}

// Python's names that iconv lacks or spells otherwise, without their punctuation.
std::optional<std::string> translate_python_name(const std::string& bare) {
  static const std::map<std::string_view, std::string_view> kNames = {
      {"utf8", kUtf8},         {"utf8sig", kUtf8},      {"u8", kUtf8},          {"utf", kUtf8},
      {"cp65001", kUtf8},      {"utf16", "UTF-16"},     {"u16", "UTF-16"},      {"utf16le", "UTF-16LE"},
      {"utf16be", "UTF-16BE"}, {"utf32", "UTF-32"},     {"u32", "UTF-32"},      {"utf32le", "UTF-32LE"},
      {"utf32be", "UTF-32BE"}, {"latin", "ISO-8859-1"}, {"8859", "ISO-8859-1"}, {"latin9", "ISO-8859-15"},
      {"646", "ASCII"},        {"ms932", "CP932"},      {"mskanji", "CP932"},   {"shiftjis", "CP932"},
      {"sjis", "CP932"},       {"ms949", "CP949"},      {"ms950", "CP950"},     {"maclatin2", "MacCentralEurope"},
      {"cp037", "IBM-037"},    {"cp273", "IBM-273"},    {"cp500", "IBM-500"},   {"cp1140", "IBM-1140"},
      {"cp1026", "IBM-1026"},  {"cp875", "IBM-875"},    {"ibm037", "IBM-037"},  {"ibm500", "IBM-500"}};
  if (const auto found = kNames.find(bare); found != kNames.end()) return std::string(found->second);
  if (bare.starts_with("iso8859")) return "ISO-8859-" + bare.substr(7);
  if (bare.starts_with("iso2022")) return "ISO-2022-" + bare.substr(7);
  return std::nullopt;
}

class Decoder : public ByteStream {
 public:
  Decoder(ByteStream& source, const std::string& encoding)
      : source_(source),
        converter_(open_iconv(kUtf8, encoding)),
        unit_(encoding.starts_with("UTF-16")   ? 2
              : encoding.starts_with("UTF-32") ? 4
                                               : 1),
        is_ebcdic_(is_ebcdic(encoding)) {}

 protected:
  size_t produce(std::span<char> out) override {
    const size_t size = convert_some(out);
    return is_ebcdic_ ? replace_next_lines(out.first(size)) : size;
  }

 private:
  // 0x15 decodes to U+0085. Returns the new size.
  static size_t replace_next_lines(std::span<char> text) {
    size_t size = 0;
    for (const char c : text) {
      const bool is_next_line = c == '\x85' && size > 0 && text[size - 1] == '\xC2';
      text[is_next_line ? size - 1 : size++] = is_next_line ? '\n' : c;
    }
    return size;
  }

  size_t convert_some(std::span<char> out) {
    constexpr size_t kLongestSequence = 16;
    std::span<char> room = out.first(out.size() - 1);
    while (room.data() == out.data()) {
      const std::string_view given = source_.peek(kLongestSequence);
      if (given.empty()) return flush(out);
      std::string_view in = given;
      const int error = convert(converter_, in, room);
      source_.skip(given.size() - in.size());
      if (error == EILSEQ || (error == EINVAL && in.size() == given.size())) {
        source_.skip(std::min(unit_, in.size()));
        const size_t written = room.data() - out.data();
        out[written] = '\xFF';
        return written + 1;
      }
    }
    return room.data() - out.data();
  }

  // Some decoders hold a letter back, in case an accent follows.
  size_t flush(std::span<char> out) {
    char* to = out.data();
    size_t room = out.size();
    iconv(converter_.get(), nullptr, nullptr, &to, &room);
    return out.size() - room;
  }

  ByteStream& source_;
  Iconv converter_;
  size_t unit_;
  bool is_ebcdic_;
};

}  // namespace

std::optional<std::string> find_encoding(std::string_view name) {
  // iconv takes "", "char" and "wchar_t" from the locale, and after a slash, orders to drop or replace characters.
  std::string dashed = ascii_lower(name);
  std::ranges::replace_if(dashed, [](char c) { return c == '_' || c == ' '; }, '-');
  std::string bare = dashed;
  std::erase(bare, '-');
  if (bare.empty() || bare == "char" || bare == "wchart" || bare.find('/') != std::string::npos) return std::nullopt;

  for (const std::string& candidate : {translate_python_name(bare).value_or(dashed), std::string(name), bare}) {
    if (candidate == kUtf8 || open_iconv(kUtf8, candidate)) return candidate;
  }
  return std::nullopt;
}

std::string choose_encoding(ByteStream& bytes, const std::optional<std::string>& declared) {
  constexpr std::pair<std::string_view, std::string_view> kMarks[] = {{"\xEF\xBB\xBF", kUtf8},
                                                                      {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                                      {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                                      {"\xFF\xFE", "UTF-16LE"},
                                                                      {"\xFE\xFF", "UTF-16BE"}};
  for (const auto& [mark, encoding] : kMarks) {
    if (!bytes.peek(mark.size()).starts_with(mark)) continue;
    // A tool that did not know the mark may have kept it and added its own.
    while (bytes.peek(mark.size()).starts_with(mark)) bytes.skip(mark.size());
    return std::string(encoding);
  }
  if (!declared) return std::string(kUtf8);
  const auto found = find_encoding(*declared);
  if (!found) throw ConfigError(fmt::format("unknown encoding {}.", quote(*declared)));
  if (found == "UTF-16" || found == "UTF-32") return *found + (bytes.peek().starts_with('\0') ? "BE" : "LE");
  return *found;
}

bool is_ebcdic(const std::string& encoding) {
  std::string_view space = "\x40";
  char decoded[8] = {};
  std::span<char> room = decoded;
  convert(open_iconv(kUtf8, encoding), space, room);
  return decoded[0] == ' ';
}

std::unique_ptr<ByteStream> decode(ByteStream& bytes, const std::string& encoding) {
  return std::make_unique<Decoder>(bytes, encoding);
}

DataFault encoding_fault(std::string_view value, std::string_view encoding) {
  const bool is_wide = std::ranges::count(value, '\0') * 3 > std::ssize(value);
  // Every byte fits latin-1.
  const char* likely = encoding == kUtf8 ? "cp1252" : "latin-1, or leave it out for UTF-8";
  return {.problem = fmt::format("is not {} text", encoding),
          .remedy = fmt::format("Set encoding: to the File's own, such as encoding: {}", is_wide ? "utf-16" : likely),
          .value = std::string(value)};
}

EncodedWidths::EncodedWidths(const std::string& encoding) : encoder_(open_iconv(encoding, kUtf8)) {}

size_t EncodedWidths::of(std::string_view character) {
  const auto [entry, is_new] = known_.try_emplace(std::string(character));
  if (is_new) {
    char bytes[16];
    std::span<char> room = bytes;
    convert(encoder_, character, room);
    entry->second = std::max<size_t>(sizeof bytes - room.size(), 1);
  }
  return entry->second;
}

}  // namespace filedge::format

#include "format/excel/xml.h"

#include <expat.h>
#include <fmt/format.h>

#include "base/stop.h"
#include "base/text.h"
#include "format/excel/other_kinds.h"
#include "format/limits.h"

namespace filedge::format {
namespace {

constexpr int kPieceBytes = 64 << 10;
constexpr size_t kMostDepth = 1'024;

std::string_view local_name(const char* name) {
  const char* end = name;
  for (; *end != '\0'; ++end) {
    if (*end == ':') name = end + 1;
  }
  return {name, end};
}

[[noreturn]] void refuse_past_limit(const std::string& member, std::string_view problem) {
  throw DataError({.problem = fmt::format("{} {}", quote(member), problem),
                   .remedy = "Have the workbook saved again by a spreadsheet program"});
}

}  // namespace

std::string_view Attributes::operator[](std::string_view name) const {
  for (const char** pair = pairs_; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == name && !std::string_view(pair[0]).starts_with("xmlns:")) return pair[1];
  }
  return {};
}

// An exception cannot pass through Expat, so it waits until Expat has returned.
template <typename Event>
void XmlStream::deliver(void* self, const Event& event) {
  auto& stream = *static_cast<XmlStream*>(self);
  if (stream.failure_) return;
  try {
    event(stream);
  } catch (...) {
    stream.failure_ = std::current_exception();
    XML_StopParser(stream.parser_.get(), /*resumable=*/0);
  }
}

XmlStream::XmlStream(Archive::Member member, XmlHandler& handler)
    : member_(std::move(member)), handler_(handler), parser_(XML_ParserCreate(nullptr), XML_ParserFree) {
  if (!parser_) throw std::bad_alloc();
  const auto start = [](void* self, const char* name, const char** attributes) {
    deliver(self, [=](XmlStream& stream) {
      stream.enter_element();
      stream.handler_.start(local_name(name), Attributes(attributes));
    });
  };
  const auto end = [](void* self, const char* name) {
    deliver(self, [=](XmlStream& stream) {
      --stream.depth_;
      stream.handler_.end(local_name(name));
    });
  };
  XML_SetUserData(parser_.get(), this);
  XML_SetElementHandler(parser_.get(), start, end);
  XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* bytes, int size) {
    deliver(self, [=](XmlStream& stream) { stream.handler_.text({bytes, static_cast<size_t>(size)}); });
  });
  // The format forbids a DOCTYPE, and without one there are no entities to expand or fetch.
  XML_SetStartDoctypeDeclHandler(parser_.get(), [](void* self, const char*, const char*, const char*, int) {
    deliver(self, [](XmlStream& stream) {
      refuse_past_limit(stream.member_.name(), "has a DOCTYPE, whose entities could expand without limit");
    });
  });
}

void XmlStream::enter_element() {
  bytes_since_element_ = 0;
  if (++depth_ > kMostDepth) refuse_past_limit(member_.name(), "is nested deeper than the limit of 1,024");
}

bool XmlStream::advance() {
  if (ended_) return false;
  throw_if_stop_requested();
  auto* buffer = static_cast<char*>(XML_GetBuffer(parser_.get(), kPieceBytes));
  if (buffer == nullptr) throw std::bad_alloc();
  const size_t size = member_.read({buffer, kPieceBytes});
  ended_ = size == 0;
  bytes_since_element_ += size;
  if (bytes_since_element_ > kMostRecordBytes) {
    refuse_past_limit(member_.name(), "has an element larger than the limit of 64 MiB");
  }
  if (XML_ParseBuffer(parser_.get(), static_cast<int>(size), ended_ ? 1 : 0) != 0) return true;
  if (failure_) std::rethrow_exception(failure_);
  refuse_damaged_workbook(
      fmt::format("{}: {}", quote(member_.name()), XML_ErrorString(XML_GetErrorCode(parser_.get()))));
}

void read_xml(Archive::Member member, XmlHandler& handler) {
  XmlStream stream(std::move(member), handler);
  while (stream.advance()) continue;
}

std::optional<uint32_t> parse_count(std::string_view text) { return number_from<uint32_t>(trim(text)); }

}  // namespace filedge::format

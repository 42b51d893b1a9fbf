// XML as a stream of events. Names come without their namespace prefix, which writers choose freely.
#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string_view>

#include "format/container/archive.h"

struct XML_ParserStruct;

namespace filedge::format {

class Attributes {
 public:
  explicit Attributes(const char** pairs) : pairs_(pairs) {}
  // Empty if it is not there.
  std::string_view operator[](std::string_view name) const;

 private:
  const char** pairs_;
};

class XmlHandler {
 public:
  virtual ~XmlHandler() = default;
  virtual void start(std::string_view name, Attributes attributes) = 0;
  virtual void end(std::string_view /*name*/) {}
  // One run of text may come in several pieces.
  virtual void text(std::string_view /*piece*/) {}
};

class XmlStream {
 public:
  XmlStream(Archive::Member member, XmlHandler& handler);
  XmlStream(const XmlStream&) = delete;

  // Sends the events of the next few kilobytes, or returns false at the end. Throws DataError, Stopped, and what
  // the handler or the Input throws.
  bool advance();
  double fraction_read() const { return member_.fraction_read(); }

 private:
  template <typename Event>
  static void deliver(void* self, const Event& event);
  void enter_element();

  Archive::Member member_;
  XmlHandler& handler_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_ParserStruct*)> parser_;
  std::exception_ptr failure_;
  size_t depth_ = 0;
  size_t bytes_since_element_ = 0;
  bool ended_ = false;
};

void read_xml(Archive::Member member, XmlHandler& handler);

// Digits and nothing else, but for spaces around them.
std::optional<uint32_t> parse_count(std::string_view text);

}  // namespace filedge::format

// Log lines on stderr: text for people, JSON for collectors. Safe from any thread.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace filedge::log {

enum class Level { kDebug, kInfo, kWarning, kError };
enum class Format { kText, kJson };

struct Field {
  std::string_view name;
  std::variant<std::string, int64_t> value;
};
using Fields = std::vector<Field>;

struct Settings {
  Format format = Format::kText;
  Level level = Level::kInfo;
  std::string logger = "filedge";
  Fields context;  // added to every JSON line
};

void configure(Settings settings);

// A text line shows only `message`, and is left out when that is empty. A JSON line shows everything.
void write(Level level, std::string_view event, std::string_view message, const Fields& fields = {});

inline void info(std::string_view event, std::string_view message, const Fields& fields = {}) {
  write(Level::kInfo, event, message, fields);
}
inline void warning(std::string_view event, std::string_view message, const Fields& fields = {}) {
  write(Level::kWarning, event, message, fields);
}
inline void error(std::string_view event, std::string_view message, const Fields& fields = {}) {
  write(Level::kError, event, message, fields);
}

// While it lives, this thread's lines without a message share a write when they come in quick succession. Any other
// line, from any thread, takes those before it along, so the order is kept.
class Burst {
 public:
  Burst();
  Burst(const Burst&) = delete;
  Burst& operator=(const Burst&) = delete;
  ~Burst();
};

// Writes what a Burst holds back. For before a long wait.
void flush();

bool stderr_is_terminal();
int terminal_width();

// Keeps one line, such as a progress bar, below the log lines. An empty one removes it.
void set_status_line(std::string_view line);

}  // namespace filedge::log

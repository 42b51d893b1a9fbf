// What filedge-materialize shows.
#pragma once

#include <optional>
#include <string>

#include "source/queue/dead_letters.h"
#include "source/queue/topics.h"

namespace filedge::app {

std::string describe_plan(const queue::QueueSource& source);
std::string summary_text(const queue::QueueSource& source, const queue::SourceReport& all);
std::string summary_json(const queue::QueueSource& source, const queue::SourceReport& all, bool dry_run,
                         const std::optional<std::string>& error = std::nullopt);

std::string summary_of(const queue::QueueSource& source, const queue::ClosedLetters& letters, bool as_json);

// A line that is redrawn on a terminal, else a log line every few seconds.
class ProgressDisplay {
 public:
  ProgressDisplay(std::string source_name, bool redraw) : source_name_(std::move(source_name)), redraw_(redraw) {}
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  void show(const queue::SourceReport& all);

 private:
  std::string source_name_;
  bool redraw_;
  std::optional<double> logged_at_;
  std::string logged_line_;
};

}  // namespace filedge::app

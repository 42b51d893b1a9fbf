// What the server answers, apart from HTTP itself.
#pragma once

#include <map>
#include <mutex>

#include "ingest/report/site.h"

namespace filedge::report {

struct Request {
  std::string method;
  std::string host;  // the Host header
  std::string path;
  std::map<std::string, std::string> parameters;
};

struct Response {
  int status = 200;
  std::string content_type;
  std::string body;
};

// Safe from several threads.
class Routes {
 public:
  Routes(Opener open, Settings settings, const Listening& listening);

  // Never throws: a fault is a status, with its message as plain text.
  Response answer(const Request& request);

 private:
  // An answer that takes a pass over every record. It is given again until it is ten times as old as it took to
  // make, so open pages use little of a large Audit DB's time, and a small one's are always fresh.
  class Costly {
   public:
    std::string get(const std::function<std::string()>& make);

   private:
    std::mutex mutex_;
    std::string body_;
    double good_until_ = 0;
  };

  bool allows(const std::string& host) const;
  Response route(const Request& request);
  Response list_files(const Request& request) const;
  Response show_file(const Request& request) const;
  audit::PipelineFilter pipeline_for(const Request& request) const;

  Opener open_;
  Settings settings_;
  std::vector<std::string> host_names_;
  Costly overview_;
  Costly attention_;
  Costly metrics_;
};

}  // namespace filedge::report

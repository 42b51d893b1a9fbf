// For tests.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>

#include "base/sha256.h"
#include "dest/protocol/load.h"
#include "format/rows/file_reader.h"

namespace filedge::dest {

// A File that is given as NDJSON.
class TextFile : public RowSource {
 public:
  TextFile(const pipeline::Pipeline& pipeline, std::string text, const std::string& path, int64_t position)
      : text_(std::move(text)), input_(store::memory_input(path, text_)), reading_(pipeline.reading) {
    load.hash = sha256_hex(text_);
    load.position = position;
    load.origin = {.filename = path, .path = path, .pipeline = pipeline.name, .text = {load.hash, std::ssize(text_)}};
    load.directory = "/in";
    load.rows = this;
  }

  void rewind() override { reader_.emplace(reading_, *input_, rows::ReadOptions{.threads = -1}); }
  std::optional<rows::Batch> next() override { return reader_->next(); }
  bool answer(const delivery::Question& question) override {
    return std::ranges::any_of(question.texts, [&](const delivery::Text& start) {
      return sha256_hex(text_.substr(0, start.size)) == start.sha256;
    });
  }

  Load load;

 private:
  std::string text_;
  std::unique_ptr<store::Input> input_;
  const pipeline::Reading& reading_;
  std::optional<rows::FileReader> reader_;
};

}  // namespace filedge::dest

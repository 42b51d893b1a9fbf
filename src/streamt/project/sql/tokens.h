// Flink SQL as tokens, with streamt's two template calls among them.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace filedge::project::sql {

struct Token {
  enum class Kind { kWord, kQuotedName, kString, kNumber, kSymbol, kSource, kRef, kEnd };

  Kind kind = Kind::kEnd;
  std::string text;     // without its quotes; for kSource and kRef, the name called for
  std::string keyword;  // a word in capitals, or a symbol; otherwise empty
  size_t begin = 0;
  size_t end = 0;

  bool is_name() const { return kind == Kind::kWord || kind == Kind::kQuotedName; }
  bool is_input() const { return kind == Kind::kSource || kind == Kind::kRef; }
};

class SyntaxError : public std::runtime_error {
 public:
  SyntaxError(size_t offset, const std::string& message) : std::runtime_error(message), offset_(offset) {}
  size_t offset() const { return offset_; }

 private:
  size_t offset_;
};

// The tokens of one statement, ending in kEnd; comments and a final semicolon are left out. Throws SyntaxError.
std::vector<Token> tokenize(std::string_view text);

std::string quote_name(std::string_view name);
std::string quote_text(std::string_view text);

// A position in tokens. It never moves past kEnd.
class Cursor {
 public:
  explicit Cursor(const std::vector<Token>& tokens) : tokens_(tokens) {}

  const Token& peek(size_t ahead = 0) const;
  const Token& next();
  bool at(std::string_view keyword) const { return peek().keyword == keyword; }
  bool at_any(std::initializer_list<std::string_view> keywords) const;
  bool at_end() const { return peek().kind == Token::Kind::kEnd; }
  bool take(std::string_view keyword);
  bool take_any(std::initializer_list<std::string_view> keywords);

  // These throw SyntaxError.
  void expect(std::string_view keyword);
  const std::string& expect_name();
  [[noreturn]] void fail() const;

  size_t position() const { return position_; }
  void move_to(size_t position) { position_ = position; }

  // Held for each level of a recursive parser, so that no input can overflow the stack.
  class Level {
   public:
    explicit Level(Cursor& cursor);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --cursor_.depth_; }

   private:
    Cursor& cursor_;
  };

 private:
  const std::vector<Token>& tokens_;
  size_t position_ = 0;
  int depth_ = 0;
};

}  // namespace filedge::project::sql

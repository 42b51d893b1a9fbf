#include "format/parquet/module/footer.h"

#include <string_view>
#include <vector>

#include "format/limits.h"
#include "format/parquet/module/file.h"

namespace filedge::format {
namespace {

constexpr const char* kUnreadable = "its footer cannot be read";

// Just enough of Thrift's compact protocol to walk over values.
class ThriftReader {
 public:
  enum Type { kStop, kTrue, kFalse, kByte, kInt16, kInt32, kInt64, kDouble, kBinary, kList, kSet, kMap, kStruct };

  struct Field {
    int64_t id = 0;
    int type = kStop;
  };

  struct List {
    uint64_t size = 0;
    int type = kStop;
  };

  explicit ThriftReader(std::string_view bytes) : rest_(bytes) {}

  // Returns false at the end of the struct.
  bool next_field(Field& field) {
    const uint8_t head = byte();
    field.type = head & 0xF;
    if (field.type == kStop) return false;
    field.id = static_cast<int16_t>(head >> 4 == 0 ? integer() : field.id + (head >> 4));
    return true;
  }

  List list() {
    const uint8_t head = byte();
    return {head >> 4 == 0xF ? varint() : head >> 4, head & 0xF};
  }

  int32_t integer() {
    const auto zigzag = static_cast<uint32_t>(varint());
    return static_cast<int32_t>(zigzag >> 1 ^ -(zigzag & 1));
  }

  void skip(int type, int depth = 0) {
    constexpr int kMostDepth = 64;
    if (depth > kMostDepth) refuse_damaged_parquet(kUnreadable);
    switch (type) {
      case kTrue:
      case kFalse: return;
      case kByte: return pass(1);
      case kInt16:
      case kInt32:
      case kInt64: varint(); return;
      case kDouble: return pass(sizeof(double));
      case kBinary: return pass(varint());
      case kList:
        for (List items = list(); items.size > 0; --items.size)
          skip(items.type <= kFalse ? kByte : items.type, depth + 1);
        return;
      case kStruct:
        for (Field field; next_field(field);) skip(field.type, depth + 1);
        return;
      default: refuse_damaged_parquet(kUnreadable);  // the format has no sets or maps
    }
  }

 private:
  void pass(uint64_t size) {
    if (size > rest_.size()) refuse_damaged_parquet(kUnreadable);
    rest_.remove_prefix(size);
  }

  uint8_t byte() {
    const std::string_view before = rest_;
    pass(1);
    return before[0];
  }

  uint64_t varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint8_t next = byte();
      value |= uint64_t{next & 0x7FU} << shift;
      if (next < 0x80) return value;
    }
    refuse_damaged_parquet(kUnreadable);
  }

  std::string_view rest_;
};

// The schema is a list of its nodes, each followed by its children.
void check_schema_depth(ThriftReader& thrift) {
  constexpr int kChildCountField = 5;
  std::vector<int32_t> children_left;  // of each group around the next node
  for (uint64_t nodes = thrift.list().size; nodes > 0; --nodes) {
    int32_t children = 0;
    for (ThriftReader::Field field; thrift.next_field(field);) {
      if (field.id == kChildCountField && field.type == ThriftReader::kInt32) {
        children = thrift.integer();
      } else {
        thrift.skip(field.type);
      }
    }
    while (!children_left.empty() && children_left.back() <= 0) children_left.pop_back();
    if (children_left.size() > kMostJsonDepth) {
      throw DataError({.problem = "a column is nested deeper than the limit of 1,024", .remedy = "Have it flattened"});
    }
    if (!children_left.empty()) --children_left.back();
    children_left.push_back(children);
  }
}

void check_magic(const store::Input& input) {
  std::string first(4, '\0');
  std::string last(4, '\0');
  input.read_at(0, first);
  if (input.size() >= 12) input.read_at(input.size() - last.size(), last);
  if (first == "PAR1" && last == "PAR1") return;
  if (first == "PARE") {
    throw DataError({.problem = "this Parquet File is encrypted", .remedy = "Have it written without encryption"});
  }
  if (first == "PAR1" || input.size() == 0) {
    throw DataError({.problem = "the Parquet File has no footer, so it was cut short or is still being written",
                     .remedy = "Have it sent again"});
  }
  throw DataError({.problem = "this is not a Parquet File", .remedy = "Correct format:"});
}

std::string read_footer(const store::Input& input) {
  constexpr uint32_t kMostFooterBytes = 256 << 20;
  constexpr size_t kTailBytes = 8;  // the footer's size, and the magic
  uint32_t size = 0;
  input.read_at(input.size() - kTailBytes, {reinterpret_cast<char*>(&size), sizeof size});
  if (size > input.size() - kTailBytes) refuse_damaged_parquet(kUnreadable);
  if (size > kMostFooterBytes) {
    throw DataError({.problem = "the footer is larger than the limit of 256 MiB", .remedy = "Have the File split"});
  }
  std::string footer(size, '\0');
  input.read_at(input.size() - kTailBytes - size, footer);
  return footer;
}

}  // namespace

void check_footer(const store::Input& input) {
  constexpr int kSchemaField = 2;
  check_magic(input);
  const std::string footer = read_footer(input);
  ThriftReader thrift(footer);
  for (ThriftReader::Field field; thrift.next_field(field);) {
    if (field.id == kSchemaField && field.type == ThriftReader::kList) {
      check_schema_depth(thrift);
    } else {
      thrift.skip(field.type);
    }
  }
}

}  // namespace filedge::format

#include "format/parquet/module/shape.h"

#include <parquet/metadata.h>
#include <parquet/schema.h>

#include "format/limits.h"

namespace filedge::format {
namespace {

using parquet::schema::GroupNode;
using parquet::schema::Node;

struct Levels {
  int definition = 0;
  int repetition = 0;
};

const GroupNode& as_group(const Node& node) { return static_cast<const GroupNode&>(node); }

// Old writers leave out the group between a list and its element. These are the format's rules for telling.
bool wraps_element(const Node& repeated, const Node& list) {
  if (!repeated.is_group() || as_group(repeated).field_count() != 1) return false;
  return !as_group(repeated).field(0)->is_repeated() && repeated.name() != "array" &&
         repeated.name() != list.name() + "_tuple";
}

class ShapeBuilder {
 public:
  void add_fields(Shape& shape, const GroupNode& group, Levels levels) {
    for (int i = 0; i < group.field_count(); ++i) shape.children.push_back(field(*group.field(i), levels));
  }

 private:
  // The node's value, whatever its own repetition.
  Shape content(const Node& node, Levels levels) {
    Shape shape = start(node, levels);
    if (node.is_group()) {
      fill_group(shape, as_group(node), levels);
    } else {
      ++leaves_;
    }
    shape.end_leaf = leaves_;
    return shape;
  }

  Shape start(const Node& node, Levels levels) const {
    return {.name = node.name(), .defined = levels.definition, .repeats = levels.repetition + 1, .first_leaf = leaves_};
  }

  static Levels inside_repeated(Levels levels) { return {levels.definition + 1, levels.repetition + 1}; }

  Shape field(const Node& node, Levels levels) {
    if (node.is_optional()) ++levels.definition;
    if (!node.is_repeated()) return content(node, levels);
    Shape list = start(node, levels);
    list.kind = Shape::Kind::kList;
    list.children.push_back(content(node, inside_repeated(levels)));
    list.end_leaf = leaves_;
    return list;
  }

  void fill_group(Shape& shape, const GroupNode& group, Levels levels) {
    const parquet::LogicalType& logical = *group.logical_type();
    const Node* repeated = group.field_count() == 1 && group.field(0)->is_repeated() ? group.field(0).get() : nullptr;
    if (repeated == nullptr || !(logical.is_list() || logical.is_map())) {
      shape.kind = Shape::Kind::kStruct;
      shape.is_variant = logical.is_variant();
      add_fields(shape, group, levels);
    } else if (logical.is_map() && repeated->is_group() && as_group(*repeated).field_count() == 2) {
      shape.kind = Shape::Kind::kMap;
      add_fields(shape, as_group(*repeated), inside_repeated(levels));
    } else {
      shape.kind = Shape::Kind::kList;
      shape.children.push_back(wraps_element(*repeated, group)
                                   ? field(*as_group(*repeated).field(0), inside_repeated(levels))
                                   : content(*repeated, inside_repeated(levels)));
    }
  }

  size_t leaves_ = 0;
};

}  // namespace

Shape shape_of(const parquet::FileMetaData& metadata) {
  const GroupNode& schema = *metadata.schema()->group_node();
  if (static_cast<size_t>(schema.field_count()) > kMostColumns) throw DataError(too_many_columns());
  Shape root{.kind = Shape::Kind::kStruct};
  ShapeBuilder().add_fields(root, schema, {});
  return root;
}

}  // namespace filedge::format

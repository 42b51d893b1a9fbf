#include "dest/arrow_export.h"

#include <fmt/format.h>

#include <array>
#include <cerrno>

namespace filedge::dest {
namespace {

using pipeline::TypeId;

// What an exported schema or array owns. The consumer may move children out, so each has one of its own.
template <typename Exported, typename Payload>
struct Owner {
  Payload payload;
  std::vector<Exported> children;
  std::vector<Exported*> child_pointers;

  static void release(Exported* exported) {
    const std::unique_ptr<Owner> owner(static_cast<Owner*>(exported->private_data));
    for (Exported& child : owner->children) {
      if (child.release) child.release(&child);
    }
    exported->release = nullptr;
  }

  static Owner* attach(Exported& exported, Payload contents, std::vector<Exported> parts) {
    auto* owner = new Owner{std::move(contents), std::move(parts)};
    for (Exported& child : owner->children) owner->child_pointers.push_back(&child);
    exported.n_children = std::ssize(owner->children);
    exported.children = owner->child_pointers.data();
    exported.private_data = owner;
    exported.release = release;
    return owner;
  }
};

std::string format_of(const ArrowField& field) {
  switch (field.type.id) {
    case TypeId::kString:
    case TypeId::kJson: return "u";
    case TypeId::kInteger: return "l";
    case TypeId::kFloat: return "g";
    case TypeId::kDecimal: return fmt::format("d:{},{}", field.type.precision, field.type.scale);
    case TypeId::kBoolean: return "b";
    case TypeId::kDate: return "tdD";
    case TypeId::kTimestamp: return field.has_time_zone ? "tsu:UTC" : "tsu:";
  }
  return "";
}

ArrowSchema make_schema(std::string name, std::string format, std::vector<ArrowSchema> children) {
  ArrowSchema schema{.flags = ARROW_FLAG_NULLABLE};
  const auto* owner = Owner<ArrowSchema, std::array<std::string, 2>>::attach(
      schema, {std::move(name), std::move(format)}, std::move(children));
  schema.name = owner->payload[0].c_str();
  schema.format = owner->payload[1].c_str();
  return schema;
}

ArrowArray make_array(const rows::Batch& batch, std::vector<const void*> buffers, std::vector<ArrowArray> children) {
  using Payload = std::pair<std::vector<const void*>, std::shared_ptr<const void>>;
  ArrowArray array{
      .length = static_cast<int64_t>(batch.size), .null_count = buffers[0] ? -1 : 0, .n_buffers = std::ssize(buffers)};
  auto* owner = Owner<ArrowArray, Payload>::attach(array, {std::move(buffers), batch.memory}, std::move(children));
  array.buffers = owner->payload.first.data();
  return array;
}

ArrowArray export_batch(const rows::Batch& batch) {
  std::vector<ArrowArray> columns;
  for (const rows::ColumnView& column : batch.columns) {
    std::vector<const void*> buffers = {column.validity, column.values};
    if (column.type.is_text()) buffers.push_back(column.text ? column.text : "");
    columns.push_back(make_array(batch, std::move(buffers), {}));
    columns.back().offset = static_cast<int64_t>(column.offset);
  }
  return make_array(batch, {nullptr}, std::move(columns));
}

BatchFeed& feed_of(ArrowArrayStream* stream) { return *static_cast<BatchFeed*>(stream->private_data); }

int get_schema(ArrowArrayStream* stream, ArrowSchema* schema) {
  std::vector<ArrowSchema> fields;
  for (const ArrowField& field : feed_of(stream).fields)
    fields.push_back(make_schema(field.name, format_of(field), {}));
  *schema = make_schema("", "+s", std::move(fields));
  feed_of(stream).schemas.emplace_back(new ArrowSchema(*schema), [](ArrowSchema* kept) {
    kept->release(kept);
    delete kept;
  });
  schema->release = [](ArrowSchema* lent) { lent->release = nullptr; };
  return 0;
}

int get_next(ArrowArrayStream* stream, ArrowArray* array) {
  BatchFeed& feed = feed_of(stream);
  *array = {};
  if (feed.failure) return EIO;
  try {
    if (!feed.next_batch) return 0;
    if (const auto batch = feed.next_batch()) {
      *array = export_batch(*batch);
    } else {
      feed.next_batch = nullptr;
    }
    return 0;
  } catch (...) {
    feed.failure = std::current_exception();
    return EIO;
  }
}

}  // namespace

ArrowArrayStream export_stream(BatchFeed& feed) {
  return {.get_schema = get_schema,
          .get_next = get_next,
          .get_last_error = [](ArrowArrayStream*) { return "the File could not be read"; },
          .release = [](ArrowArrayStream* stream) { stream->release = nullptr; },
          .private_data = &feed};
}

}  // namespace filedge::dest

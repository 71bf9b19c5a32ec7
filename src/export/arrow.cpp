#include "mavloom/export/arrow.hpp"

#include <array>
#include <cerrno>
#include <deque>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mavloom::exports {
namespace {

using log::StoredType;
using log::ValueColumn;

// A consumer may move a child out and release its parent first, so each child owns its own parts.
template <class Node>
class ArrowChildren {
 public:
  ArrowChildren() = default;
  ArrowChildren(const ArrowChildren&) = delete;
  ArrowChildren& operator=(const ArrowChildren&) = delete;
  ~ArrowChildren() {
    for (Node& node : nodes_) {
      if (node.release != nullptr) node.release(&node);
    }
  }

  // The place is made first, so that a child is never without an owner.
  Node& add() { return *addresses_.emplace_back(&nodes_.emplace_back()); }

  std::int64_t size() const { return std::ssize(addresses_); }
  Node** data() { return addresses_.data(); }

 private:
  std::deque<Node> nodes_;
  std::vector<Node*> addresses_;
};

struct SchemaParts {
  std::string format;
  std::string name;
  std::string metadata;
  ArrowChildren<ArrowSchema> children;
};

struct ArrayParts {
  std::vector<const void*> buffers;
  std::shared_ptr<const void> memory;
  ArrowChildren<ArrowArray> children;
};

struct StreamParts {
  log::TypeTable table;
  bool has_ended = false;
  const char* error = nullptr;
};

template <class Parts, class Node>
void release_parts(Node* node) {
  delete static_cast<Parts*>(node->private_data);
  node->release = nullptr;
}

// Arrow encodes metadata as the number of pairs, and then each text after its length.
std::string arrow_metadata(std::string_view key, std::string_view value) {
  std::string out;
  const auto append_number = [&](std::size_t number) {
    const auto narrow = static_cast<std::int32_t>(number);
    out.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
  };
  append_number(1);
  for (const std::string_view text : {key, value}) {
    append_number(text.size());
    out += text;
  }
  return out;
}

const char* arrow_format(StoredType type) {
  constexpr std::array formats = {"U", "C", "c", "S", "s", "I", "i", "L", "l", "e", "f", "g"};
  return formats[static_cast<std::size_t>(type)];
}

std::unique_ptr<SchemaParts> schema_parts(std::string format, std::string name) {
  auto parts = std::make_unique<SchemaParts>();
  parts->format = std::move(format);
  parts->name = std::move(name);
  return parts;
}

// Every column may hold nulls, so that the tables of different logs have the same schema.
ArrowSchema schema_from(std::unique_ptr<SchemaParts> parts) {
  return {.format = parts->format.c_str(),
          .name = parts->name.c_str(),
          .metadata = parts->metadata.empty() ? nullptr : parts->metadata.data(),
          .flags = ARROW_FLAG_NULLABLE,
          .n_children = parts->children.size(),
          .children = parts->children.data(),
          .release = release_parts<SchemaParts>,
          .private_data = parts.release()};
}

ArrowSchema column_schema(const ValueColumn& column) {
  auto parts = schema_parts(arrow_format(column.type), column.name);
  if (!column.unit.empty()) parts->metadata = arrow_metadata("unit", column.unit);
  if (column.array_size > 0) {
    ArrowSchema& item = parts->children.add();
    item = schema_from(schema_parts(parts->format, "item"));
    parts->format = "+w:" + std::to_string(column.array_size);
  }
  return schema_from(std::move(parts));
}

std::unique_ptr<ArrayParts> array_parts(std::vector<const void*> buffers,
                                        std::shared_ptr<const void> memory) {
  auto parts = std::make_unique<ArrayParts>();
  parts->buffers = std::move(buffers);
  parts->memory = std::move(memory);
  return parts;
}

ArrowArray array_from(std::unique_ptr<ArrayParts> parts, std::size_t length,
                      std::int64_t nulls = 0) {
  return {.length = static_cast<std::int64_t>(length),
          .null_count = nulls,
          .n_buffers = std::ssize(parts->buffers),
          .n_children = parts->children.size(),
          .buffers = parts->buffers.data(),
          .children = parts->children.data(),
          .release = release_parts<ArrayParts>,
          .private_data = parts.release()};
}

ArrowArray column_array(const ValueColumn& column, std::size_t rows) {
  auto parts = array_parts({column.presence}, column.memory);
  if (column.array_size > 0) {
    ArrowArray& items = parts->children.add();
    items =
        array_from(array_parts({nullptr, column.data}, column.memory), rows * column.array_size);
  } else {
    if (column.type == StoredType::text) parts->buffers.push_back(column.text_offsets);
    parts->buffers.push_back(column.data);
  }
  std::int64_t nulls = 0;
  for (std::size_t row = 0; column.presence != nullptr && row < rows; ++row)
    nulls += column.has_value(row) ? 0 : 1;
  return array_from(std::move(parts), rows, nulls);
}

// No exception may pass through the callbacks of a C interface.
template <class Work>
int answer_consumer(ArrowArrayStream* stream, Work work) {
  auto& parts = *static_cast<StreamParts*>(stream->private_data);
  try {
    work(parts);
    return 0;
  } catch (const std::bad_alloc&) {
    parts.error = "there is not enough memory";
    return ENOMEM;
  }
}

int give_schema(ArrowArrayStream* stream, ArrowSchema* out) {
  return answer_consumer(stream, [&](StreamParts& parts) { *out = to_arrow_schema(parts.table); });
}

int give_next(ArrowArrayStream* stream, ArrowArray* out) {
  return answer_consumer(stream, [&](StreamParts& parts) {
    *out = parts.has_ended ? ArrowArray() : to_arrow_array(parts.table);
    parts.has_ended = true;
  });
}

const char* give_last_error(ArrowArrayStream* stream) {
  return static_cast<StreamParts*>(stream->private_data)->error;
}

}  // namespace

ArrowSchema to_arrow_schema(const log::TypeTable& table) {
  auto parts = schema_parts("+s", "");
  parts->metadata = arrow_metadata("type", table.name);
  for (const auto* columns : {&table.places, &table.fields}) {
    for (const ValueColumn& column : *columns) {
      ArrowSchema& child = parts->children.add();
      child = column_schema(column);
    }
  }
  return schema_from(std::move(parts));
}

ArrowArray to_arrow_array(const log::TypeTable& table) {
  auto parts = array_parts({nullptr}, nullptr);
  for (const auto* columns : {&table.places, &table.fields}) {
    for (const ValueColumn& column : *columns) {
      ArrowArray& child = parts->children.add();
      child = column_array(column, table.rows);
    }
  }
  return array_from(std::move(parts), table.rows);
}

ArrowArrayStream to_arrow_stream(log::TypeTable table) {
  return {.get_schema = give_schema,
          .get_next = give_next,
          .get_last_error = give_last_error,
          .release = release_parts<StreamParts>,
          .private_data = new StreamParts{std::move(table)}};
}

}  // namespace mavloom::exports

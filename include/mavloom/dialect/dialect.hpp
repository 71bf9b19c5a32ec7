#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/dialect/enum.hpp"
#include "mavloom/dialect/field.hpp"
#include "mavloom/wire/message_table.hpp"

namespace mavloom::dialect {

/// The definition of a message. It lives as long as its `Dialect`.
struct Message {
  std::string_view name;
  std::string_view file;  ///< Which dialect defines it: "common.xml", or the path of a user's file.
  wire::MessageSpec spec;
  std::vector<Field> fields;  ///< In the XML's order, which is not the wire's.

  /// The field with this name, or null. The search is linear, so keep the result.
  const Field* field(std::string_view field_name) const;
};

/// A set of message definitions. It never changes, so threads may share it. Copies are cheap and
/// share their content, and whatever it hands out is valid as long as any copy lives.
class Dialect {
 public:
  /// What `load` starts from.
  enum class Base { builtin, nothing };

  /// Every message of the MAVLink project's all.xml. It is built at the first call and never
  /// freed. To parse and route, `wire::builtin_messages()` is enough, and costs nothing.
  static const Dialect& builtin();

  /// Reads XML files and what they include. Their definitions replace built-in ones of the same id
  /// or name. An include that is not found beside its file is taken from the built-in dialect of
  /// that name. An error gives file, line and cause.
  static Result<Dialect> load(std::span<const std::string> xml_paths, Base base = Base::builtin);
  static Result<Dialect> load(const std::string& xml_path, Base base = Base::builtin);

  /// The messages' specs, for a parser or a packer.
  const wire::MessageTable& table() const;

  /// Each of these returns null if there is no such definition. Names are spelt as in the XML:
  /// "GPS_RAW_INT".
  const Message* message(wire::MessageId id) const;
  const Message* message(std::string_view name) const;
  /// The message's name, or its number if it has none.
  std::string message_name(wire::MessageId id) const;
  const Enum* enumeration(std::string_view name) const;

  std::span<const Message> messages() const;  ///< Sorted by id.
  std::span<const Enum> enums() const;        ///< Sorted by name.

  /// The XML files that were read, includes too.
  std::span<const std::string> xml_paths() const;

 private:
  struct Content;
  explicit Dialect(std::shared_ptr<const Content> content) : content_(std::move(content)) {}

  std::shared_ptr<const Content> content_;
};

}  // namespace mavloom::dialect

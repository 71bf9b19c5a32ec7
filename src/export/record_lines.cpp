#include "export/record_lines.hpp"

#include <fmt/core.h>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/export/values.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::exports {
namespace {

// This gives the members of `write_record_place_json`, in a fraction of its time.
void put_place_as_json(TextBuffer& buffer, const log::Record& record) {
  buffer.put(R"(,"offset":)").put_number(record.offset);
  buffer.put(R"(,"length":)").put_number(record.bytes.size());
  buffer.put(R"(,"time_us":)").put_number(record.time_us, "null");
  if (record.source) {
    buffer.put(R"(,"source":")").put_number(record.source->system);
    buffer.put("/").put_number(record.source->component).put("\"");
  } else {
    buffer.put(R"(,"source":null)");
  }
  buffer.put(R"(,"epoch":)").put_number(record.epoch);
  buffer.put(R"(,"boot_us":)").put_number(record.boot_us, "null");
  buffer.put(R"(,"utc_us":)").put_number(record.utc_us, "null");
  if (record.is_doubtful) buffer.put(R"(,"doubtful":true)");
}

}  // namespace

RecordLines::TypeLayout RecordLines::layout_of(const log::RecordType& type) const {
  TypeLayout layout{{}, FieldPrinter(type, style_)};
  if (style_ == ValueStyle::json) {
    base::JsonWriter json(layout.start);
    json.begin_object().member("type", type.name);
    if (log_name_) json.member("file", *log_name_);
    layout.fields.add("}}\n");
  } else if (log_name_) {
    layout.start = base::printable(*log_name_) + ": ";
  }
  return layout;
}

void RecordLines::append(std::string& out, const log::Record& record,
                         const std::optional<log::SessionStamp>& stamp) {
  const log::RecordType& type = *record.type;
  if (type.index >= layouts_.size()) layouts_.resize(type.index + 1);
  std::optional<TypeLayout>& layout = layouts_[type.index];
  if (!layout) layout = layout_of(type);

  TextBuffer buffer(out);
  buffer.put(layout->start);
  if (style_ == ValueStyle::json) {
    put_place_as_json(buffer, record);
    if (stamp) {
      buffer.put(R"(,"session":)").put_number(stamp->session);
      buffer.put(R"(,"session_time_s":)").put_number(stamp->seconds);
    }
    layout->fields.print(buffer.put(R"(,"fields":{)"), record);
    return;
  }
  buffer.put(fmt::format("{:>9} {} ", record.offset, log_time_text(record.time_us)));
  if (stamp) buffer.put(fmt::format("[session {}, {:.6f} s] ", stamp->session, stamp->seconds));
  if (record.source) buffer.put(wire::to_text(*record.source)).put(" ");
  layout->fields.print(buffer.put(type.name), record);
  buffer.put(record.is_doubtful ? " (doubtful)\n" : "\n");
}

}  // namespace mavloom::exports

#include "mavloom/export/arrow.hpp"

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "small_log.hpp"

namespace mavloom::exports {
namespace {

log::TypeTable small_table(const std::string& name) {
  const std::string bytes = small_log();
  const auto read = log::read_type_tables(reader_of(bytes), {.selection = {.types = {name}}});
  return read.value().tables.at(0);
}

TEST(Arrow, TheSchemaHasThePlacesAndThenTheFields) {
  ArrowSchema schema = to_arrow_schema(small_table("GPS"));
  std::string columns;
  for (std::int64_t i = 0; i < schema.n_children; ++i)
    columns += std::string(schema.children[i]->name) + ':' + schema.children[i]->format + ' ';
  EXPECT_EQ(columns, "time_us:l epoch:I offset:l length:I TimeUS:L Status:C Lat:g Lng:g Alt:g ");
  EXPECT_EQ(std::string(schema.children[0]->metadata, 18),
            std::string("\1\0\0\0\4\0\0\0unit\2\0\0\0us", 18));
  schema.release(&schema);
  EXPECT_EQ(schema.release, nullptr);
}

TEST(Arrow, AMissingTimeIsNull) {
  ArrowArray array = to_arrow_array(small_table("FMT"));
  EXPECT_EQ(array.children[0]->null_count, 4);
  EXPECT_EQ(*static_cast<const std::uint8_t*>(array.children[0]->buffers[0]) & 0xFU, 0U);
  EXPECT_EQ(array.children[1]->null_count, 0);
  array.release(&array);
}

TEST(Arrow, AColumnThatWasMovedOutLastsUntilAnyThreadReleasesIt) {
  log::TypeTable table = small_table("ATT");
  const std::weak_ptr<const void> memory = table.fields[1].memory;
  ArrowArrayStream stream = to_arrow_stream(std::move(table));
  ArrowArray batch;
  ArrowArray end;
  ASSERT_EQ(stream.get_next(&stream, &batch), 0);
  ASSERT_EQ(stream.get_next(&stream, &end), 0);
  EXPECT_EQ(end.release, nullptr);
  stream.release(&stream);

  ArrowArray roll = *batch.children[5];
  batch.children[5]->release = nullptr;
  batch.release(&batch);
  const auto* values = static_cast<const float*>(roll.buffers[1]);
  EXPECT_EQ(std::vector(values, values + roll.length), (std::vector{0.5F, 2.0F}));
  EXPECT_FALSE(memory.expired());
  std::thread([&] { roll.release(&roll); }).join();
  EXPECT_TRUE(memory.expired());
}

}  // namespace
}  // namespace mavloom::exports

#include <gmock/gmock.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "../telemetry_script.hpp"
#include "log/source/unpack.hpp"
#include "mavloom/log/follower.hpp"
#include "mavloom/log/log_files.hpp"
#include "mavloom/log/summary.hpp"
#include "mavloom/os/descriptor.hpp"
#include "support/files.hpp"
#include "support/packing.hpp"

namespace mavloom::log {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TelemetryScript script_of(std::uint32_t seconds) {
  TelemetryScript script;
  script.fly(1000, 1000 + seconds * 1000);
  return script;
}

std::string all_bytes_of(const Reader& reader) {
  std::vector<std::uint8_t> bytes(reader.size());
  EXPECT_TRUE(reader.source().read(0, bytes));
  return std::string(as_text(bytes));
}

std::string refusal_of(const std::string& path) {
  const auto reader = Reader::open(path);
  return reader ? "it was read" : reader.error().message;
}

class PackedLog : public testing::TestWithParam<const char*> {
 protected:
  // It is longer than a block of bzip2 or LZ4, of which nothing comes if the block is cut.
  const std::string plain = script_of(GetParam() == std::string(".lz4") ? 20'000 : 4000).tlog;
  std::string packed = test::pack(GetParam(), plain);
  test::TempFolder folder;
};

TEST_P(PackedLog, IsReadAsIfUnpacked) {
  for (const Reader& reader : {or_throw(Reader::open(folder.write("any name", packed))),
                               or_throw(Reader::from_bytes(as_bytes(packed)))}) {
    EXPECT_EQ(reader.format(), Format::tlog);
    EXPECT_TRUE(all_bytes_of(reader) == plain);
    EXPECT_EQ(reader.record_at(28).value().boot_us, 1'100'000);
    ASSERT_NE(reader.packing(), nullptr);
    EXPECT_EQ(reader.packing()->packed_size, packed.size());
    EXPECT_FALSE(is_cut_short(reader));
  }
}

TEST_P(PackedLog, IsReadAsFarAsItWasCopied) {
  packed.resize(packed.size() - 1500);
  const auto reader = Reader::from_bytes(as_bytes(packed));
  if (GetParam() == std::string(".7z")) {  // Its list of files is at its end.
    ASSERT_FALSE(reader);
    EXPECT_THAT(reader.error().message, HasSubstr("damaged or cut short"));
    return;
  }
  ASSERT_TRUE(reader) << reader.error().message;
  EXPECT_GT(reader->size(), plain.size() / 2);
  EXPECT_TRUE(plain.starts_with(all_bytes_of(*reader)));
  EXPECT_TRUE(is_cut_short(*reader));
  EXPECT_THAT(describe(*reader->packing()), HasSubstr("cut short"));
}

TEST_P(PackedLog, IsRefusedIfCorrupted) {
  packed[packed.size() / 2] ^= 0x10;
  EXPECT_THAT(refusal_of(folder.write("flight", packed)), HasSubstr("packed data is damaged"));
}

INSTANTIATE_TEST_SUITE_P(, PackedLog,
                         testing::Values(".gz", ".xz", ".bz2", ".lz4", ".zip", ".7z", ".tar.gz"));

class LogArchive : public testing::Test {
 protected:
  const TelemetryScript first = script_of(2);
  const TelemetryScript second = script_of(3);
  test::TempFolder folder;
};

TEST_F(LogArchive, ItsOneLogIsFoundAmongOtherFiles) {
  const std::string path = folder.write(
      "flight.zip", test::pack(".zip", {{"flight/", ""},
                                        {"__MACOSX/flight/._mav.tlog", second.tlog},
                                        {"flight/mav.parm", "RTL_ALT 1500\n"},
                                        {"flight/console.log", "Waiting for a heartbeat\n"},
                                        {"flight/mav.tlog.raw", first.raw},
                                        {"flight/mav.tlog", first.tlog}}));
  const Reader reader = or_throw(Reader::open(path));
  EXPECT_EQ(all_bytes_of(reader), first.tlog);
  EXPECT_EQ(describe(*reader.packing()),
            "unpacked from flight/mav.tlog in a zip archive; offsets refer to the unpacked bytes");
  EXPECT_EQ(all_bytes_of(or_throw(Reader::open(path + "/flight/mav.tlog.raw"))), first.raw);
}

TEST_F(LogArchive, OneOfSeveralLogsIsNamedByItsPath) {
  const std::string path = folder.write(
      "day.tgz", test::pack(".tar.gz", {{"./a.tlog", first.tlog},
                                        {"./b.tlog.zst", test::pack(".zst", second.tlog)}}));
  EXPECT_THAT(refusal_of(path), AllOf(HasSubstr("2 logs"), HasSubstr("b.tlog.zst")));
  EXPECT_THAT(expand_archives({path, "absent"}, wire::builtin_messages()),
              ElementsAre(path + "/./a.tlog", path + "/./b.tlog.zst", "absent"));
  EXPECT_EQ(all_bytes_of(or_throw(Reader::open(path + "/a.tlog"))), first.tlog);
  EXPECT_EQ(all_bytes_of(or_throw(Reader::open(path + "/./b.tlog.zst"))), second.tlog);
  EXPECT_THAT(refusal_of(path + "/c.tlog"), HasSubstr("no such file"));
  EXPECT_EQ(file_behind(path + "/a.tlog"), path);
}

TEST_F(LogArchive, TwoLogsOfOneNameAreBothRead) {
  for (const char* ending : {".zip", ".tar"}) {
    const std::string path = folder.write(
        "day", test::pack(ending, {{"mav.tlog", first.tlog}, {"mav.tlog", second.tlog}}));
    ASSERT_THAT(logs_at(path, wire::builtin_messages()),
                ElementsAre(path + "/mav.tlog", path + "/mav.tlog#2"));
    EXPECT_EQ(all_bytes_of(or_throw(Reader::open(path + "/mav.tlog#2"))), second.tlog);
  }
}

TEST_F(LogArchive, APathLeadsThroughSeveralLayers) {
  const std::string inner = test::pack(".zip", {{"a.tlog", first.tlog}, {"b.tlog", second.tlog}});
  const std::string path = folder.write("all.zip", test::pack(".zip", {{"day.zip", inner}}));
  EXPECT_THAT(refusal_of(path), HasSubstr("name one as ARCHIVE/day.zip/a.tlog"));
  EXPECT_EQ(all_bytes_of(or_throw(Reader::open(path + "/day.zip/b.tlog"))), second.tlog);
  EXPECT_THAT(refusal_of(path + "/day.zip/b.tlog/c"), HasSubstr("no such file"));
  const std::string compressed = folder.write("day.zip.gz", test::pack(".gz", inner));
  EXPECT_EQ(all_bytes_of(or_throw(Reader::open(compressed + "/b.tlog"))), second.tlog);
}

TEST_F(LogArchive, AZippedLogBesideAPlainOneIsNotPassedOver) {
  const std::string path =
      folder.write("day.zip", test::pack(".zip", {{"a.tlog", first.tlog},
                                                  {"b.tlog.zip", test::pack(".zip", second.tlog)},
                                                  {"photos.zip", test::pack(".zip", "photo")}}));
  EXPECT_THAT(logs_at(path, wire::builtin_messages()),
              ElementsAre(path + "/a.tlog", path + "/b.tlog.zip"));
}

TEST_F(LogArchive, SaysWhatItHoldsInPlaceOfALog) {
  const auto refusal = [&](const std::string& bytes) {
    return refusal_of(folder.write("file", bytes));
  };
  EXPECT_THAT(refusal(test::pack(".zip", {{"a.txt", "a"}, {"b\x1B.txt", "b"}})),
              HasSubstr("no flight log, only a.txt, b\\x1b.txt"));
  EXPECT_THAT(refusal(test::pack(".gz", "%PDF-1.7")), HasSubstr("it is a PDF document"));
  EXPECT_THAT(refusal(test::pack(".zip", {{"a.tlog", first.tlog}}, "zip:encryption=aes256")),
              HasSubstr("encrypted"));
  // Frames in another format's packets are no log with damage between them.
  EXPECT_THAT(refusal("\xD4\xC3\xB2\xA1" + first.raw), HasSubstr("network capture"));
  EXPECT_THAT(refusal("QGC WPL 110\n"), HasSubstr("it is a mission"));
}

TEST_F(LogArchive, IsRefusedPastEachLimit) {
  for (const char* ending : {".gz", ".zip", ".tar.xz"}) {
    const std::string packed = test::pack(ending, first.tlog);
    const auto unpacked = unpack_log(memory_source(as_bytes(packed)), wire::builtin_messages(),
                                     {.max_bytes = first.tlog.size() - 1});
    ASSERT_FALSE(unpacked);
    EXPECT_EQ(unpacked.error().code, ErrorCode::limit_exceeded);
  }
  EXPECT_EQ(unpacking_limit(1000), 1ULL << 30U);
  EXPECT_EQ(unpacking_limit(50'000'000), 5'000'000'000);
  EXPECT_EQ(unpacking_limit(UINT64_MAX), 16ULL << 30U);

  std::string nested = first.tlog;
  for (int i = 0; i < max_layers_of_packing; ++i) nested = test::pack(".gz", nested);
  EXPECT_TRUE(Reader::from_bytes(as_bytes(nested)));
  EXPECT_THAT(refusal_of(folder.write("deep", test::pack(".gz", nested))), HasSubstr("3 times"));
}

TEST_F(LogArchive, CannotBeFollowed) {
  Follower follower(folder.write("a.tlog.gz", test::pack(".gz", first.tlog)));
  const Result<> polled = follower.poll([](const Entry& /*entry*/) { return true; });
  ASSERT_FALSE(polled);
  EXPECT_THAT(polled.error().message, HasSubstr("it is packed"));
}

// Node gives its children a socket, which /dev/stdin cannot open.
TEST_F(LogArchive, MayComeOnStandardInput) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  const os::Descriptor input(ends[0]);
  const os::Descriptor earlier(::dup(STDIN_FILENO));
  const std::string packed = test::pack(".zip", first.tlog);
  ASSERT_EQ(::write(ends[1], packed.data(), packed.size()), std::ssize(packed));
  ::close(ends[1]);
  ::dup2(input.get(), STDIN_FILENO);
  const auto reader = Reader::open("-");
  ::dup2(earlier.get(), STDIN_FILENO);
  ASSERT_TRUE(reader) << reader.error().message;
  EXPECT_EQ(all_bytes_of(*reader), first.tlog);
  EXPECT_EQ(reader->source().name(), "standard input");
}

}  // namespace
}  // namespace mavloom::log

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mavloom/service/ftp/client.hpp"
#include "mavloom/service/ftp/server.hpp"
#include "service/ftp/packet.hpp"
#include "service/support/pairs.hpp"
#include "support/files.hpp"

namespace mavloom::test {
namespace {

using namespace service;
using namespace std::chrono_literals;
using ::testing::HasSubstr;

TEST(Ftp, CopiesFilesOfEverySizeBothWays) {
  for (const std::uint8_t chunk : {239, 110}) {
    for (const std::size_t size : {0, 1, 238, 239, 240, 478, 239 * 500, 239 * 500 + 1}) {
      SCOPED_TRACE(size);
      FtpPair ftp({}, {.chunk_size = chunk});
      const Content content = noise(size);
      ASSERT_TRUE(ftp.upload("/f", content));
      EXPECT_EQ(stored(*ftp.remote, "f"), content);
      const auto read =
          ftp.link.await<Content>([&](const auto& then) { ftp.client.read("f", then); });
      ASSERT_TRUE(read) << read;
      EXPECT_EQ(read.value, content);
      EXPECT_EQ(ftp.link.progress.done, size);
    }
  }
}

TEST(Ftp, ChangesFilesAndFolders) {
  FtpPair ftp;
  ASSERT_TRUE(ftp.change(&FtpClient::make_folder, "d"));
  EXPECT_THAT(ftp.change(&FtpClient::make_folder, "d").message, HasSubstr("it exists"));
  ASSERT_TRUE(ftp.upload("d/a", {'1', '2', '3', '4', '5', '6', '7', '8', '9', '0'}));
  ASSERT_TRUE(ftp.truncate("d/a", 9));
  EXPECT_EQ(ftp.truncate("d/none", 9).cause, FailureKind::not_found);
  ASSERT_TRUE(ftp.rename("d/a", "d/b"));
  EXPECT_EQ(
      ftp.link.await<std::uint32_t>([&](const auto& then) { ftp.client.crc32("d/b", then); }).value,
      0x2DFD2D88U);
  EXPECT_EQ(ftp.list("d").value, (std::vector<FileEntry>{{"b", false, 9}}));
  EXPECT_EQ(ftp.change(&FtpClient::remove_folder, "d").status, Status::failed);
  ASSERT_TRUE(ftp.change(&FtpClient::remove_file, "d/b"));
  ASSERT_TRUE(ftp.change(&FtpClient::remove_folder, "d"));
  EXPECT_EQ(ftp.list("d").cause, FailureKind::not_found);
  EXPECT_EQ(ftp.download("d").cause, FailureKind::not_found);
  EXPECT_TRUE(ftp.link.await([&](const auto& then) { ftp.client.reset(then); }));
  EXPECT_TRUE(ftp.local->list("/")->empty());
}

TEST(Ftp, RefusesPathsThatDoNotFitBeforeSending) {
  FtpPair ftp;
  EXPECT_EQ(ftp.change(&FtpClient::remove_file, std::string(239, 'a')).cause,
            FailureKind::bad_request);
  EXPECT_EQ(ftp.rename(std::string(119, 'a'), std::string(119, 'b')).cause,
            FailureKind::bad_request);
  EXPECT_EQ(ftp.download("").cause, FailureKind::bad_request);
  EXPECT_EQ(ftp.link.count<msg::FileTransferProtocol>(), 0U);
}

TEST(Ftp, SilenceIsNeverSuccess) {
  FtpPair ftp;
  ftp.cut_after(0);
  EXPECT_EQ(ftp.change(&FtpClient::remove_file, "a").status, Status::unconfirmed);
  EXPECT_EQ(ftp.download("a").cause, FailureKind::no_answer);
  EXPECT_EQ(ftp.upload("a", noise(10)).cause, FailureKind::no_answer);
}

TEST(Ftp, ResumesADownloadOnlyOfTheSameFile) {
  const Content original = noise(50'000);
  Content patched = original;
  patched[1000] ^= 1U;  // Where no sample looks, so that only the CRC32 can tell.
  for (const Content& later : {original, noise(50'000, 2), patched, noise(100)}) {
    FtpPair ftp({}, {.if_different = IfDifferent::replace});
    put(*ftp.remote, "f", original);
    put(*ftp.local, "copy", {1});
    ftp.cut_after(100);
    EXPECT_EQ(ftp.download("f").cause, FailureKind::no_answer);
    EXPECT_EQ(stored(*ftp.local, "copy"), Content{1});

    ftp.link.filter = nullptr;
    put(*ftp.remote, "f", later);
    const auto done = ftp.download("f");
    ASSERT_TRUE(done) << done;
    EXPECT_EQ(stored(*ftp.local, "copy"), later);
    EXPECT_EQ(done.value.kept_bytes > 20'000, later == original);
    EXPECT_EQ(stored(*ftp.local, "copy.part").has_value(), later != original);
  }
}

TEST(Ftp, ResumesAnUploadOnlyOfTheSameFile) {
  const Content original = noise(50'000);
  Content patched = original;
  patched[1000] ^= 1U;
  for (const Content& later : {original, noise(50'000, 2), patched, noise(20'000)}) {
    FtpPair ftp({.loss = 0.1, .bytes_per_s = 5760});
    ftp.cut_after(350);
    EXPECT_EQ(ftp.upload("f", original).status, Status::failed);
    ftp.link.filter = nullptr;
    const auto done = ftp.upload("f", later);
    ASSERT_TRUE(done) << done;
    EXPECT_EQ(stored(*ftp.remote, "f"), later);
    EXPECT_EQ(done.value.kept_bytes > 15'000, later == original);
  }
}

TEST(Ftp, AFileThatChangesOnTheWayIsAFailure) {
  FtpPair ftp({.bytes_per_s = 5760});
  put(*ftp.remote, "f", noise(10'000));
  const auto done = ftp.link.await<Transferred>([&](const auto& then) {
    ftp.client.download("f", ftp.local, "copy", then);
    ftp.link.run_for(500ms);
    put(*ftp.remote, "f", noise(10'000, 2));
  });
  EXPECT_EQ(done.cause, FailureKind::mismatch);
  EXPECT_FALSE(stored(*ftp.local, "copy"));
}

TEST(Ftp, NamesAFullDiskOnEitherSide) {
  FtpPair ftp({}, {}, make_memory_storage(1000));
  const auto sent = ftp.upload("f", noise(1100));
  EXPECT_EQ(sent.status, Status::failed);
  EXPECT_THAT(sent.message, HasSubstr("too large"));
  EXPECT_TRUE(ftp.remote->list("/")->empty());
  put(*ftp.remote, "f", noise(1000));
  ftp.local = make_memory_storage(100);
  EXPECT_EQ(ftp.download("f").cause, FailureKind::storage);
}

TEST(Ftp, CancellingStopsTheBurst) {
  FtpPair ftp({.bytes_per_s = 5760});
  put(*ftp.remote, "f", noise(100'000));
  const auto done = ftp.link.await<Transferred>([&](const auto& then) {
    Operation operation = ftp.client.download("f", ftp.local, "copy", then);
    ftp.link.run_for(1s);
    operation.cancel();
  });
  EXPECT_EQ(done.cause, FailureKind::cancelled);
  ftp.link.run_for(30s);
  EXPECT_LT(ftp.link.count<msg::FileTransferProtocol>(), 40U);
}

TEST(Ftp, CopiesFoldersAndKeepsWhatIsThere) {
  FtpPair ftp({.loss = 0.1}, {.if_different = IfDifferent::replace});
  for (const char* folder : {"a", "a/b", "a/empty"}) EXPECT_TRUE(ftp.local->make_folder(folder));
  put(*ftp.local, "a/one", noise(1000));
  put(*ftp.local, "a/b/two", noise(300));
  const auto up = [&](const auto& then) { ftp.client.upload_folder(ftp.local, "a", "r", then); };
  const auto down = [&](const auto& then) {
    ftp.client.download_folder("r", ftp.local, "c", then);
  };
  EXPECT_EQ(ftp.link.await<Transferred>(up).value.bytes, 1300U);
  EXPECT_EQ(ftp.link.await<Transferred>(up).value.kept_bytes, 1300U);
  EXPECT_EQ(ftp.link.await<Transferred>(down).value.files, 2U);
  EXPECT_TRUE(ftp.local->list("c/empty"));

  put(*ftp.remote, "r/b/two", noise(300, 2));
  const auto again = ftp.link.await<Transferred>(down);
  ASSERT_TRUE(again) << again;
  EXPECT_EQ(again.value.kept_bytes, 1000U);
  EXPECT_EQ(stored(*ftp.local, "c/b/two"), noise(300, 2));
}

TEST(Ftp, AListedNameCannotLeaveTheTargetFolder) {
  VirtualLink link;
  const Script server(link.vehicle(), ids_of<msg::FileTransferProtocol>(),
                      [&](wire::Frame frame, const Peer& from) {
                        using namespace std::string_view_literals;
                        const FtpPacket request = *FtpPacket::from(frame);
                        EXPECT_EQ(request.opcode, FtpOpcode::list);
                        FtpPacket reply = request.ack();
                        if (request.offset == 0)
                          reply.set_text("F../x\t1\0F/etc/y\t1\0D..\0Da/..\0"sv);
                        link.vehicle().send(from.channel, reply.to(from));
                      });
  const auto local = make_memory_storage();
  FtpClient client(link.ground(), VirtualLink::to_vehicle);
  const auto done = link.await<Transferred>(
      [&](const auto& then) { client.download_folder("/", local, "in", then); });
  EXPECT_EQ(done.status, Status::failed);
  for (const char* name : {"'../x'", "'/etc/y'", "'a/..'"}) {
    EXPECT_THAT(done.message, HasSubstr(std::string(name) + ", which is no plain name"));
  }
  EXPECT_EQ(local->list("/")->size(), 1U);
}

TEST(Ftp, TheServerStaysInsideItsRoot) {
  const TempFolder folder;
  const std::string secret = folder.write("secret", "s");
  folder.write("root/inside/file", "abc");
  ASSERT_EQ(::symlink(secret.c_str(), folder.path("root/file-link").c_str()), 0);
  ASSERT_EQ(::symlink("..", folder.path("root/up").c_str()), 0);
  ASSERT_EQ(::symlink("../made", folder.path("root/dangling").c_str()), 0);
  ASSERT_EQ(::mkfifo(folder.path("root/pipe").c_str(), 0600), 0);
  FtpPair ftp({}, {.list_times = true}, open_folder_storage(folder.path("root")).value());

  for (const std::string path : {"../secret", "/../secret", "inside/../../secret", "up/secret",
                                 "file-link", "dangling", "up/made", "pipe", secret.c_str()}) {
    SCOPED_TRACE(path);
    EXPECT_EQ(ftp.download(path).status, Status::failed);
    EXPECT_EQ(ftp.upload(path, {1, 2}).status, Status::failed);
    EXPECT_EQ(ftp.truncate(path, 0).status, Status::failed);
    EXPECT_FALSE(ftp.change(&FtpClient::make_folder, path));
  }
  for (const std::string path : {"../secret", "up/secret"}) {
    EXPECT_FALSE(ftp.change(&FtpClient::remove_file, path));
    EXPECT_FALSE(ftp.rename(path, "taken"));
    EXPECT_FALSE(ftp.rename("inside/file", path));
  }
  EXPECT_FALSE(ftp.list("up"));
  EXPECT_FALSE(ftp.list(".."));
  EXPECT_FALSE(ftp.change(&FtpClient::remove_folder, "/"));
  EXPECT_EQ(read_text(secret), "s");
  EXPECT_EQ(list_folder(folder.path()).size(), 2U);

  const auto listed = ftp.list("/").value;
  ASSERT_EQ(listed.size(), 1U);
  EXPECT_EQ(listed[0].name, "inside");
  EXPECT_GT(listed[0].modified, 0);
  EXPECT_EQ(ftp.download("/./inside//file").value.bytes, 3U);
}

TEST(Ftp, AReadOnlyServerChangesNothing) {
  VirtualLink link;
  const auto files = make_memory_storage();
  put(*files, "f", {1});
  const FtpServer server(link.vehicle(), files, {.read_only = true});
  FtpClient client(link.ground(), VirtualLink::to_vehicle);
  EXPECT_FALSE(link.await<Transferred>([&](const auto& then) { client.write("f", {2}, then); }));
  EXPECT_FALSE(link.await([&](const auto& then) { client.remove_file("f", then); }));
  EXPECT_EQ(link.await<Content>([&](const auto& then) { client.read("f", then); }).value,
            Content{1});
}

TEST(Ftp, ALateCopyOfCreateDoesNotEmptyTheFile) {
  FtpPair ftp;
  std::optional<FtpPacket> create;
  ftp.link.filter = [&](wire::Frame frame) {
    if (FtpPacket::from(frame)->opcode == FtpOpcode::create) create = FtpPacket::from(frame);
    return true;
  };
  ASSERT_TRUE(ftp.upload("f", noise(500)));
  ftp.link.ground().send(Channel::any, create->to(VirtualLink::to_vehicle));
  ftp.link.run_for(1s);
  EXPECT_EQ(ftp.remote->list("/"), (std::vector<FileEntry>{{"f", false, 500}}));
}

TEST(Ftp, AStationThatNumbersEachOperationFromZeroIsObeyedEachTime) {
  FtpPair ftp;
  const auto ask = [&](const FtpPacket& request) {
    ftp.link.ground().send(Channel::any, request.to(VirtualLink::to_vehicle));
    ftp.link.run_for(100ms);
  };
  for (const FtpOpcode opcode :
       {FtpOpcode::make_folder, FtpOpcode::remove_folder, FtpOpcode::make_folder}) {
    ask(FtpPacket::about(opcode, "d"));
    EXPECT_EQ(ftp.remote->list("d").has_value(), opcode == FtpOpcode::make_folder);
  }
  for (const std::string_view text : {"longer", "new"}) {
    FtpPacket write{.sequence = 1, .opcode = FtpOpcode::write};
    write.set_text(text);
    ask(FtpPacket::about(FtpOpcode::create, "f"));
    ask(write);
    ask(FtpPacket::about(FtpOpcode::create, "f"));  // A late copy.
    ask({.sequence = 2, .opcode = FtpOpcode::terminate});
    EXPECT_EQ(stored(*ftp.remote, "f"), Content(text.begin(), text.end()));
  }
}

TEST(Ftp, ServesTwoStationsAtOnce) {
  FtpPair ftp({.bytes_per_s = 5760});
  put(*ftp.remote, "a", noise(9000));
  put(*ftp.remote, "b", noise(2000, 2));
  FtpClient other(ftp.link.add_station({254, 190}), VirtualLink::to_vehicle);
  Content other_got;
  other.read("b", {[&](const Outcome<Content>& done) { other_got = done.value; }});
  ASSERT_TRUE(ftp.download("a"));
  EXPECT_EQ(other_got, noise(2000, 2));
}

TEST(FtpSeeds, Download) {
  over_many_links([](const Conditions& conditions) {
    FtpPair ftp(conditions);
    const Content content = noise(conditions.seed * 37 % 3000, conditions.seed);
    put(*ftp.remote, "f", content);
    const auto done = ftp.download("f");
    EXPECT_EQ(stored(*ftp.local, "copy"), done ? std::optional(content) : std::nullopt);
    EXPECT_TRUE(done || done.cause == FailureKind::no_answer) << done;
    return bool(done);
  });
}

TEST(FtpSeeds, FilesOfSeveralBursts) {
  const Content content = noise(250'000);
  for (std::uint64_t seed = 8; seed < 16; ++seed) {
    FtpPair ftp(harsh(seed));
    ASSERT_TRUE(ftp.upload("f", content)) << seed;
    ASSERT_TRUE(ftp.download("f")) << seed;
    EXPECT_EQ(stored(*ftp.local, "copy"), content);
  }
}

TEST(FtpSeeds, Upload) {
  over_many_links([](const Conditions& conditions) {
    FtpPair ftp(conditions);
    const Content content = noise(conditions.seed * 37 % 2000, conditions.seed);
    const auto done = ftp.upload("f", content);
    ftp.link.run_for(5s);
    if (done.status != Status::unconfirmed) {
      EXPECT_EQ(stored(*ftp.remote, "f") == content, bool(done)) << done;
    }
    return bool(done);
  });
}

TEST(FtpSeeds, RenameThenList) {
  over_many_links([](const Conditions& conditions) {
    FtpPair ftp(conditions);
    for (const char letter : {'a', 'b', 'c'}) put(*ftp.remote, std::string(100, letter), {1});
    const auto renamed = ftp.rename(std::string(100, 'a'), std::string(100, 'z'));
    if (renamed.status == Status::failed) {
      EXPECT_TRUE(stored(*ftp.remote, std::string(100, 'a'))) << renamed;
    }
    if (!renamed) return false;
    EXPECT_TRUE(stored(*ftp.remote, std::string(100, 'z')));
    const auto listed = ftp.list("/");
    EXPECT_TRUE(!listed || listed.value == ftp.remote->list("/"));
    return bool(listed);
  });
}

TEST(Ftp, ReachesThreeQuartersOfARadiosRate) {
  FtpPair ftp({.loss = 0.05, .round_trip = 200ms, .bytes_per_s = 5760});
  put(*ftp.remote, "f", noise(1'000'000));
  ASSERT_TRUE(ftp.download("f"));
  EXPECT_GT(1e6 / to_seconds(ftp.link.elapsed()) / 5760, 0.75);
}

}  // namespace
}  // namespace mavloom::test

// What FTP transfers do to the files that are there, on either side.

#include <gmock/gmock.h>

#include <cerrno>
#include <filesystem>
#include <optional>
#include <string>

#include "service/ftp/packet.hpp"
#include "service/support/pairs.hpp"
#include "support/files.hpp"

namespace mavloom::test {
namespace {

using namespace service;
using namespace std::chrono_literals;
using ::testing::HasSubstr;

constexpr FtpOptions replacing_files{.if_different = IfDifferent::replace};

// A FAT card under ArduPilot, which renames nothing onto a name that exists.
class FatStorage final : public Storage {
 public:
  FileResult<std::unique_ptr<StorageFile>> open(std::string_view path, Mode mode) override {
    return files_->open(path, mode);
  }
  FileResult<std::vector<FileEntry>> list(std::string_view path) override {
    return files_->list(path);
  }
  FileResult<> make_folder(std::string_view path) override { return files_->make_folder(path); }
  FileResult<> remove_folder(std::string_view path) override { return files_->remove_folder(path); }
  FileResult<> remove_file(std::string_view path) override { return files_->remove_file(path); }
  FileResult<> rename(std::string_view from, std::string_view to) override {
    if (++renames_ == failing_rename) return tl::unexpected(EIO);
    return files_->rename_if_free(from, to);
  }

  int failing_rename = 0;  // Counted from 1.

 private:
  std::shared_ptr<Storage> files_ = make_memory_storage();
  int renames_ = 0;
};

std::shared_ptr<Storage> fat_or_not(bool is_fat) {
  return is_fat ? std::make_shared<FatStorage>() : make_memory_storage();
}

TEST(FtpSafety, OtherContentIsRefusedAndTheSameIsNotCopied) {
  Content with_leading_zero = noise(5000);
  with_leading_zero.insert(with_leading_zero.begin(), 0);  // Its CRC32 is the same.
  for (const Content& old : {noise(5000, 2), with_leading_zero, noise(5000)}) {
    FtpPair ftp;
    put(*ftp.remote, "f", noise(5000));
    put(*ftp.remote, "old", old);
    put(*ftp.local, "copy", old);
    for (const auto& done : {ftp.download("f"), ftp.upload("old", noise(5000))}) {
      EXPECT_EQ(bool(done), old == noise(5000)) << done;
      EXPECT_EQ(done.value.refused_files, done ? 0U : 1U);
    }
    EXPECT_EQ(stored(*ftp.local, "copy"), old);
    EXPECT_EQ(stored(*ftp.remote, "old"), old);
    EXPECT_LE(ftp.link.count<msg::FileTransferProtocol>(), 12U);
  }
}

TEST(FtpSafety, WithoutChecksumsTheBytesAreCompared) {
  for (const Content& old : {noise(500, 2), noise(500)}) {
    FtpPair ftp({}, {.verify = false});
    put(*ftp.remote, "f", noise(500));
    put(*ftp.local, "copy", old);
    EXPECT_EQ(bool(ftp.download("f")), old == noise(500));
    EXPECT_EQ(stored(*ftp.local, "copy"), old);
    EXPECT_EQ(ftp.local->list("/")->size(), 1U);
  }
}

TEST(FtpSafety, KeepingBothSetsAsideOnlyWhatWouldBeLost) {
  FtpPair ftp({}, {.if_different = IfDifferent::keep_both});
  for (const Content& flight : {noise(500), noise(900), noise(900, 2), noise(100, 3)}) {
    put(*ftp.remote, "f", flight);
    ASSERT_TRUE(ftp.download("f"));
    EXPECT_EQ(stored(*ftp.local, "copy"), flight);
  }
  EXPECT_EQ(stored(*ftp.local, "copy.old1"), noise(900));
  EXPECT_EQ(stored(*ftp.local, "copy.old2"), noise(900, 2));
  EXPECT_EQ(ftp.local->list("/")->size(), 3U);
}

TEST(FtpSafety, AFileThatAppearsDuringATransferIsKept) {
  FtpPair ftp({.bytes_per_s = 5760});
  put(*ftp.remote, "f", noise(9000));
  EXPECT_FALSE(ftp.link.await<Transferred>([&](const auto& then) {
    ftp.client.download("f", ftp.local, "copy", then);
    ftp.link.run_for(500ms);
    put(*ftp.local, "copy", {1});
  }));
  EXPECT_FALSE(ftp.link.await<Transferred>([&](const auto& then) {
    ftp.client.write("g", noise(9000), then);
    ftp.link.run_for(500ms);
    put(*ftp.remote, "g", {1});
  }));
  EXPECT_EQ(stored(*ftp.local, "copy"), Content{1});
  EXPECT_EQ(stored(*ftp.remote, "g"), Content{1});
  EXPECT_EQ(ftp.remote->list("/")->size(), 2U);
}

TEST(FtpSafety, TwoDownloadsDoNotShareAPart) {
  const TempFolder folder;
  FtpPair ftp({.bytes_per_s = 5760});
  ftp.local = open_folder_storage(folder.path()).value();
  put(*ftp.remote, "f", noise(9000));
  put(*ftp.remote, "g", noise(9000, 2));
  FtpClient other(ftp.link.add_station({254, 1}), VirtualLink::to_vehicle);
  other.download("g", ftp.local, "copy", {});
  ftp.link.run_for(500ms);
  EXPECT_THAT(ftp.download("f").message, HasSubstr("another download"));
  ftp.link.run_for(10s);
  EXPECT_EQ(stored(*ftp.local, "copy"), noise(9000, 2));
}

TEST(FtpSafety, AnUploadThatIsCutOffAnywhereLeavesOneWholeFile) {
  for (const bool is_fat : {false, true}) {
    for (int frames = 0; frames < 36; ++frames) {
      SCOPED_TRACE(frames);
      FtpPair ftp({}, replacing_files, fat_or_not(is_fat));
      put(*ftp.remote, "f", noise(700, 2));
      ftp.cut_after(frames);
      const auto done = ftp.upload("f", noise(1000));
      const auto now = stored(*ftp.remote, "f");
      if (done.status != Status::unconfirmed) {
        EXPECT_EQ(now, done ? noise(1000) : noise(700, 2)) << done;
      } else if (!now) {
        EXPECT_THAT(done.message, HasSubstr("may now be called f.old-255-190"));
        EXPECT_EQ(stored(*ftp.remote, "f.old-255-190"), noise(700, 2));
      } else {
        EXPECT_TRUE(now == noise(1000) || now == noise(700, 2));
      }
      ftp.link.filter = nullptr;
      EXPECT_TRUE(ftp.upload("f", noise(1000)));
      EXPECT_EQ(stored(*ftp.remote, "f"), noise(1000));
    }
  }
}

TEST(FtpSafety, ARenameThatFailsOnFatPutsTheOldFileBack) {
  for (const int failing : {0, 1, 2, 3}) {
    const auto card = std::make_shared<FatStorage>();
    card->failing_rename = failing;
    FtpPair ftp({}, replacing_files, card);
    put(*card, "f", noise(700, 2));
    EXPECT_EQ(ftp.upload("f", noise(1000)).status,
              failing == 0 ? Status::confirmed : Status::failed);
    EXPECT_EQ(stored(*card, "f"), failing == 0 ? noise(1000) : noise(700, 2));
    EXPECT_EQ(card->list("/")->size(), 1U);
  }
}

TEST(FtpSafety, CancellingAnUploadAtAnyMomentLeavesTheNameAWholeFile) {
  for (Duration wait = 0ms; wait < 300ms; wait += 10ms) {
    FtpPair ftp({}, replacing_files, fat_or_not(true));
    put(*ftp.remote, "f", noise(700, 2));
    const auto done = ftp.link.await<Transferred>([&](const auto& then) {
      Operation operation = ftp.client.write("f", noise(1000), then);
      ftp.link.run_for(wait);
      operation.cancel();
    });
    EXPECT_EQ(stored(*ftp.remote, "f"), done ? noise(1000) : noise(700, 2)) << done;
  }
}

TEST(FtpSafety, WhatCannotBeRenamedIsWrittenInPlaceOnlyIfNothingIsLost) {
  FtpPair ftp({}, replacing_files);
  const std::string long_name(112, 'n');
  EXPECT_TRUE(ftp.upload(long_name, noise(10)));
  EXPECT_THAT(ftp.upload(long_name, noise(20)).message, HasSubstr("remove the file first"));
  EXPECT_EQ(stored(*ftp.remote, long_name), noise(10));
}

TEST(FtpSafety, AnUploadThatChangesTheVehicleNeedsForceAndIsNeverConfirmed) {
  for (const std::string folder : {"@MISSION", "/@PARAM"}) {
    for (const bool force : {false, true}) {
      FtpPair ftp({}, {.force = force});
      ASSERT_TRUE(ftp.remote->make_folder(folder));
      EXPECT_EQ(ftp.upload(folder + "/f", noise(10)).status,
                force ? Status::unconfirmed : Status::failed);
      EXPECT_EQ(stored(*ftp.remote, folder + "/f"),
                force ? std::optional(noise(10)) : std::nullopt);
    }
  }
}

TEST(FtpSafety, APartOfAnythingElseIsKeptThroughEveryTry) {
  Content patched = noise(20'000);
  patched[1000] ^= 1U;  // Where no sample looks.
  for (const Content& other : {noise(5, 2), noise(20'000, 2), patched}) {
    FtpPair ftp;
    put(*ftp.remote, "f", noise(50'000));
    put(*ftp.local, "copy.part", other);
    for (int tries = 0; tries < 2; ++tries) {
      ftp.cut_after(40);
      EXPECT_FALSE(ftp.download("f"));
      EXPECT_LE(ftp.local->list("/")->size(), 2U);
    }
    ftp.link.filter = nullptr;
    EXPECT_THAT(ftp.download("f").message, HasSubstr("copy.part holds something else"));
    EXPECT_EQ(stored(*ftp.local, "copy"), noise(50'000));
    // A part that seemed to match has grown meanwhile.
    Content kept = stored(*ftp.local, "copy.part").value();
    if (other == patched) kept.resize(other.size());
    EXPECT_EQ(kept, other);
    EXPECT_EQ(ftp.local->list("/")->size(), 2U);
  }
}

TEST(FtpSafety, EachTryLeavesOnePartThatTheNextResumes) {
  FtpPair ftp;
  put(*ftp.remote, "f", noise(50'000));
  put(*ftp.local, "copy.part", noise(5000));
  ftp.cut_after(60);
  EXPECT_FALSE(ftp.download("f"));
  EXPECT_EQ(ftp.local->list("/")->size(), 1U);
  ftp.link.filter = nullptr;
  EXPECT_GT(ftp.download("f").value.kept_bytes, 10'000U);
  EXPECT_EQ(ftp.local->list("/")->size(), 1U);
}

TEST(FtpSafety, ALostCrc32ConfirmsADownloadOnlyIfTheServerStillHasThatSize) {
  enum class Server { ignores_the_request, falls_silent, changes_the_file };
  for (const Server server :
       {Server::ignores_the_request, Server::falls_silent, Server::changes_the_file}) {
    FtpPair ftp;
    put(*ftp.remote, "f", noise(5000));
    bool was_asked = false;
    ftp.link.filter = [&](wire::Frame frame) {
      if (FtpPacket::from(frame)->opcode != FtpOpcode::crc32)
        return !was_asked || server != Server::falls_silent;
      was_asked = true;
      if (server == Server::changes_the_file) put(*ftp.remote, "f", noise(6000));
      return false;
    };
    const auto done = ftp.download("f");
    EXPECT_EQ(bool(done), server == Server::ignores_the_request) << done;
    EXPECT_EQ(stored(*ftp.local, "copy"), done ? std::optional(noise(5000)) : std::nullopt);
    EXPECT_EQ(done.status == Status::unconfirmed, server == Server::falls_silent);
    EXPECT_EQ(stored(*ftp.local, "copy.part") == noise(5000), server == Server::falls_silent);
  }
}

TEST(FtpSafety, AServerThatIgnoresCrc32StillGivesAndTakesFiles) {
  FtpPair ftp({}, replacing_files);
  ftp.link.filter = [](wire::Frame frame) {
    return FtpPacket::from(frame).value().opcode != FtpOpcode::crc32;
  };
  put(*ftp.remote, "f", noise(5000));
  put(*ftp.local, "copy", noise(5000, 2));
  EXPECT_TRUE(ftp.download("f"));
  EXPECT_EQ(stored(*ftp.local, "copy"), noise(5000));
  const auto uploaded = ftp.upload("f", noise(5000, 3));
  EXPECT_TRUE(uploaded) << uploaded;
  EXPECT_THAT(uploaded.message, HasSubstr("no CRC32"));
  EXPECT_EQ(stored(*ftp.remote, "f"), noise(5000, 3));
}

TEST(FtpSafety, AFileThatIsRenamedOntoAnotherTakesItsPermissions) {
  using std::filesystem::perms;
  const TempFolder folder;
  const std::string secret = folder.write("secret", "old");
  std::filesystem::permissions(secret, perms{0600});
  std::filesystem::permissions(folder.write("secret.part", "new"), perms{0644});
  ASSERT_TRUE(open_folder_storage(folder.path()).value()->rename("secret.part", "secret"));
  EXPECT_EQ(std::filesystem::status(secret).permissions(), perms{0600});
}

TEST(FtpSafety, AListingNamesTabsAndCountsWhatPx4Skips) {
  VirtualLink link;
  const Script server(link.vehicle(), ids_of<msg::FileTransferProtocol>(),
                      [&](wire::Frame frame, const Peer& from) {
                        using namespace std::string_view_literals;
                        const FtpPacket request = *FtpPacket::from(frame);
                        FtpPacket reply = request.ack();  // It stays empty for the fifth entry.
                        if (request.offset == 0) reply.set_text("S\0S\0Fa\tb\t7\0S\0"sv);
                        if (request.offset == 5) reply.set_text("Dlast\0"sv);
                        if (request.offset == 6) reply = request.nak(FtpError::end_of_file);
                        link.vehicle().send(from.channel, reply.to(from));
                      });
  FtpClient client(link.ground(), VirtualLink::to_vehicle);
  const auto listed =
      link.await<std::vector<FileEntry>>([&](const auto& then) { client.list("d", then); });
  EXPECT_EQ(listed.value, (std::vector<FileEntry>{{"a\tb", false, 7}, {"last", true}}));
  EXPECT_THAT(listed.message, ::testing::ContainsRegex("name is too long.*1 more, such as links"));
}

// Both replace one file, while each also fetches a file of its own.
TEST(FtpSeeds, TwoClientsAtOnce) {
  int completed = 0;
  for (std::uint64_t seed = 1; seed <= 1000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    FtpPair ftp(harsh(seed), replacing_files, fat_or_not(seed % 2 == 0));
    FtpClient other(ftp.link.add_station({254, 1}), VirtualLink::to_vehicle, replacing_files);
    const Content old = noise(300, seed + 2000);
    const std::vector<Content> contents = {noise(500, seed), noise(500, seed + 1000)};
    put(*ftp.remote, "f", old);
    std::vector<bool> has_been_there(2);
    ftp.link.filter = [&](wire::Frame) {
      const auto now = stored(*ftp.remote, "f");
      EXPECT_TRUE(!now || now == old || now == contents[0] || now == contents[1]);
      for (const std::size_t i : {0, 1})
        has_been_there[i] = has_been_there[i] || now == contents[i];
      return true;
    };
    int ended = 0;
    for (const std::size_t i : {0, 1}) {
      FtpClient& client = i == 0 ? ftp.client : other;
      put(*ftp.remote, std::to_string(i), contents[i]);
      client.read(std::to_string(i), {[&, i](const Outcome<Content>& read) {
                    EXPECT_TRUE(!read || read.value == contents[i]);
                  }});
      client.write("f", contents[i], {[&, i](const Outcome<Transferred>& done) {
                     if (done.status != Status::unconfirmed) {
                       EXPECT_EQ(bool(done), has_been_there[i]) << done;
                     }
                     completed += done ? 1 : 0;
                     ++ended;
                   }});
    }
    ASSERT_TRUE(ftp.link.run_until([&] { return ended == 2; }));
    EXPECT_TRUE(stored(*ftp.remote, "f") || stored(*ftp.remote, "f.old-255-190") ||
                stored(*ftp.remote, "f.old-254-1"));
  }
  EXPECT_GT(completed, 1500);
}

}  // namespace
}  // namespace mavloom::test

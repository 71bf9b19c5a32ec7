#include "mavloom/wire/pack.hpp"

#include "wire/streams.hpp"

namespace mavloom::wire::fixtures {
namespace {

// Two base bytes and two of extensions.
struct Pair {
  static constexpr MessageSpec message_spec{30, 39, 2, 4};
  std::array<std::uint8_t, 4> values{};

  static Pair decode(const std::uint8_t* in) { return {{in[0], in[1], in[2], in[3]}}; }
  void encode(std::uint8_t* out) const { std::copy(values.begin(), values.end(), out); }
};

ByteVector payload_sent(const MessageSpec& spec, const ByteVector& payload, Version version) {
  return bytes_of(pack({{1, 1}, 0, version}, spec, payload).frame().payload());
}

TEST(Pack, LaysOutBothVersions) {
  EXPECT_EQ(heartbeat(7),
            (ByteVector{0xFD, 9, 0, 0, 7, 1, 1, 0, 0, 0, 0, 0, 0, 0, 2, 3, 81, 4, 3, 0xA4, 0xAC}));
  EXPECT_EQ(heartbeat(7, Version::v1),
            (ByteVector{0xFE, 9, 7, 1, 1, 0, 0, 0, 0, 0, 2, 3, 81, 4, 3, 0xFA, 0xAD}));
}

TEST(Pack, TheHeaderReadsBack) {
  for (const auto& [version, spec] : {std::pair{Version::v1, specs[5]}, {Version::v2, specs[7]}}) {
    const FrameBuffer buffer = pack({{200, 190}, 77, version}, spec, ByteVector{1});
    EXPECT_EQ(buffer.frame().version(), version);
    EXPECT_EQ(buffer.frame().source(), (Address{200, 190}));
    EXPECT_EQ(buffer.frame().sequence(), 77);
    EXPECT_EQ(buffer.frame().id(), spec.id);
    EXPECT_FALSE(buffer.frame().is_signed());  // In MAVLink 1 the flags' place holds the sequence.
  }
}

TEST(Pack, Version2TrimsTrailingZerosButKeepsOneByte) {
  EXPECT_EQ(payload_sent(gps_spec, {}, Version::v2), ByteVector{0});
  EXPECT_EQ(payload_sent(gps_spec, ByteVector(52), Version::v2), ByteVector{0});
  for (std::size_t kept = 1; kept <= 40; ++kept) {
    ByteVector trimmed(kept);
    trimmed.back() = 1;
    for (std::size_t zeros = 0; zeros < 20; ++zeros) {
      ASSERT_EQ(payload_sent(data_spec, join(trimmed, ByteVector(zeros)), Version::v2), trimmed);
    }
  }
}

TEST(Pack, Version1CarriesExactlyTheBaseFields) {
  EXPECT_EQ(payload_sent(gps_spec, ByteVector(52, 1), Version::v1), ByteVector(30, 1));
  EXPECT_EQ(payload_sent(gps_spec, {1}, Version::v1), join(ByteVector{1}, ByteVector(29)));
  EXPECT_EQ(payload_sent(gps_spec, {}, Version::v1), ByteVector(30));
}

TEST(Pack, RefusesWhatTheWireCannotCarry) {
  const ByteVector one{1};
  EXPECT_TRUE(pack({{1, 1}, 0, Version::v1}, tunnel_spec, one).empty());
  EXPECT_TRUE(pack({{1, 1}}, MessageSpec{0x1000000, 1, 1, 1}, one).empty());
  EXPECT_TRUE(pack({{256, 1}}, heartbeat_spec, one).empty());
  EXPECT_TRUE(pack({{1, 1}}, data_spec, ByteVector(256, 1)).empty());
  ByteVector room(12);
  EXPECT_EQ(pack(room, {{1, 1}}, heartbeat_spec, one), 0U);
  EXPECT_EQ(pack(room, {{1, 1}, 0, Version::v1}, heartbeat_spec, one), 0U);
  EXPECT_EQ(room, ByteVector(12));
}

TEST(Frame, DecodingFillsInZerosAndIgnoresWhatIsNewer) {
  const auto decoded = [](const ByteVector& payload) {
    return bytes_of(pack({{1, 1}}, Pair::message_spec, payload).frame().as<Pair>().value().values);
  };
  EXPECT_EQ(decoded({1, 2, 3, 4, 5, 6}), (ByteVector{1, 2, 3, 4}));
  EXPECT_EQ(decoded({1, 0, 0, 0}), (ByteVector{1, 0, 0, 0}));
}

TEST(Frame, IsNotDecodedUnderAnotherDefinition) {
  const ByteVector one{1};
  EXPECT_FALSE(pack({{1, 1}}, heartbeat_spec, one).frame().as<Pair>());
  EXPECT_FALSE(pack({{1, 1}}, MessageSpec{30, 40, 2, 4}, one).frame().as<Pair>());
}

TEST(Encoder, NumbersOnlyWhatItSendsAndWraps) {
  Encoder encoder({1, 1}, Version::v1);
  EXPECT_TRUE(encoder.pack(tunnel_spec, ByteVector{1}).empty());
  for (int i = 0; i < 300; ++i) ASSERT_EQ(encoder.pack(Pair{}).frame().sequence(), i % 256);
  encoder.set_version(Version::v2);
  EXPECT_EQ(encoder.pack(tunnel_spec, ByteVector{1}).frame().sequence(), 300 % 256);
}

TEST(Renumbered, GivesAValidFrameOrNone) {
  for (const Version version : {Version::v1, Version::v2}) {
    EXPECT_EQ(bytes_of(renumbered({heartbeat(1, version).data(), &heartbeat_spec}, 2)),
              heartbeat(2, version));
  }
  EXPECT_TRUE(renumbered({unknown_frame().data(), nullptr}, 2).empty());
  EXPECT_TRUE(renumbered({with_signature(heartbeat()).data(), &heartbeat_spec}, 2).empty());
}

TEST(MessageTable, FindsExactlyItsIds) {
  std::size_t found = 0;
  for (MessageId id = 0; id < 70'000; ++id) found += table.find(id) != nullptr ? 1 : 0;
  EXPECT_EQ(found, specs.size() - 1);
  for (const MessageSpec& spec : specs) EXPECT_EQ(table.find(spec.id), &spec);
  for (const MessageId id : {0x123455, 0x123457, 0xFFFFFF}) EXPECT_EQ(table.find(id), nullptr);
}

}  // namespace
}  // namespace mavloom::wire::fixtures

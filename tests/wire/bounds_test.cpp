// The fast paths load wide windows. Here a byte touched outside the caller's buffer is a crash.
#include <sys/mman.h>
#include <unistd.h>

#include <stdexcept>

#include "wire/routines.hpp"
#include "wire/streams.hpp"

namespace mavloom::wire::fixtures {
namespace {

enum class Edge : std::uint8_t { front, back };

/// A page between two that cannot be touched.
class GuardedPage {
 public:
  GuardedPage() {
    if (base_ == MAP_FAILED || ::mprotect(page(), size_, PROT_READ | PROT_WRITE) != 0) {
      throw std::runtime_error("cannot map guard pages");
    }
  }
  GuardedPage(const GuardedPage&) = delete;
  GuardedPage& operator=(const GuardedPage&) = delete;
  ~GuardedPage() { ::munmap(base_, 3 * size_); }

  /// A copy of `bytes` that lies against a guard.
  std::span<std::uint8_t> place(Bytes bytes, Edge edge) {
    std::uint8_t* at = page() + (edge == Edge::front ? 0 : size_ - bytes.size());
    return {at, std::copy(bytes.begin(), bytes.end(), at)};
  }

 private:
  std::uint8_t* page() { return static_cast<std::uint8_t*>(base_) + size_; }

  std::size_t size_ = ::sysconf(_SC_PAGESIZE);
  void* base_ = ::mmap(nullptr, 3 * size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

class Bounds : public testing::TestWithParam<std::tuple<ChecksumPath, Edge>> {
 protected:
  ChecksumPath path_ = std::get<0>(GetParam());
  Edge edge_ = std::get<1>(GetParam());
  GuardedPage page_;
  Random random_{9};
};

TEST_P(Bounds, CheckingStaysInsideTheWindow) {
  for (std::size_t length = 1; length <= max_payload_size; ++length) {
    const FrameBuffer frame = pack({{1, 1}}, data_spec, ByteVector(length, 0xA5));
    for (std::size_t offset = 0; offset <= 66; ++offset) {
      ByteVector bytes(offset + frame.bytes().size(), 0xFF);
      std::copy_n(frame.bytes().data(), frame.bytes().size(), &bytes[offset]);
      ASSERT_EQ(check_frame(page_.place(bytes, edge_), offset, table, path_).status,
                FrameStatus::valid);
      bytes.resize(offset + random_() % frame.bytes().size());
      ASSERT_EQ(check_frame(page_.place(bytes, edge_), offset, table, path_).status,
                FrameStatus::incomplete);
    }
  }
}

TEST_P(Bounds, ParsingStaysInsideTheBlock) {
  Frames sent(3000);
  for (ByteVector& frame : sent) frame = random_frame(random_);
  const ByteVector largest = bytes_of(pack({{1, 1}}, data_spec, ByteVector(255, 1)));
  for (std::size_t i = 0; i < sent.size(); i += 3) sent[i] = with_signature(largest);
  const ByteVector stream = concatenated(sent);

  Parser parser(table, path_);
  Frames delivered;
  for (Bytes rest = stream; !rest.empty();) {
    const std::size_t size = std::min<std::size_t>(1 + random_() % 900, rest.size());
    parser.feed(page_.place(rest.first(size), edge_),
                [&](Frame frame) { delivered.push_back(bytes_of(frame)); });
    rest = rest.subspan(size);
  }
  EXPECT_TRUE(delivered == sent);
}

TEST_P(Bounds, PackingStaysInsideThePayloadAndTheFrame) {
  GuardedPage output;
  for (std::size_t length = 0; length <= max_payload_size; ++length) {
    const ByteVector payload = tricky_bytes(random_, length);
    const FrameBuffer expected = pack({{1, 1}}, data_spec, payload);
    const auto out = output.place(ByteVector(expected.bytes().size()), edge_);
    ASSERT_EQ(routines_for(path_).pack_v2(out, {{1, 1}}, data_spec, page_.place(payload, edge_)),
              out.size());
    ASSERT_EQ(bytes_of(out), bytes_of(expected));
    ASSERT_EQ(check_frame(out, 0, table, ChecksumPath::portable).status, FrameStatus::valid);
  }
}

INSTANTIATE_TEST_SUITE_P(EveryPath, Bounds,
                         testing::Combine(testing::ValuesIn(available_paths()),
                                          testing::Values(Edge::front, Edge::back)));

}  // namespace
}  // namespace mavloom::wire::fixtures

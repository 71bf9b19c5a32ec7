#include "mavloom/base/archive.hpp"

// These take the place of base/archive.cpp in `mavloom-routerd`. Only a replay could need them, and
// libarchive with the libraries that it loads would double the router's memory.
namespace mavloom::base {
namespace {

auto refuse_unpacking() {
  return fail(ErrorCode::unsupported, "it is packed: replay it with 'mavloom route', or unpack it");
}

}  // namespace

class ArchiveReader::State {};

// NOLINTBEGIN(readability-convert-member-functions-to-static, performance-unnecessary-value-param)
ArchiveReader::ArchiveReader(std::uint64_t /*packed_size*/, ReadPacked /*read*/) {}
ArchiveReader::~ArchiveReader() = default;
Result<std::optional<ArchiveReader::Member>> ArchiveReader::next_member() {
  return refuse_unpacking();
}
Result<std::string_view> ArchiveReader::read() { return refuse_unpacking(); }
bool ArchiveReader::is_cut_short() const { return false; }
// NOLINTEND(readability-convert-member-functions-to-static, performance-unnecessary-value-param)

Result<std::vector<UnpackedFile>> unpack(std::string_view /*packed*/, std::size_t /*max_bytes*/) {
  return refuse_unpacking();
}

}  // namespace mavloom::base

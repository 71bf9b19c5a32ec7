#include "log/events/carried_metadata.hpp"

#include <algorithm>
#include <iterator>

#include "log/bytes.hpp"
#include "mavloom/messages/component_information.hpp"
#include "mavloom/messages/component_metadata.hpp"
#include "mavloom/messages/file_transfer_protocol.hpp"

namespace mavloom::log {
namespace {

// These bound the memory and the time that any log can take. A vehicle has four files, 0.1 MiB in
// all.
constexpr std::size_t max_carried_bytes = std::size_t{32} << 20U;
constexpr std::size_t max_carried_files = 64;
constexpr std::size_t max_carried_transfers = 256;
constexpr std::size_t max_log_catalogues = 256;

// These are the offsets in an FTP packet, and the opcodes that matter here.
constexpr std::size_t ftp_opcode_at = 3;
constexpr std::size_t ftp_size_at = 4;
constexpr std::size_t ftp_request_at = 5;
constexpr std::size_t ftp_offset_at = 8;
constexpr std::size_t ftp_data_at = 12;
constexpr std::uint8_t ftp_open_to_read = 4;
constexpr std::uint8_t ftp_read = 5;
constexpr std::uint8_t ftp_burst = 15;
constexpr std::uint8_t ftp_ack = 128;

}  // namespace

void CarriedMetadata::see(const Record& record) {
  if (const auto frame = record.frame()) see(*frame, record.offset);
}

void CarriedMetadata::see(wire::Frame frame, std::uint64_t offset) {
  if (const auto ftp = frame.as<msg::FileTransferProtocol>())
    return see_ftp_reply({frame.source(), frame.target()}, ftp->payload);
  std::uint32_t crc = 0;
  if (const auto metadata = frame.as<msg::ComponentMetadata>()) crc = metadata->file_crc;
  if (const auto older = frame.as<msg::ComponentInformation>())
    crc = older->general_metadata_file_crc;
  if (crc != 0) general_crcs_[frame.source()][offset] = crc;
}

bool CarriedMetadata::is_full() const { return held_bytes_ > max_carried_bytes; }

// Files are rebuilt from the replies alone, since many stations do not record what they send.
void CarriedMetadata::see_ftp_reply(const Route& route, wire::Bytes packet) {
  if (packet[ftp_opcode_at] != ftp_ack) return;
  const std::uint8_t request = packet[ftp_request_at];
  if (request == ftp_open_to_read) {
    transfers_.erase(route);
    const std::size_t size = log::load<std::uint32_t>(&packet[ftp_data_at]);
    if (size <= autopilot::max_metadata_bytes && transfers_.size() < max_carried_transfers)
      transfers_[route].size = size;
    return;
  }
  const auto found = transfers_.find(route);
  if (found == transfers_.end() || (request != ftp_read && request != ftp_burst)) return;
  Transfer& transfer = found->second;
  const std::size_t offset = log::load<std::uint32_t>(&packet[ftp_offset_at]);
  const std::string_view data = as_text(packet.subspan(ftp_data_at)).substr(0, packet[ftp_size_at]);
  const bool is_another_file = offset == 0 && !data.starts_with('{') && !data.starts_with('\xFD');
  if (is_another_file || !take_budget(packet.size())) {
    transfers_.erase(found);
    return;
  }

  transfer.chunks[offset] = data;
  for (auto next = transfer.chunks.begin();
       next != transfer.chunks.end() && next->first <= transfer.bytes.size();
       next = transfer.chunks.erase(next)) {
    const std::size_t known = transfer.bytes.size() - next->first;
    if (known < next->second.size()) transfer.bytes.append(next->second, known);
  }
  if (transfer.bytes.size() < transfer.size) return;
  keep(route.first, std::move(transfer.bytes));
  transfers_.erase(found);
}

bool CarriedMetadata::take_budget(std::size_t bytes) {
  held_bytes_ += bytes;
  return held_bytes_ <= max_carried_bytes;
}

void CarriedMetadata::keep(wire::Address source, std::string file) {
  const bool is_known = std::ranges::any_of(files_, [&](const CarriedFile& known) {
    return known.source == source && known.bytes == file;
  });
  if (!is_known && files_.size() < max_carried_files) files_.push_back({source, std::move(file)});
}

const autopilot::EventCatalogue& CarriedMetadata::catalogue_at(wire::Address source,
                                                               std::uint64_t offset) {
  std::uint32_t general_crc = 0;
  if (const auto named = general_crcs_.find(source); named != general_crcs_.end()) {
    // The last checksum before the event counts. Failing that the first does, since a station may
    // ask for it only once it has an event.
    const auto after = named->second.upper_bound(offset);
    general_crc = (after == named->second.begin() ? after : std::prev(after))->second;
  }
  const std::pair key(source, general_crc);
  if (const auto known = catalogues_.find(key); known != catalogues_.end()) return known->second;
  if (catalogues_.size() == max_log_catalogues) return none_;
  return catalogues_[key] = load(source, general_crc);
}

std::optional<std::string> CarriedMetadata::find(std::uint32_t crc) const {
  for (const CarriedFile& file : files_) {
    if (autopilot::matches_crc(file.bytes, crc)) return file.bytes;
  }
  return find_elsewhere_ ? find_elsewhere_(crc) : std::nullopt;
}

autopilot::EventCatalogue CarriedMetadata::load(wire::Address source,
                                                std::uint32_t general_crc) const {
  const auto general = general_crc == 0 ? std::nullopt : find(general_crc);
  const auto named = autopilot::read_general_metadata(general.value_or(std::string()));
  for (const auto& entry : named.value_or(std::vector<autopilot::MetadataFile>())) {
    if (entry.type != msg::CompMetadataType::events || !entry.crc) continue;
    return autopilot::EventCatalogue::read(find(*entry.crc).value_or(std::string()))
        .value_or(none_);
  }
  // No checksum names the catalogue, so any that this vehicle sent will do.
  for (const CarriedFile& file : files_) {
    if (file.source != source) continue;
    if (auto catalogue = autopilot::EventCatalogue::read(file.bytes)) return *catalogue;
  }
  return none_;
}

}  // namespace mavloom::log

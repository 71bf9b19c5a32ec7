#include "mavloom/base/file_format.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "mavloom/base/encoding.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::base {
namespace {

using namespace std::string_view_literals;
using FileKind = FileFormat::Kind;

struct Signature {
  std::string_view bytes;
  std::string_view name;
  FileKind kind = FileKind::other;
  std::size_t offset = 0;
  std::string_view also{};  // These bytes must be somewhere in the start too.

  bool matches(std::string_view start) const {
    return start.size() >= offset && start.substr(offset).starts_with(bytes) &&
           start.find(also) != std::string_view::npos;
  }
};

constexpr std::string_view zip_magic = "PK\x03\x04";
constexpr std::size_t zip_first_name_offset = 30;
constexpr std::string_view office_name = "a spreadsheet or another office document";

// The first row that matches counts. A tar archive begins with a name, which may be anything.
constexpr Signature certain_signatures[] = {
    {"ustar", "a tar archive", FileKind::packed, 257},
    {"ULog\x01\x12\x35", "a PX4 flight log (ULog)", FileKind::flight_log},
    {"ULogEnc", "an encrypted ULog, which PX4's tools can decrypt"},
    {"\xA3\x95\x80", "an old PX4 flight log (.px4log)", FileKind::flight_log, 0, "StartTime\0"sv},
    {"\xA3\x95\x80", "an ArduPilot flight log (DataFlash)", FileKind::flight_log},
    {"[Content_Types].xml", office_name, FileKind::other, zip_first_name_offset, zip_magic},
    {"_rels/.rels", office_name, FileKind::other, zip_first_name_offset, zip_magic},
    {"docProps/", office_name, FileKind::other, zip_first_name_offset, zip_magic},
    {"xl/", office_name, FileKind::other, zip_first_name_offset, ".xml"},
    {"mimetypeapplication/vnd.oasis", office_name, FileKind::other, zip_first_name_offset},
    {"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", office_name},
    {"{\\rtf1", "an RTF document"},
    {zip_magic, "a zip archive", FileKind::packed},
    {"PK\x05\x06", "a zip archive", FileKind::packed},
    {"PK\x07\x08", "one part of a split zip archive"},
    {"\x1F\x8B\x08", "a gzip file", FileKind::packed},
    {"\xFD\x37zXZ\0"sv, "an xz file", FileKind::packed},
    {"1AY&SY", "a bzip2 file", FileKind::packed, 4, "BZh"},
    {"\x28\xB5\x2F\xFD", "a Zstandard file", FileKind::packed},
    {"\x50\x2A\x4D\x18", "a Zstandard file", FileKind::packed},
    {"\x04\x22\x4D\x18", "an LZ4 file", FileKind::packed},
    {"\x02\x21\x4C\x18", "an LZ4 file", FileKind::packed},
    {"7z\xBC\xAF\x27\x1C", "a 7-Zip archive", FileKind::packed},
    {"Rar!\x1A\x07", "a RAR archive"},
    {"LZIP\x01", "an lzip file"},
    {"\x89LZO\0\r\n"sv, "an lzop file"},
    {"sNaPpY", "a Snappy file", FileKind::other, 4},
    {"\x1F\x9D\x90", "a file from `compress` (.Z)"},
    {"MSCF\0\0\0\0"sv, "a Windows cabinet archive"},
    {"070701", "a cpio archive"},
    {"%PDF-", "a PDF document"},
    {"\x89PNG\r\n", "a PNG image"},
    {"GIF87a", "a GIF image"},
    {"GIF89a", "a GIF image"},
    {"II*\0\x08\0"sv, "a TIFF image"},
    {"MM\0*\0\0"sv, "a TIFF image"},
    {"\xFF\xD8\xFF", "a JPEG image"},
    {"WEBP", "a WebP image", FileKind::other, 8, "RIFF"},
    {"RIFF", "a video or a sound recording"},
    {"\x1A\x45\xDF\xA3", "a video"},
    {"ftyp", "a video or a photo", FileKind::other, 4},
    {"\xD4\xC3\xB2\xA1", "a network capture (pcap)"},
    {"\xA1\xB2\xC3\xD4", "a network capture (pcap)"},
    {"\x4D\x3C\xB2\xA1", "a network capture (pcap)"},
    {"\xA1\xB2\x3C\x4D", "a network capture (pcap)"},
    {"\x4D\x3C\x2B\x1A", "a network capture (pcapng)", FileKind::other, 8, "\n\r\r\n"},
    {"#ROSBAG V", "a ROS bag"},
    {"\x89MCAP", "an MCAP recording"},
    {"SQLite format 3", "an SQLite database, such as a ROS 2 bag"},
    {"H Product:Blackbox", "a Betaflight or INAV blackbox log"},
    {"DJI_LOG_V", "a DJI flight log"},
    {"BUILD ", "a DJI flight log", FileKind::other, 16, "\0\0\0\0"sv},
    {"MATLAB 5.0 MAT", "a MATLAB file"},
    {"MATLAB 7.3 MAT", "a MATLAB file"},
    {"\x89HDF\r\n", "an HDF5 file"},
    {"PAR1\x15", "a Parquet table"},
    {"ARROW1\0"sv, "an Arrow table"},
    {"\x93NUMPY", "a NumPy array"},
    {"LASF\0"sv, "a LAS point cloud"},
    {"\0\0\x27\x0A\0\0\0\0"sv, "a shapefile"},
    {"\177ELF", "a program or a firmware image (ELF)"},
    {"MZ", "a Windows program", FileKind::other, 0, "DOS mode"},
    {"cC\x03\0"sv, "an ArduPilot crash dump"},
    {"DfuSe\x01", "a firmware image (DFU)"},
    {"UF2\nWQ", "a firmware image (UF2)"},
    {"L\0\0\0\x01\x14\x02\0"sv, "a Windows shortcut, and not the file that it points to"},
    {"\0\x05\x16\x07\0\x02"sv, "the attributes that macOS keeps beside a file"},
    {"Bud1", "a folder's settings from macOS", FileKind::other, 4},
    {"version https://git-lfs", "a Git LFS pointer, which `git lfs pull` replaces by the file"},
    {"/annex/objects/", "a git-annex pointer, which `git annex get` replaces by the file"},
};

// A dump of a serial port may begin with these too.
constexpr Signature likely_signatures[] = {
    {"\x5D\0\0"sv, "an LZMA file"},
    {"PA\x06\0"sv, "an image of ArduPilot's parameter storage"},
    {"\xB5\x62", "a u-blox receiver's log (UBX)"},
    {"\xAA\x44\x12", "a NovAtel receiver's log"},
    {"\xD3\0"sv, "a stream of RTCM corrections"},
    {"\0\0\0\0\x90\x01"sv, "a DJI flight record", FileKind::other, 4},
    {"\0\0\0\0\xB4\x01"sv, "a DJI flight record", FileKind::other, 4},
    {"\0\0\0\0\x36\0\0\0\x28"sv, "a BMP image", FileKind::other, 6, "BM"},
    {"RINEX VERSION", "a RINEX file of satellite observations", FileKind::other, 60},
};

// These are compared with text in lower case, without the space before it.
constexpr Signature text_signatures[] = {
    {"fmt", "an ArduPilot flight log (DataFlash text)", FileKind::flight_log, 0, "bbnnz"},
    {"qgc wpl", "a mission (.waypoints)", FileKind::mission},
    {"# onboard parameters", "a parameter file", FileKind::parameters},
    {"{", "a firmware image (.apj)", FileKind::other, 0, "\"apjfwv1\""},
    {"{", "a firmware image (.px4)", FileKind::other, 0, "\"px4fwv1\""},
    {"{", "a QGroundControl plan", FileKind::mission, 0, "\"plan\""},
    {"{", "a GeoJSON file", FileKind::json, 0, "\"coordinates\""},
    {"{", "a JSON file", FileKind::json, 0, "\""},
    {"[", "a JSON file", FileKind::json, 0, "\":"},
    {"<", "a web page (HTML)", FileKind::other, 0, "<!doctype html"},
    {"<", "a KML file", FileKind::kml, 0, "<kml"},
    {"<", "a GPX file", FileKind::xml, 0, "<gpx"},
    {"<", "a web page (HTML)", FileKind::other, 0, "<html"},
    {"<", "an SVG image", FileKind::xml, 0, "<svg"},
    {"<", "an INAV or MultiWii mission", FileKind::xml, 0, "<missionitem "},
    {"<?xml", "an XML file", FileKind::xml},
    {"<", "an XML file", FileKind::xml, 0, "</"},
    {"$g", "a GPS receiver's log (NMEA)", FileKind::other, 0, "*"},
    {":02000004", "a firmware image (Intel HEX)"},
    {"", "a Betaflight configuration", FileKind::other, 0, "# betaflight /"},
    {"", "an INAV configuration", FileKind::other, 0, "# inav/"},
    {"", "a Betaflight or INAV blackbox log", FileKind::other, 0, "h product:blackbox"},
    {"loopiteration,", "a CSV table from a blackbox log"},
    {"latitude,longitude,altitude(", "a Litchi CSV file"},
    {"time(millisecond),", "a CSV table from a DJI flight log"},
    {"date,time,", "a CSV table, such as a transmitter's telemetry log"},
    {"timestamp,", "a CSV table, such as one exported from a log"},
    {"time_us,epoch,", "a CSV table exported from a log"},
};

template <std::size_t Count>
std::optional<FileFormat> first_match(const Signature (&signatures)[Count], std::string_view start,
                                      bool is_certain) {
  for (const Signature& each : signatures) {
    if (each.matches(start)) return FileFormat{each.kind, each.name, is_certain};
  }
  return std::nullopt;
}

// Whether MAVLink frames follow each other from the start, each behind `stamp_size` bytes.
bool begins_with_frames(std::string_view start, std::size_t stamp_size) {
  constexpr int frames_wanted = 3;
  constexpr std::size_t overhead_v1 = 8;
  constexpr std::size_t overhead_v2 = 12;
  constexpr std::size_t signature_size = 13;
  const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(start[at]); };
  std::size_t at = stamp_size;
  for (int frame = 0; frame < frames_wanted; ++frame) {
    if (at + 3 > start.size() || (byte(at) != 0xFD && byte(at) != 0xFE)) return false;
    const std::size_t signature = (byte(at + 2) & 1U) * signature_size;
    at += byte(at + 1) + (byte(at) == 0xFE ? overhead_v1 : overhead_v2 + signature) + stamp_size;
  }
  return true;
}

// An STM32's image begins with the address of its stack in RAM, and then with those of handlers in
// flash memory. Its name ends in .bin, as a DataFlash log's does.
bool begins_with_vector_table(std::string_view start) {
  constexpr char ram_page = 0x20;
  constexpr char flash_page = 0x08;
  return start.size() >= 16 && (start[3] & 0xE0) == ram_page && start[7] == flash_page &&
         start[11] == flash_page && start[15] == flash_page;
}

// Whether every whole line but the comments is a name in capitals and a number.
bool is_parameter_list(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  lines.pop_back();
  std::erase_if(lines, [](auto line) { return trim(line).empty() || line.starts_with('#'); });
  return !lines.empty() && std::ranges::all_of(lines, [](std::string_view line) {
    const std::size_t name_end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    const std::size_t value = line.find_first_not_of(" \t,=", name_end);
    return line[0] >= 'A' && name_end > 0 && value != std::string_view::npos && value > name_end &&
           parse_number(trim(line.substr(value, line.find('#', value) - value)));
  });
}

}  // namespace

std::optional<FileFormat> identify_format(std::string_view start) {
  constexpr std::size_t tlog_stamp_size = 8;
  start = start.substr(0, identifying_bytes);
  if (const auto format = first_match(certain_signatures, start, true)) return format;
  if (begins_with_frames(start, tlog_stamp_size))
    return FileFormat{FileKind::flight_log, "a telemetry log (tlog)"};
  if (begins_with_frames(start, 0))
    return FileFormat{FileKind::flight_log, "a raw capture of MAVLink frames"};
  if (const auto format = first_match(likely_signatures, start, false)) return format;
  if (begins_with_vector_table(start)) return FileFormat{FileKind::other, "a firmware image"};
  const std::string text = normalize_text(start);
  if (const auto format = first_match(text_signatures, to_lower(trim(text)), false)) return format;
  if (is_parameter_list(text)) return FileFormat{FileKind::parameters, "a parameter file"};
  return std::nullopt;
}

bool is_packed(std::string_view start) {
  const auto format = first_match(certain_signatures, start.substr(0, identifying_bytes), true);
  return format && format->kind == FileKind::packed;
}

}  // namespace mavloom::base

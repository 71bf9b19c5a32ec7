#include "export/random_logs.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "mavloom/dialect/dialect.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/wire/pack.hpp"

namespace mavloom::exports {
namespace {

constexpr unsigned record_count = 120;

// Half of the bytes are zero, so that numbers of every length, and short texts, are common.
std::string random_bytes(std::mt19937& random, std::size_t count) {
  std::string bytes(count, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() % 2 == 0 ? 0 : random());
  return bytes;
}

std::string damaged(std::string bytes, std::mt19937& random) {
  const std::size_t half = bytes.size() / 2;
  for (int i = 0; i < 3; ++i) bytes.insert(half + random() % half, 1 + random() % 20, '\x01');
  return bytes;
}

}  // namespace

std::string random_dataflash(std::mt19937& random) {
  struct Type {
    std::string_view name;
    std::string_view format;
    std::size_t size;
  };
  constexpr std::array<Type, 5> types{{{"INT", "bBhHiIqQM", 31},
                                       {"REAL", "fdgcCeEL", 30},
                                       {"TEXT", "nNZ", 84},
                                       {"LIST", "Ba", 65},
                                       {"INT", "f", 4}}};
  const auto padded = [](std::string_view text, std::size_t size) {
    return std::string(text).append(size - text.size(), '\0');
  };
  std::string bytes;
  for (char id = 0; const Type& type : types) {
    bytes += {'\xA3', '\x95', '\x80', id++, static_cast<char>(type.size + 3)};
    bytes += padded(type.name, 4) + padded(type.format, 16) + padded("A,B,C,D,E,F,G,H,I", 64);
  }
  for (unsigned i = 0; i < record_count; ++i) {
    const std::size_t id = random() % types.size();
    bytes += {'\xA3', '\x95', static_cast<char>(id)};
    bytes += random_bytes(random, types[id].size);
  }
  return damaged(bytes, random);
}

std::string random_tlog(std::mt19937& random) {
  const auto specs = dialect::Dialect::builtin().table().specs();
  std::array<const wire::MessageSpec*, 5> chosen{};
  for (auto& spec : chosen) spec = &specs[random() % specs.size()];
  std::string bytes;
  for (unsigned i = 0; i < record_count; ++i) {
    const wire::MessageSpec& spec = *chosen[random() % chosen.size()];
    const std::string start = random_bytes(random, 1 + random() % spec.full_length);
    std::vector<std::uint8_t> payload(start.begin(), start.end());
    payload.resize(spec.full_length);
    const wire::Address sender{1 + i % 3, 1};
    log::append_tlog_record(bytes, wire::pack({sender}, spec, payload).frame(),
                            WallTime(std::chrono::seconds(1'700'000'000 + i)));
  }
  return damaged(bytes, random);
}

std::string random_ulog(std::mt19937& random) {
  std::string bytes;
  log::UlogWriter writer(bytes, 0);
  EXPECT_TRUE(writer.define("topic", "uint64_t timestamp;float[2] q;int32_t n;"));
  const std::array topics{writer.subscribe("topic").value(), writer.subscribe("topic", 1).value()};
  std::normal_distribution<float> real;
  for (unsigned i = 0; i < record_count; ++i) {
    EXPECT_TRUE(writer.write(topics[random() % 2], {1000 * i, real(random), real(random),
                                                    static_cast<std::int32_t>(random())}));
  }
  return damaged(bytes, random);
}

std::string random_text_log(std::mt19937& random) {
  std::string text =
      "FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns\n"
      "FMT, 1, 15, ATT, Qf, TimeUS,Roll\n"
      "FMT, 2, 75, MSG, QZ, TimeUS,Message\n";
  std::normal_distribution<double> real;
  for (unsigned i = 0; i < record_count; ++i) {
    const std::string time = ", " + std::to_string(1000 * i) + ", ";
    text += random() % 2 == 0 ? "ATT" + time + std::to_string(real(random))
                              : "MSG" + time + std::string(random() % 400, '"');
    text += '\n';
  }
  return damaged(text, random);
}

}  // namespace mavloom::exports

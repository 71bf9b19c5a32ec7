#include <bit>
#include <cmath>
#include <map>

#include "log/bytes.hpp"
#include "log/contents/named_fields.hpp"
#include "log/contents/quick_pass.hpp"
#include "log/tlog/heartbeat.hpp"
#include "log/ulog/messages.hpp"
#include "log/ulog/parser.hpp"
#include "mavloom/log/place.hpp"

namespace mavloom::log {
namespace {

// MAV_PARAM_TYPE counts from 1: unsigned then signed, of 8, 16, 32 and 64 bits, then the reals.
std::optional<StoredType> integer_type(std::int64_t parameter_type) {
  if (parameter_type < 1 || parameter_type > 6) return std::nullopt;
  return static_cast<StoredType>(static_cast<int>(StoredType::uint8) + parameter_type - 1);
}

// A sender puts an integer into a float either bytewise or by a cast. Which one shows only once the
// whole log has been seen.
class ReportedParameters {
 public:
  void see(const Record& record) {
    const std::string_view name = record.type->name;
    if (tells_sender_kind(name)) {
      const SenderKind kind(*record.frame());
      if (kind.is_px4() || kind.is_ardupilot()) senders_[*record.source].claim = kind.is_px4();
    } else if (name == "PARAM_VALUE") {
      see_value(record);
    }
  }

  std::vector<LoggedParameter> decode() {
    std::vector<LoggedParameter> parameters;
    for (Report& report : reports_) {
      const Sender& sender = senders_[*report.parameter.place.source];
      const bool is_bytewise = report.type && sender.claim.value_or(sender.has_no_cast);
      report.parameter.value =
          decode_number(is_bytewise ? *report.type : StoredType::float32, report.bytes.data(), 1)
              .number();
      parameters.push_back(std::move(report.parameter));
    }
    return parameters;
  }

 private:
  struct Sender {
    std::optional<bool> claim;  // It is true if its autopilot sends bytewise.
    bool has_no_cast = false;   // An integer came that no cast would give.
  };
  struct Report {
    LoggedParameter parameter;
    std::optional<StoredType> type;
    std::array<std::uint8_t, 4> bytes;
  };

  void see_value(const Record& record) {
    const std::string_view name = text_named(record, "param_id");
    if (name == "_HASH_CHECK") return;  // This is PX4's checksum, and no parameter.
    Report report{{place_of(record), std::string(name)},
                  integer_type(integer_named(record, "param_type"))};
    report.parameter.is_integer = report.type.has_value();
    for (std::size_t i = 0; i < report.bytes.size(); ++i)
      report.bytes[i] = record.frame()->payload_byte(i);
    const auto cast = std::bit_cast<float>(report.bytes);
    if (report.type && (cast != std::trunc(cast) || std::abs(cast) > 0x1p32F)) {
      senders_[*record.source].has_no_cast = true;
    }
    reports_.push_back(std::move(report));
  }

  std::map<wire::Address, Sender> senders_;
  std::vector<Report> reports_;
};

std::vector<LoggedParameter> without_repeats(std::vector<LoggedParameter> all) {
  std::vector<LoggedParameter> news;
  std::map<std::pair<std::optional<wire::Address>, std::string>, double> latest;
  for (LoggedParameter& parameter : all) {
    if (parameter.name.empty()) continue;
    const auto [found, is_first] =
        latest.try_emplace({parameter.place.source, parameter.name}, parameter.value);
    if (!is_first) {
      const double previous = std::exchange(found->second, parameter.value);
      if (previous == parameter.value || (std::isnan(previous) && std::isnan(parameter.value)))
        continue;
      parameter.previous = previous;
    }
    news.push_back(std::move(parameter));
  }
  return news;
}

class ParameterGatherer final : public Gatherer<std::vector<LoggedParameter>> {
 public:
  explicit ParameterGatherer(const Reader& reader) : format_(reader.format()) {}

  void see(const Entry& entry) override {
    if (format_ == Format::ulog) {
      if (entry.kind == Entry::Kind::header) see_ulog_header(entry);
      has_records_ = has_records_ || entry.kind == Entry::Kind::record;
      // Damage before the first record may have taken a default with it.
      if (entry.kind == Entry::Kind::damage && !has_records_) lists_all_defaults_ = false;
    } else if (entry.kind == Entry::Kind::record) {
      if (is_telemetry(format_)) return reported_.see(entry.record);
      if (std::string_view(entry.record.type->name) == "PARM") see_parm(entry.record);
    }
  }

  std::vector<LoggedParameter> finish() override {
    if (is_telemetry(format_)) logged_ = reported_.decode();
    // Only some of a parameter's records give its default, and not always the first.
    for (LoggedParameter& parameter : logged_) {
      if (lists_all_defaults_) defaults_.try_emplace(parameter.name, parameter.value);
      if (parameter.default_value) continue;
      for (const Defaults* known : {&system_defaults_, &defaults_}) {
        const auto found = known->find(parameter.name);
        if (found != known->end()) parameter.default_value = found->second;
      }
    }
    return without_repeats(std::move(logged_));
  }

 private:
  using Defaults = std::map<std::string, double, std::less<>>;

  void see_parm(const Record& record) {
    const auto value = record.value("Value");
    if (!value || value->is_text()) return;
    // A text log's doubtful record is kept. It is only a last line without a line break, as editors
    // leave it.
    if (record.is_doubtful && format_ == Format::dataflash_bin) return;
    LoggedParameter parameter{place_of(record), std::string(text_named(record, "Name")),
                              value->number()};
    if (const auto usual = record.value("Default"); usual && !std::isnan(usual->number())) {
      parameter.default_value = defaults_[parameter.name] = usual->number();
    }
    logged_.push_back(std::move(parameter));
  }

  void see_ulog_header(const Entry& entry) {
    constexpr unsigned default_parameters_flag = 1;
    constexpr unsigned airframe_default_flag = 2;
    const char letter = ulog::letter_of(entry);
    if (letter == 'B' && !entry.record.payload.empty())
      lists_all_defaults_ = (entry.record.payload[0] & default_parameters_flag) != 0;
    if ((letter != 'P' && letter != 'Q') || entry.record.is_doubtful) return;
    const auto pair = ulog::parse_key_value(letter, entry.record.payload);
    std::string name(pair->key.name);
    const double value = pair->number().number();
    if (letter == 'P') {
      logged_.push_back(
          {place_of(entry.record), std::move(name), value, pair->type < StoredType::float16});
    } else {
      ((pair->flags & airframe_default_flag) != 0 ? defaults_ : system_defaults_)[name] = value;
    }
  }

  Format format_;
  ReportedParameters reported_;
  std::vector<LoggedParameter> logged_;
  Defaults defaults_;         // In a ULog, these are the airframe's.
  Defaults system_defaults_;  // They count only where the airframe's default is not known.
  // A ULog may promise to list every default that differs from its parameter's first value.
  bool lists_all_defaults_ = false;
  bool has_records_ = false;
};

}  // namespace

std::vector<LoggedParameter> read_parameters(const Reader& reader) {
  return gather_from<ParameterGatherer>(reader);
}

std::unique_ptr<Gatherer<std::vector<LoggedParameter>>> parameter_gatherer(const Reader& reader) {
  return std::make_unique<ParameterGatherer>(reader);
}

}  // namespace mavloom::log

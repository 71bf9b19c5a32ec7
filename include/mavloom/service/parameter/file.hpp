#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/service/parameter/value.hpp"
#include "mavloom/wire/address.hpp"

namespace mavloom::service {

/// A row of a file that no vehicle could take.
struct SkippedRow {
  std::string name;     ///< Its first cell.
  std::string message;  ///< The file, the line and the cause, worded for a person.
  /// It was meant as a setting, which is now lacking. PX4's `_HASH_CHECK` is none.
  bool is_setting = true;
};

struct ParameterFile {
  /// In the file's order, each name once. Where the file gives no type, a value is a real64,
  /// or a 64-bit integer if that alone keeps its digits.
  std::vector<Parameter> parameters;
  /// What was skipped or replaced in reading the file, worded for a person.
  std::vector<std::string> notes;
  /// Each one's message is among the notes too.
  std::vector<SkippedRow> skipped;
};

struct IncludedFile {
  std::string name;  ///< It is the same however the file was reached, so that a circle shows.
  std::string bytes;
};

/// Gives the file that the one named `including` asks for with `@include PATH`.
using IncludeReader =
    std::function<Result<IncludedFile>(std::string_view including, std::string_view path)>;

/// Reads the formats of Mission Planner, MAVProxy and QGroundControl, and ArduPilot's defaults and
/// param.pck, telling them by content. Of a file that holds several components it takes
/// `component`, or if that is empty all, naming those beside the autopilot as "100/NAME". An error
/// gives `name`, the line and the cause. Without `include`, an `@include` is an error.
/// `node::read_parameter_file` takes a path.
Result<ParameterFile> parse_parameters(std::string_view bytes, std::string_view name,
                                       std::optional<std::uint8_t> component = 1,
                                       const IncludeReader& include = {});

/// Reads ArduPilot's @PARAM/param.pck, with or without defaults. Only a whole list is taken.
Result<std::vector<Parameter>> unpack_parameters(std::span<const std::uint8_t> bytes);

struct PackedParameters {
  std::vector<Parameter> parameters;
  /// One for each parameter, or none for a file without defaults.
  std::vector<ParameterValue> defaults;
};

Result<PackedParameters> unpack_parameters_and_defaults(std::span<const std::uint8_t> bytes);

/// Writes a param.pck. It holds only int8, int16, int32 and real32, and each default must have its
/// parameter's type.
Result<std::vector<std::uint8_t>> pack_parameters(const PackedParameters& list);

/// Writes `NAME,VALUE` lines.
std::string to_mission_planner_text(std::span<const Parameter> parameters);
std::string to_qgroundcontrol_text(std::span<const Parameter> parameters, wire::Address source);

struct ParameterDifference {
  std::string name;
  std::optional<ParameterValue> left;
  std::optional<ParameterValue> right;
};

/// The parameters that differ or are on one side only, sorted by name. Two fractions that round to
/// the same real32 do not differ.
std::vector<ParameterDifference> compare(std::span<const Parameter> left,
                                         std::span<const Parameter> right);

}  // namespace mavloom::service

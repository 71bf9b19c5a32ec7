#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include <optional>
#include <utility>
#include <vector>

#include "bindings/analysis/parts.hpp"
#include "bindings/errors.hpp"
#include "bindings/logs/pass.hpp"
#include "bindings/text.hpp"
#include "mavloom/analysis/response.hpp"
#include "mavloom/analysis/spectrum.hpp"

namespace mavloom::python {
namespace {

using GivenSpan = std::optional<std::pair<double, double>>;

std::optional<analysis::Span> as_analysis_span(const GivenSpan& span) {
  if (!span) return std::nullopt;
  return analysis::Span{span->first, span->second};
}

// Gives the JSON, the text, and for each spectrum the densities of its three axes in a row.
nanobind::tuple measure_spectra(const NamedReader& named, std::optional<std::size_t> session,
                                std::optional<std::size_t> flight, const GivenSpan& span) {
  const analysis::SpectrumReport found = Pass(named.first).run([&](const log::Reader& reader) {
    const analysis::Report report = value_of(analysis::analyze(analysis_input(named)));
    return value_of(value_of(analysis::SpectrumData::read(reader, report))
                        .analyze({session, flight, as_analysis_span(span)}));
  });
  nanobind::list densities;
  for (const analysis::Spectrum& spectrum : found.spectra) {
    std::vector<float> all;
    for (const std::vector<float>& axis : spectrum.density)
      all.insert(all.end(), axis.begin(), axis.end());
    densities.append(numpy_array_of(std::move(all)));
  }
  return nanobind::make_tuple(text_of(to_json(found)), text_of(to_text(found)), densities);
}

// Gives the JSON and the text.
nanobind::tuple measure_step_responses(const NamedReader& named, std::optional<std::size_t> flight,
                                       const GivenSpan& span) {
  const analysis::RateResponses found = Pass(named.first).run([&](const log::Reader&) {
    return value_of(
        analysis::measure_responses(analysis_input(named), {flight, as_analysis_span(span)}));
  });
  return nanobind::make_tuple(text_of(to_json(found)), text_of(to_text(found)));
}

}  // namespace

void bind_tuning(nanobind::module_& module) {
  using nanobind::arg;
  module.def("spectrum", &measure_spectra, arg("log"), arg("session").none(), arg("flight").none(),
             arg("span").none());
  module.def("response", &measure_step_responses, arg("log"), arg("flight").none(),
             arg("span").none());
}

}  // namespace mavloom::python

// This task downloads the list, and decodes its integers again once the whole list has shown their
// encoding.

#include "service/parameter/context.hpp"

namespace mavloom::service {
namespace {

class DecodedDownloadTask final : public ParameterTask<ParameterList> {
 public:
  DecodedDownloadTask(const SharedParameterContext& shared, ParameterList known,
                      Callbacks<ParameterList> callbacks, ParameterLane lane)
      : ParameterTask(shared, std::move(callbacks), lane), known_(std::move(known)) {}

 private:
  Duration quiet_time() const override { return {}; }

  void begin() override {
    const auto on_done = [this, is_known = context->knows_encoding()](Outcome<ParameterList> list) {
      if (is_known || !list) return finish(list, std::move(list.value));
      decode_again(std::move(list.value));
    };
    adopt(download_parameters(context, std::move(known_),
                              {on_done, [this](Progress step) { report(step); }},
                              ParameterLane::parents));
  }

  void decode_again(ParameterList list) {
    const EncodingEvidence& evidence = context->evidence;
    const std::optional<ParameterEncoding> encoding = evidence.shown_by_whole_list();
    context->options.encoding = encoding;
    std::string rounded;
    for (auto& [name, value] : list.parameters) {
      if (!value.is_integer() || evidence.is_zero(name)) continue;
      if (!encoding)
        return finish(failed(FailureKind::bad_reply, context->unknown_encoding_text()));
      value = evidence.decode(name, *encoding).value_or(value);
      if (context->may_be_rounded(value)) rounded += (rounded.empty() ? "" : ", ") + name;
    }
    finish(confirmed(rounded.empty() ? "" : "these came as floats, and may be rounded: " + rounded),
           std::move(list));
  }

  ParameterList known_;
};

}  // namespace

Operation download_decoded_parameters(const SharedParameterContext& context, ParameterList known,
                                      Callbacks<ParameterList> callbacks, ParameterLane lane) {
  return context->host.start(
      std::make_unique<DecodedDownloadTask>(context, std::move(known), std::move(callbacks), lane));
}

}  // namespace mavloom::service

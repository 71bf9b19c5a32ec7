#include "typed_codecs.hpp"

#include <acme/link/messages.hpp>
#include <mavloom/messages.hpp>

namespace mavloom::test {
namespace {

template <wire::TypedMessage T>
void round_trip_as(const std::uint8_t* payload, std::uint8_t* image, std::uint8_t* again) {
  static_assert(std::is_aggregate_v<T> && std::is_trivially_copyable_v<T>);
  const T message = T::decode(payload);
  std::memcpy(image, &message, sizeof message);
  message.encode(again);
}

template <class... T>
struct CodecList {
  static constexpr TypedCodec codecs[] = {
      {T::message_name, T::message_spec, sizeof(T), round_trip_as<T>}...};
};

}  // namespace

std::span<const TypedCodec> builtin_codecs() { return msg::AllMessages<CodecList>::codecs; }
std::span<const TypedCodec> acme_codecs() { return acme::link::AllMessages<CodecList>::codecs; }

}  // namespace mavloom::test

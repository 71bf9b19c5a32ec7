#include "service/mission/lists.hpp"

#include "service/store_format.hpp"

namespace mavloom::service {
namespace {

// The store's body is the payloads of the items' messages, one after another.
constexpr std::string_view mission_store_kind = "missions";
constexpr std::size_t stored_item_size = 38;
static_assert(msg::MissionItemInt::message_spec.full_length == stored_item_size,
              "a longer message needs a new version of the store");

std::string payloads_of(const WireItems& items) {
  std::string bytes(items.size() * stored_item_size, '\0');
  for (std::size_t i = 0; i < items.size(); ++i) {
    items[i].encode(reinterpret_cast<std::uint8_t*>(&bytes[i * stored_item_size]));
  }
  return bytes;
}

std::shared_ptr<const MissionLists::List> make_list(WireItems items) {
  const std::uint32_t id = items.empty() ? 0 : std::max(crc32_of(payloads_of(items)), 1U);
  return std::make_shared<MissionLists::List>(MissionLists::List{std::move(items), id});
}

}  // namespace

Result<> MissionLists::use_store(std::unique_ptr<Store> store) {
  if (store_) return fail(ErrorCode::already_exists, "the missions already have a store");
  const Result<std::string> body = load_store_body(*store, mission_store_kind);
  if (!body) return fail(body.error());
  for (const MissionType type : mission_types) {
    WireItems items;
    for (std::size_t at = 0; at + stored_item_size <= body->size(); at += stored_item_size) {
      const auto item =
          msg::MissionItemInt::decode(reinterpret_cast<const std::uint8_t*>(&(*body)[at]));
      if (item.mission_type == type) items.push_back(item);
    }
    lists_.at(static_cast<std::size_t>(type)) = make_list(std::move(items));
  }
  store_ = std::move(store);
  return {};
}

void MissionLists::replace(MissionType type, WireItems items,
                           std::function<void(const Result<>&)> on_done) {
  Lists next = lists_;
  if (type == MissionType::all) {
    next.fill(make_list({}));
  } else {
    next.at(static_cast<std::size_t>(type)) = make_list(std::move(items));
  }
  const auto swap_in = [this, next, on_done = std::move(on_done)](const Result<>& saved) {
    is_saving_ = false;
    if (saved) lists_ = next;
    on_done(saved);
  };
  if (!store_) return swap_in({});
  std::string body;
  for (const auto& list : next) body += payloads_of(list->items);
  is_saving_ = true;
  store_->save(with_store_header(mission_store_kind, body), swap_in);
}

}  // namespace mavloom::service

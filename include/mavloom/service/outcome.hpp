#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace mavloom::service {

enum class Status : std::uint8_t {
  confirmed,    ///< The other side said, or showed, that it is done.
  failed,       ///< It is known not to be done.
  unconfirmed,  ///< It may have been done, or not.
};

enum class FailureKind : std::uint8_t {
  none,
  no_answer,
  refused,
  unsupported,
  not_found,
  busy,
  bad_request,  ///< Found here, before anything was sent.
  bad_reply,
  mismatch,  ///< The other side holds something else than was asked for.
  storage,
  cancelled,
  shared_id,  ///< Another program had our address, so an answer may have been for it.
};

/// These give an enumerator as it is spelt.
std::string_view to_string(Status status);
std::string_view to_string(FailureKind kind);

/// How an operation ended.
struct [[nodiscard]] Completion {
  Status status = Status::unconfirmed;
  FailureKind cause = FailureKind::none;
  std::string message;  ///< Worded for a person. On a confirmed result, a remark or empty.

  explicit operator bool() const { return status == Status::confirmed; }
};

inline Completion confirmed(std::string remark = {}) {
  return {Status::confirmed, FailureKind::none, std::move(remark)};
}
inline Completion failed(FailureKind cause, std::string message) {
  return {Status::failed, cause, std::move(message)};
}
inline Completion unconfirmed(FailureKind cause, std::string message) {
  return {Status::unconfirmed, cause, std::move(message)};
}

using Nothing = std::monostate;

/// A verdict and a value. Unless the operation says otherwise, only a confirmed one has a value.
template <class T = Nothing>
struct [[nodiscard]] Outcome : Completion {
  T value{};
};

/// Counted in the operation's own unit, such as bytes or items.
struct Progress {
  std::uint64_t done = 0;
  std::uint64_t total = 0;  ///< 0 while it is unknown.
};

/// Every operation takes these, after its arguments and before its options. Either may be empty.
/// `on_done` is called once, and never from inside the call that starts the operation. Both may
/// start and cancel operations.
template <class T = Nothing>
struct Callbacks {
  std::function<void(Outcome<T>)> on_done;
  std::function<void(Progress)> on_progress;
};

}  // namespace mavloom::service

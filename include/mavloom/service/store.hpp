#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "mavloom/base/result.hpp"

namespace mavloom::service {

/// Where a server keeps its state across restarts.
class Store {
 public:
  virtual ~Store() = default;

  /// The store's name, for messages.
  virtual std::string name() const = 0;

  /// The saved content, or nothing if none was ever saved.
  virtual Result<std::optional<std::string>> load() = 0;

  /// Replaces the content, so that a crash leaves the old or the new, whole. `on_done` is called on
  /// the host's thread, at once or later, but not after the store is destroyed. The next save does
  /// not begin before that.
  virtual void save(std::string bytes, std::function<void(Result<>)> on_done) = 0;
};

/// Runs a function on the host's thread, such as `EventLoop::post`. It is called from another.
using Post = std::function<void(std::function<void()>)>;

/// A file. With `post` it is written on a thread of its own, so that a slow disk holds up no link.
std::unique_ptr<Store> make_file_store(std::string path, Post post = {});

}  // namespace mavloom::service

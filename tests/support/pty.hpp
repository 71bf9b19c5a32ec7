#pragma once

#include <string>

#include "support/files.hpp"
#include "support/sockets.hpp"

namespace mavloom::test {

/// A serial device whose far end the test holds. A link discards what was sent before it opened.
class Pty : public Stream {
 public:
  enum class Start { plugged, unplugged };

  explicit Pty(Start start = Start::plugged);

  /// A symbolic link, so that a link which reopens it never finds another program's terminal.
  std::string path() const { return folder_.path("tty"); }

  /// Points the path at a new pty.
  void plug();
  /// Closes the pty, and leaves the path dangling.
  void unplug();

  /// The end that the link opens, for reading its settings.
  int device_descriptor() const { return device_.get(); }

 private:
  void point_at(const std::string& target) const;

  TempFolder folder_;
  os::Descriptor device_;
};

}  // namespace mavloom::test

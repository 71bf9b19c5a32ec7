#include "web/client.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <stdexcept>
#include <utility>

namespace mavloom::test {

WebClient::WebClient(std::uint16_t port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const timeval patience{.tv_sec = 60};
  setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw std::runtime_error("cannot connect");
  }
}

void WebClient::send(std::string_view bytes) const {
  ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

bool WebClient::read_some() {
  std::array<char, 65536> block;
  const ssize_t count = recv(socket_.get(), block.data(), block.size(), 0);
  if (count < 0 && errno == EAGAIN) throw std::runtime_error("the server says nothing");
  if (count > 0) unread_.append(block.data(), count);
  return count > 0;
}

std::string WebClient::take(std::size_t count) {
  while (unread_.size() < count) {
    if (!read_some()) throw std::runtime_error("the server hung up");
  }
  std::string taken = unread_.substr(0, count);
  unread_.erase(0, count);
  return taken;
}

HttpAnswer WebClient::read_head() {
  constexpr std::string_view end = "\r\n\r\n";
  while (unread_.find(end) == std::string::npos) {
    if (!read_some()) return {};
  }
  const std::string head = take(unread_.find(end) + end.size());
  return {.status = std::stoi(head.substr(head.find(' '))), .head = head};
}

HttpAnswer WebClient::answer() {
  HttpAnswer answer = read_head();
  while (read_some()) {
  }
  answer.body = std::exchange(unread_, {});
  return answer;
}

int WebClient::upgrade(std::string_view target, std::string_view headers) {
  send(fmt::format(
      "GET {} HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
      "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n{}\r\n",
      target, headers));
  return read_head().status;
}

SocketMessage WebClient::next_message() {
  const std::string head = take(2);
  std::size_t length = head[1] & 0x7f;
  if (length >= 126) {
    const std::string digits = take(std::exchange(length, 0) == 126 ? 2 : 8);
    for (const unsigned char digit : digits) length = length << 8 | digit;
  }
  return {head[0] & 0x0f, take(length)};
}

void WebClient::send_message(std::string_view short_text) const {
  const std::string head{'\x81', static_cast<char>(0x80 | short_text.size()), 0, 0, 0, 0};
  send(head + std::string(short_text));
}

HttpAnswer http_get(std::uint16_t port, std::string_view target, std::string_view headers) {
  WebClient client(port);
  client.send(fmt::format("GET {} HTTP/1.1\r\nHost: localhost\r\n{}\r\n", target, headers));
  return client.answer();
}

}  // namespace mavloom::test

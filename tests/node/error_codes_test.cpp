#include <gmock/gmock.h>

#include "mavloom/node/files.hpp"
#include "mavloom/node/hub.hpp"
#include "mavloom/node/router_files.hpp"
#include "support/files.hpp"

namespace mavloom::node {
namespace {

template <class T>
std::string_view code_name_of(const Result<T>& result) {
  return result ? "none" : to_string(result.error().code);
}

TEST(ErrorCodes, TellTheCausesOfAFailedStartApart) {
  const test::TempFolder folder;
  EventLoop loop;
  Hub holder(loop);
  const LinkId held = holder.add_link("tcpin:127.0.0.1:0").value();
  const std::string taken =
      "tcpin:127.0.0.1:" + std::to_string(holder.statistics(held).value().local_port);
  Hub hub(loop);
  EXPECT_EQ(code_name_of(hub.add_link(taken)), "busy");
  EXPECT_EQ(code_name_of(hub.add_link(taken + "?name=second")), "busy");
  EXPECT_EQ(code_name_of(hub.add_link("file:" + folder.path("absent.tlog"))), "not_found");
  EXPECT_EQ(code_name_of(hub.add_link("udpon:127.0.0.1:0")), "invalid_argument");
  EXPECT_EQ(code_name_of(hub.add_link("serial:" + folder.write("plain", "text") + ":57600")),
            "unsupported");

  const auto read_config = [&](const std::string& text) {
    RouterConfig config(Defaults::mavloom);
    return code_name_of(read_config_files(config, {folder.write("router.conf", text)}));
  };
  EXPECT_EQ(read_config("[Link a]\nUrl = udpin:127.0.0.1:0\n"), "none");
  EXPECT_EQ(read_config("[Link a\n"), "invalid_data");
  EXPECT_EQ(read_config("[Link a]\nUrl = udpon:127.0.0.1:0\n"), "invalid_data");
  EXPECT_EQ(read_config("[General]\nTcpServerPort = many\n"), "invalid_data");

  EXPECT_EQ(code_name_of(find_mode(folder.write("a.mode", "ATTITUDE fast\n"))), "invalid_data");
  EXPECT_EQ(code_name_of(find_mode(folder.path("absent.mode"))), "not_found");
  EXPECT_EQ(code_name_of(read_parameter_file(folder.write("a.param", "A_B 1\nA_C x\n"))),
            "invalid_data");
  EXPECT_EQ(code_name_of(read_parameter_file(folder.write("b.param", "@include absent.param\n"))),
            "not_found");
}

}  // namespace
}  // namespace mavloom::node

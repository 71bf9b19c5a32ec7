#include "mavloom/os/gnu_options.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace mavloom::os {
namespace {

std::string read_words(std::vector<std::string> words) {
  constexpr GnuOption options[] = {{"log", 'l', true}, {"verbose", 'v'}, {"version", 256}};
  words.insert(words.begin(), "program");
  std::vector<char*> argv;
  argv.reserve(words.size());
  for (std::string& word : words) argv.push_back(word.data());
  std::string text;
  for (const auto& each : read_gnu_options(static_cast<int>(argv.size()), argv.data(), options)) {
    text += each ? fmt::format("{}={} ", each->code, each->value) : each.error().message;
  }
  return text;
}

TEST(GnuOptions, ComeInOrderHoweverTheyAreSpelled) {
  EXPECT_EQ(read_words({"a", "-vlx", "--lo=y", "--vers", "--", "-v"}),
            "1=a 118= 108=x 108=y 256= 1=-v ");
}

TEST(GnuOptions, AMistakeEndsTheList) {
  EXPECT_EQ(read_words({"a", "--ver", "b"}), "1=a unknown or ambiguous option in '--ver'");
  EXPECT_EQ(read_words({"-l"}), "-l needs a value");
}

}  // namespace
}  // namespace mavloom::os

// A target that breaks a promise stops the program, and the sanitizers find the rest.

#include <filesystem>
#include <random>

#include "support/files.hpp"
#include "targets.hpp"

namespace mavloom::fuzz {
namespace {

class Replay : public testing::TestWithParam<Target> {};

void run_all_inputs(const Target& target) {
  const std::string folder = test::source_path("fuzz/inputs/" + std::string(target.name));
  if (std::filesystem::exists(folder)) {
    for (const std::string& path : test::list_folder(folder)) {
      std::fprintf(stderr, "%s\n", path.c_str());
      target.run(test::read_bytes(path));
    }
  }
  std::mt19937 random(1);
  for (std::size_t size = 0; size < 2000; size += 100) {
    std::vector<std::uint8_t> input(size);
    std::ranges::generate(
        input, [&] { return static_cast<std::uint8_t>(random() >> (24 + random() % 8)); });
    target.run(input);
  }
  std::exit(0);
}

TEST_P(Replay, KeptAndRandomInputsBreakNoPromise) {
  EXPECT_EXIT(run_all_inputs(GetParam()), testing::ExitedWithCode(0), "");
}

INSTANTIATE_TEST_SUITE_P(, Replay, testing::ValuesIn(all_targets().begin(), all_targets().end()),
                         [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace mavloom::fuzz

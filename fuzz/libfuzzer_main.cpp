// One program for every target: MAVLOOM_FUZZ_TARGET chooses, and without it they are listed.

#include "targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace mavloom::fuzz;
  static const auto run = [] {
    const char* wanted = std::getenv("MAVLOOM_FUZZ_TARGET");
    for (const Target& target : all_targets()) {
      if (wanted == nullptr)
        std::printf("%.*s\n", static_cast<int>(target.name.size()), target.name.data());
      if (wanted != nullptr && target.name == wanted) return target.run;
    }
    std::fflush(stdout);
    std::_Exit(wanted == nullptr ? 0 : 2);
  }();
  run({data, size});
  return 0;
}

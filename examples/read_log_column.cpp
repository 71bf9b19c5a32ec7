// The highest value of a field, and where its bytes are: read_log_column flight.bin POS.RelHomeAlt

#include <algorithm>
#include <iostream>
#include <mavloom/log/columns.hpp>

using namespace mavloom;

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: read_log_column LOG TYPE.FIELD\n";
    return 2;
  }
  const auto reader = log::Reader::open(argv[1]);
  const auto columns =
      reader.and_then([&](const auto& log) { return log::read_series(log, argv[2]); });
  if (!columns) {
    std::cerr << columns.error().message << '\n';
    return 1;
  }
  // There is one series for each sender and instance.
  for (const log::Series& series : *columns) {
    const auto peak = std::ranges::max_element(series.values);
    std::cout << "peak " << *peak << " at offset "
              << series.table.offsets[peak - series.values.begin()] << '\n';
  }
}

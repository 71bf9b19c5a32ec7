#include "mavloom/monitor/diagnosis_text.hpp"

#include <gmock/gmock.h>

namespace mavloom::monitor {
namespace {

TEST(DiagnosisText, NamesTheFaultsAndWrapsTheirSentences) {
  const Diagnosis diagnosis{
      .verdict = LinkHealth::saturated,
      .observed = std::chrono::seconds(15),
      .bytes_per_s = 5700,
      .findings = {{ProblemKind::serial_full, true, "The serial line carries all that it can.",
                    "Ask for less."},
                   {ProblemKind::transfer, false, "A log\x1b came.", "Wait."}}};
  EXPECT_EQ(verdict_text(diagnosis), "saturated: serial full");
  EXPECT_THAT(
      diagnosis_lines(diagnosis, 40),
      testing::ElementsAre("Verdict   saturated: serial full", "Observed  15 s, 5700 B/s", "",
                           "Fault     The serial line carries all", "          that it can.",
                           "Fix       Ask for less.", "",
                           testing::StrCaseEq("Note      A log\\x1b came."), "Fix       Wait."));
  EXPECT_EQ(verdict_text(Diagnosis{}), "cannot tell");
}

}  // namespace
}  // namespace mavloom::monitor

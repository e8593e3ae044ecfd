#include <gmock/gmock.h>

#include "report/sweep_report.h"

namespace plimsoll {
namespace {

TEST(LeagueTable, MarksOnlyClearDifferencesInEachCasesOwnDirection) {
  Sweep sweep{.columns = {"score"}, .seeds = {.count = 2}};
  for (const auto& [name, better] : {std::pair("low", Better::lower), std::pair("high", Better::higher)}) {
    const auto enter = [&, &in = name, way = better](const char* policy, double mean, double margin) {
      const Estimate difference{mean - 20, margin};
      sweep.entrants.push_back({.case_name = in,
                                .name = policy,
                                .measures = {{{"score", "Score", 0, way}, {}, Estimate{mean}, difference}}});
    };
    enter("first", 20, 0);
    enter("less", 0.012, 1);
    enter("near", 21, 1);
  }
  const std::string table = sweep_page(sweep).text();
  EXPECT_THAT(table, testing::HasSubstr("high: Score, higher is better"));
  EXPECT_THAT(table, testing::HasSubstr("first  20.0   20.0\nless    0.0+   0.0-\nnear   21.0   21.0\n"));
}

}  // namespace
}  // namespace plimsoll

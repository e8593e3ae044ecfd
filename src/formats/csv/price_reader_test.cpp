#include "formats/csv/price_reader.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "formats/csv/csv_testing.h"
#include "formats/csv/power_reader.h"

namespace plimsoll::csv {
namespace {

std::string prices(const std::string& text) {
  const CsvFile file(text);
  return outcome_of([&] {
    std::string all;
    for (const PriceRow& row : read_prices(file.path())) {
      const char* capacity = !row.spot ? "" : *row.spot ? "spot" : "on-demand";
      all += fmt::format("[{}|{}|{}|{}]", row.instance_type, capacity, row.zone, row.hourly);
    }
    return all;
  });
}

const std::string kHeader = "instance_type,capacity_type,zone,price\n";

TEST(PriceReader, ReadsKeysAndPrices) {
  const struct {
    const char* name;
    std::string text;
    const char* prices;
  } rows[] = {
      {"all columns", kHeader + "m5.large,spot,eu-1a,0.035\n", "[m5.large|spot|eu-1a|0.035]"},
      {"only those required", "Price;Instance Type\n0,096;m5.large\n", "[m5.large|||0.096]"},
      {"empty cells and stars match all", kHeader + "*,,*,1\nb,*,,2\n", "[|||1][b|||2]"},
      {"the clouds' spellings", kHeader + "a,ON_DEMAND,,2\na,Preemptible,,1\n",
       "[a|on-demand||2][a|spot||1]"},
      {"a row that repeats another", kHeader + "a,,,1\na,*,*,1.0\n", "[a|||1]"},
      {"one currency sign", kHeader + "a,,,€1\nb,,,2 €\n", "[a|||1][b|||2]"},
      {"three decimals beside the same mark", "price;instance_type\n1.234;a\n0.5;b\n",
       "[a|||1.234][b|||0.5]"},
      {"a node that is already paid for", kHeader + "a,,,0\n", "[a|||0]"},
  };
  for (const auto& row : rows) EXPECT_EQ(prices(row.text), row.prices) << row.name;
}

TEST(PriceReader, RefusesWhatWouldMisprice) {
  const struct {
    const char* name;
    const char* text;
    const char* message;
  } rows[] = {
      {"rows in conflict", "a,spot,,1\nb,,,1\na,SPOT,*,2\n",
       R"(line 4, column "price": "2" conflicts with 1 on line 2)"},
      {"an unknown capacity type", "a,reserved,,1\n", "\"reserved\" is not a capacity type"},
      {"a pattern", "m5.*,,,1\n", "\"m5.*\" cannot be a node's label"},
      {"a region's title", "a,,US East (Ohio),1\n", "kubectl get nodes -L topology.kubernetes.io/zone"},
      {"a row of totals", "a,,,1\nTotal,,,1\n", "starts a row of totals"},
      {"no price", "a,,,\n", "the empty cell is not a price"},
      {"a negative price", "a,,,-1\n", "is negative"},
      {"a price that would overflow a sum", "a,,,1e300\n", "is too large"},
      {"two currencies", "a,,,$1\nb,,,£1\n", "another currency"},
      {"a point that may group thousands", "a,,,$1.250\nb,,,\"980,50\"\n",
       R"("980,50" and "$1.250" on line 2 leave open whether the point marks)"},
      {"after points that do", "a,,,1.250.000\nb,,,1.250\n", "leave open whether the point marks"},
      {"no rows", "", "there are no rows"},
  };
  for (const auto& row : rows)
    EXPECT_THAT(prices(kHeader + row.text), ::testing::HasSubstr(row.message)) << row.name;
}

TEST(PowerReader, ReadsCurvesAndRefusesWhatCannotBeOne) {
  const std::string header = "instance_type,idle_watts,full_watts,sleep_watts,curve\n";
  const struct {
    const char* name;
    std::string text;
    const char* outcome;
  } rows[] = {
      {"idle and full load", header + "a,100,250 W,10,\n*,0,0,,\n", "[|a|100 250|10][||0 0|0]"},
      {"a curve", header + "a,60,,,60 150 190\n", "[|a|60 150 190|0]"},
      {"a spreadsheet's spelling", "Instance Type;Idle (W);Max Watts\na;1,5;2,5\n", "[|a|1.5 2.5|0]"},
      {"watts that may be thousands", "instance_type;idle;full\na;1.100;2.400\n",
       "\"2.400\" is very little for a node"},
      {"the same between commas", "instance_type,idle,full\na,1.100,2.400\n", "[|a|1.1 2.4|0]"},
      {"thousands beside a decimal comma", "instance_type;idle;full\na;1.100;2.400,5\n",
       "leave open whether the point marks"},
      {"one node", "instance_type,node,curve\na,n-1,1 2\n", "[n-1||1 2|0]"},
      {"a misspelt column", "instance_type,idle_wats,full_watts\na,1,2\n", "has no idle_watts"},
      {"no full load", header + "a,1,,,\n", R"(line 2, column "instance_type": "a" has no full_watts)"},
      {"negative watts", header + "a,1,2,,\nb,-1,2,,\n", R"(line 3, column "idle_watts": "-1" is negative)"},
      {"kilowatts", header + "a,1,2kW,,\n", "is not a number"},
      {"too many watts", header + "a,1,1000001,,\n", "is too large"},
      {"swapped columns", header + "a,2,1,,\n", "is below the idle watts"},
      {"sleep above idle", header + "a,1,3,2,\n", "is above the idle watts"},
      {"a curve from full to idle", header + "a,,,,3 2 1\n", "falls as the load rises"},
      {"a curve of one point", header + "a,,,,3\n", "has only one point"},
      {"a curve with a gap", header + "a,,,,1 - 3\n", "has a point that is not a number"},
      {"a curve that disagrees", header + "a,,4,,1 2 3\n", "is not where the curve has it"},
      {"rows in conflict", header + "a,1,2,,\na,1,2,,\na,1,3,,\n",
       R"(line 4, column "instance_type": "a" has other watts on line 2)"},
      {"no rows", header, "there are no rows"},
  };
  for (const auto& row : rows) {
    const CsvFile file(row.text);
    const std::string outcome = outcome_of([&] {
      std::string all;
      for (const PowerRow& each : read_power(file.path())) {
        all += fmt::format("[{}|{}|{}|{}]", each.node, each.instance_type, fmt::join(each.curve.watts, " "),
                           each.curve.asleep);
      }
      return all;
    });
    EXPECT_THAT(outcome, ::testing::HasSubstr(row.outcome)) << row.name;
  }
}

}  // namespace
}  // namespace plimsoll::csv

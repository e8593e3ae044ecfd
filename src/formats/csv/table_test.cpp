#include "formats/csv/table.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "formats/csv/csv_testing.h"
#include "formats/csv/number_cell.h"
#include "formats/csv/time_cell.h"

namespace plimsoll::csv {
namespace {

using ::testing::HasSubstr;
using namespace std::string_literals;

struct Case {
  const char* name;
  std::string text;
  std::string outcome;
};

// Reads columns "a" and "b" through the parallel path, and joins what `show` makes of each row.
std::string read_table(const std::string& text,
                       const std::function<std::string(const Row&, TimeReader&)>& show) {
  const CsvFile file(text);
  return outcome_of([&] {
    const Column columns[] = {{"a", {"first_one"}}, {"b"}};
    Table table(file.path(), columns);
    const TimeDialect dialect = find_time_dialect(table, 0);
    std::string all;
    table.read_in_parallel([&](Table::Rows rows) {
      TimeReader times(dialect);
      std::string part;
      rows([&](const Row& row) { part += "[" + show(row, times) + "]"; });
      return [&all, part] { all += part; };
    });
    return all;
  });
}

std::string cells(const std::string& text) {
  return read_table(text, [](const Row& row, TimeReader&) { return fmt::format("{}|{}", row[0], row[1]); });
}

std::string times(const std::string& text) {
  return read_table("a;b\n" + text, [](const Row& row, TimeReader& reader) {
    return std::to_string(reader.read(row, 0).time_since_epoch().count());
  });
}

std::string repeated(const std::string& text, std::size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST(Table, ReadsFilesAsPeopleSaveThem) {
  const std::pair<const char*, std::string> rows[] = {
      {"commas", "a,b\n1,2\n3,4\n"},
      {"semicolons", "a;b\n1;2\n3;4\n"},
      {"tabs, with an empty cell", "a\tx\tb\n1\t\t2\n3\t\t4\n"},
      {"no final line end", "a,b\n1,2\n3,4"},
      {"Windows line ends", "a,b\r\n1,2\r\n3,4\r\n"},
      {"old Mac line ends", "a,b\r1,2\r3,4\r"},
      {"a byte-order mark", "\uFEFFa,b\n1,2\n3,4\n"},
      {"UTF-16", "\xFF\xFE\x61\0,\0b\0\n\0\x31\0,\0\x32\0\n\0\x33\0,\0\x34\0"s},
      {"quotes and spaces", "\"a\", \"b\"\n 1 , \"2\" \n\" 3 \",4\n"},
      {"another case, spelling and order", "B , First One\n2,1\n4,3\n"},
      {"a column's own name beside another of its names", "first_one,a,b\n9,1,2\n9,3,4\n"},
      {"an extra column with separators, quotes and lines", "a,note,b\n1,\"x,\"\"y\"\"\nz\",2\n3,,4\n"},
      {"an untitled index column", ",a,b\n0,1,2\n1,3,4\n"},
      {"an extra last column that rows leave out", "a,b,note\n1,2\n3,4,x\n"},
      {"trailing separators", "a,b,\n1,2,\n3,4,,\n"},
      {"title rows, one with a stray quote", "sep=;\nUsage, 5\" racks\n\na;b\n1;2\n3;4\n"},
      {"empty rows", "a,b\n\n1,2\n,\n  \n3,4\n\n"},
      {"two files joined", "a,b\n1,2\n\uFEFFa,b\n3,4\n"},
      {"two of PowerShell's, joined",
       "\uFEFF#TYPE Row\r\n\"a\",\"b\"\r\n1,2\r\n\uFEFF\"a\",\"b\"\r\n3,4\r\n"},
      {"Windows-1252 in cells that are not read", "Caf\xE9\na,b,note\n1,2,\x80\n3,4,\n"},
      {"a code fence", "```csv\na,b\n1,2\n3,4\n```\n"},
      {"a hundred lines above the header", repeated("x\n", 100) + "a,b\n1,2\n3,4\n"},
  };
  for (const auto& [name, text] : rows) EXPECT_EQ(cells(text), "[1|2][3|4]") << name;
}

TEST(Table, NamesThePlaceAndCauseOfAFault) {
  const Case rows[] = {
      {"an empty file", "",
       "table.csv: the file is empty\n  fix: start the table with a row that names its columns: a,b"},
      {"a workbook", "PK\3\4\x14\0\0"s, "perhaps a workbook"},
      {"no header", "1,2\n", "no header was found"},
      {"too many lines above the header", repeated("x\n", 101) + "a,b\n", "no header was found"},
      {"a missing column", "Title\na,c\n", "line 2: the header has no column named b"},
      {"a column twice", "a,b,B\n", "line 1: the header has more than one b column"},
      {"an unquoted decimal comma", "a,b\n1,0,25\n", "line 2: the row has 3 cells, but the header has 2"},
      {"a row cut short", "a,b\r\n1,2\r\n\r\n3", "line 4: the row has only 1"},
      {"a stray quote", "a,b\n1,2\"\n", "line 2: cell 2 has a stray or unclosed quote"},
      {"an unclosed quote", "a,b\n\"1,2\n3,4\n", "line 2: cell 1 has a stray or unclosed quote"},
      {"an unclosed quote in a long file", "a,b\n\"1,2\n" + repeated("3,4\n", kChunkBytes / 2),
       "line 2: cell 1 has a stray"},
      {"lines within quotes count", "a,b\n\"1\n\n\",2\n3\n", "line 5: "},
      {"a row over the limit", "a,b\n" + std::string(kChunkBytes, 'x') + ",2\n",
       "line 2: the row is longer than the limit of 512 KiB"},
      {"a row at the limit is read", "a,b\n" + std::string(kChunkBytes - 3, 'x') + ",2\n", "x|2]"},
  };
  for (const Case& row : rows) EXPECT_THAT(cells(row.text), HasSubstr(row.outcome)) << row.name;
}

TEST(Table, DoesNotQuoteAFileGivenByMistake) {
  EXPECT_THAT(cells("token: secret\na,secret\n"), ::testing::Not(HasSubstr("secret")));
}

TEST(Table, RefusesATextPastItsLimit) {
  const CsvFile file("a,b\n1,2\n");
  const auto read = [&](std::size_t largest) {
    return outcome_of([&] { return ChunkReader(file.path(), largest).next()->text; });
  };
  EXPECT_EQ(read(8), "a,b\n1,2\n");
  EXPECT_THAT(read(7), HasSubstr("the text is larger than the limit"));
}

TEST(Table, CutsChunksOnlyBetweenRows) {
  const std::string cell = repeated("0123456789\r\n", 7);
  const std::size_t count = 3 * kChunkBytes / cell.size();
  const std::string text = "a,b\r\n" + repeated("\"" + cell + "\",2\r\n", count);
  EXPECT_TRUE(cells(text) == repeated("[" + cell + "|2]", count));
  EXPECT_THAT(cells(text + "3"), HasSubstr(fmt::format("line {}: ", 2 + 8 * count)));
}

TEST(Table, ReportsTheFirstFaultAtAnyThreadCount) {
  // The first is at the end of its chunk, and each later chunk fails at once.
  const std::size_t good = kChunkBytes / 4 - 2;
  const std::string text =
      "a,b\n" + repeated("1,2\n", good) + "333\n" + repeated("\"x\"y\n", kChunkBytes / 2);
  for (const int threads : {1, 2, 8}) {
    EXPECT_THAT(with_threads(threads, [&] { return cells(text); }),
                HasSubstr(fmt::format("line {}: the row has only 1", good + 2)));
  }
}

TEST(NumberCell, ReadsOneMeaningOrNamesTheCause) {
  const struct {
    const char* name;
    Unit unit;
    char separator;
    const char* text;
    const char* outcome;
  } rows[] = {
      {"a plain number", Unit::cores, ',', "0.25", "[0.25]"},
      {"an exponent", Unit::bytes, ',', "7.34E+08", "[734000000]"},
      {"millicores", Unit::cores, ',', "250m", "[0.25]"},
      {"nanocores are not rounded to millicores", Unit::cores, ',', "125000n", "[0.000125]"},
      {"mebibytes", Unit::bytes, ',', "900Mi", "[943718400]"},
      {"a space before the suffix", Unit::bytes, ',', "900 Mi", "[943718400]"},
      {"a decimal comma", Unit::cores, ';', "0,25", "[0.25]"},
      {"a decimal comma with a suffix", Unit::bytes, ';', "1,5Ki", "[1536]"},
      {"thousands commas", Unit::bytes, ',', "734,003,200", "[734003200]"},
      {"thousands points", Unit::bytes, ';', "734.003.200", "[734003200]"},
      {"thousands points and a decimal comma", Unit::money, ';', "1.234,5", "[1234.5]"},
      {"a thousands comma and a decimal point", Unit::money, ',', "1,234.5", "[1234.5]"},
      {"no-break spaces", Unit::money, ';', "1\u00a0234,5", "[1234.5]"},
      {"cores are not in the thousands", Unit::cores, '\t', "1,234", "[1.234]"},
      {"millicores may be", Unit::cores, ',', "1,234m", "could have a decimal comma or a thousands comma"},
      {"between semicolons a comma is decimal", Unit::money, ';', "1,234", "[1.234]"},
      {"elsewhere it could be either", Unit::money, '\t', "1,234",
       "could have a decimal comma or a thousands comma"},
      {"unless a zero leads", Unit::money, '\t', "0,234", "[0.234]"},
      {"uneven groups", Unit::bytes, ',', "1,23,4", "is not a quantity"},
      {"an empty cell is unknown", Unit::cores, ',', "", "[nan]"},
      {"NaN is unknown", Unit::cores, ',', "NaN", "[nan]"},
      {"a spreadsheet's #N/A is unknown", Unit::bytes, ',', "#N/A", "[nan]"},
      {"minus zero is zero", Unit::cores, ',', "-0.0", "[0]"},
      {"a negative number", Unit::cores, ',', "-0.1", R"(line 2, column "a": "-0.1" is negative)"},
      {"a negative quantity", Unit::cores, ',', "-5m", "is negative"},
      {"infinity", Unit::cores, ',', "+Inf", "is not a quantity"},
      {"a wrong suffix", Unit::bytes, ',', "16GB",
       "\"16GB\" is not a quantity\n  fix: write a number with an optional suffix"},
      {"Windows-1252", Unit::money, ';',
       "1\xA0"
       "234,5",
       "is not UTF-8, but perhaps Windows-1252\n  fix: save"},
      {"money has no suffix", Unit::money, ',', "5m", "is not a number"},
      {"control characters stay text", Unit::cores, ',', "\x1b[2J", R"("\x1b[2J" is not)"},
  };
  for (const auto& row : rows) {
    const std::string outcome = read_table(
        fmt::format("a{0}b\n\"{1}\"{0}x\n", row.separator, row.text), [&](const Row& cells, TimeReader&) {
          return fmt::format("{}", read_amount(cells, 0, cells[0], row.unit));
        });
    EXPECT_THAT(outcome, HasSubstr(row.outcome)) << row.name;
  }
}

TEST(TimeCell, ReadsEachSpellingOfOneTime) {
  for (const std::string text : {"1768311000",
                                 "1768310999.5",
                                 "1768311000,4",
                                 "1.768311e+09",
                                 "1768311000000",
                                 "1768311000000000",
                                 "1768311000000000000",
                                 "2026-01-13T13:30:00Z",
                                 "2026-01-13t13:29:59.999999999z",
                                 "2026-01-13T14:30:00+01:00",
                                 "2026-01-13T08:30:00-0500",
                                 "2026-01-13T13:30:00",
                                 "2026-01-13T14:30+01:00",
                                 "2026-01-13 13:30:00",
                                 "2026-01-13 14:30:00+01",
                                 "2026-01-13 13:30:00 +0000 UTC",
                                 "2026-01-13 13:30",
                                 "2026/01/13 13:30:00",
                                 "13/01/2026 13:30",
                                 "13-01-2026 13:30",
                                 "13.01.26 13:30",
                                 "1/13/2026 1:30:00 PM",
                                 "1/13/26 1:30 PM",
                                 "13 Jan 2026 13:30:00",
                                 "13-Jan-26 13:30",
                                 "Jan 13, 2026, 1:30:00 PM",
                                 "1/13/2026 1:30:00\u202fPM",
                                 "1/13/2026, 1:30 PM",
                                 "1/13/2026 2:30:00 PM +01:00",
                                 "13.01.2026, 13:30",
                                 "Tuesday, January 13, 2026 1:30:00 PM",
                                 "Tue, 13 Jan 2026 13:30:00 GMT",
                                 "2026.01.13 13:30",
                                 "2026-01-13 13:30 UTC",
                                 "2026-01-13 13:29:59,750",
                                 "20260113T133000Z",
                                 "20260113T133000",
                                 "20260113133000",
                                 "202601131330",
                                 "1,768,311,000",
                                 "1.768.311.000.000",
                                 "46035.5625",
                                 "46035,5625"}) {
    EXPECT_EQ(times(text + ";x"), "[1768311000]") << text;
  }
}

TEST(TimeCell, LetsTheFileSettleWhatOneCellCannot) {
  const Case rows[] = {
      {"a later row shows that days come first", "01/02/2026;\n13/02/2026;", "[1769904000][1770940800]"},
      {"a later row shows that months come first", "01/02/2026;\n01/13/2026;", "[1767312000][1768262400]"},
      {"that row may be chunks away",
       repeated("01/02/2026;" + std::string(999, 'x') + "\n", 1200) + "13/02/2026;",
       "[1769904000][1770940800]"},
      {"no row shows it", "01/01/2026;\n01/02/2026;",
       R"(line 3, column "a": "01/02/2026" could have the day or the month first)"},
      {"rows disagree", "13/01/2026;\n01/13/2026;",
       "line 3, column \"a\": \"01/13/2026\" has its day and month in another order"},
      {"points put the day first", "01.02.2026;", "[1769904000]"},
      {"seconds from zero are not a spreadsheet's days", "46200;\n0;\n300;", "[46200][0][300]"},
      {"times in one minute differ", "2026-01-13 13:30:07;\n2026-01-13 13:30:41.2;",
       "[1768311007][1768311041]"},
      {"a spreadsheet rounded the number", "1.76831E+12;", "has lost its last digits"},
      {"awk rounded every number", "1.76831e+09;\n1.76831e+09;\n1.76832e+09;",
       R"(line 2, column "a": "1.76831e+09" has lost)"},
      {"to seven digits", "1.768311E+12;\n1.768312E+12;", "has lost its last digits"},
      {"round times among exact ones", "1.768311e+09;\n1.768314e+09;\n1.7683143e+09;",
       "[1768311000][1768314000][1768314300]"},
      {"dates in digits alone", "20260113;\n20260114;", "[1768262400][1768348800]"},
      {"and a number among them", "20260113;\n1768348800;",
       "line 3, column \"a\": \"1768348800\" is not a time"},
      {"twelve at night and at noon", "1/13/2026 12:00 AM;\n1/13/2026 12:00 PM;", "[1768262400][1768305600]"},
      {"the date is in another column", "13:30:00;", "is a time of day without its date"},
      {"a day that does not exist", "2026-02-30;", "is not a time"},
      {"a second that does not exist", "2026-01-13 13:30:61;", "is not a time"},
      {"a zone's name is not guessed", "2026-01-13 13:30:00 CST;", "is not a time"},
      {"a row of totals", "Total;5", "remove rows of units or totals"},
      {"an empty cell", ";5", "the empty cell is not a time"},
  };
  for (const Case& row : rows) EXPECT_THAT(times(row.text), HasSubstr(row.outcome)) << row.name;
}

}  // namespace
}  // namespace plimsoll::csv

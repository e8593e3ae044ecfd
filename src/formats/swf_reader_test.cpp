#include "formats/swf_reader.h"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "formats/csv/csv_testing.h"
#include "formats/scenario/scenario_reader.h"

namespace plimsoll::swf_tests {
namespace {

// From its first 11 fields.
std::string line(const std::string& fields) { return fields + " 1 1 -1 1 -1 -1 -1\n"; }

// Each job as submitted+run time/estimate:processors x kilobytes, or else the error.
std::string jobs_in(const std::string& text) {
  const CsvFile saved(text);
  return outcome_of([&] {
    InputFile file(saved.path());
    const JobTrace trace = read_swf(file);
    std::string all;
    for (const TracedJob& job : trace.jobs)
      all += fmt::format("{}+{}/{}:{}x{} ", job.submitted.count(), job.run_time.count(),
                         job.requested.count(), job.processors, job.memory.value / 1024);
    return all + fmt::format("({} out)", trace.left_out);
  });
}

std::string first_job() { return line("1 100 5 60 4 -1 10 8 90 20 1"); }

TEST(Swf, TakesEachJobFromItsLines) {
  const struct {
    const char* name;
    std::vector<const char*> lines;
    const char* jobs;
  } rows[] = {
      {"allocated processors and requested memory come first", {}, "(0 out)"},
      {"and else the requested ones and used memory",
       {"2 110 0 30 -1 -1 10 8 -1 -1 1"},
       "10+30/0:8x10 (0 out)"},
      {"decimals round, and a run takes a second at least",
       {"2 110.6 0 0.2 1.0 -1 -1 -1 7.5 -1 -1"},
       "11+1/8:1x0 (0 out)"},
      {"lines are sorted by submit time, then number",
       {"4 120 0 4 1 -1 -1 -1 -1 -1 1", "3 120 0 3 1 -1 -1 -1 -1 -1 1", "5 110 0 5 1 -1 -1 -1 -1 -1 1"},
       "10+5/0:1x0 20+3/0:1x0 20+4/0:1x0 (0 out)"},
      {"a job that failed or was cancelled held its room while it ran",
       {"2 100 0 7 1 -1 -1 -1 -1 -1 0", "3 100 0 8 1 -1 -1 -1 -1 -1 5"},
       "0+7/0:1x0 0+8/0:1x0 (0 out)"},
      {"one that never began, or lacks a time or size, is left out",
       {"2 0 0 0 1 -1 -1 -1 -1 -1 5", "3 0 0 -1 1 -1 -1 -1 -1 -1 1", "4 -1 0 9 1 -1 -1 -1 -1 -1 1",
        "5 0 0 9 0 -1 -1 -1 -1 -1 1"},
       "(4 out)"},
      {"parts are joined",
       {"2 110 0 20 2 -1 -1 -1 -1 -1 2", "2 -1 50 25 2 -1 -1 -1 -1 -1 3"},
       "10+45/0:2x0 (0 out)"},
      {"unless the whole job has a line",
       {"1 100 0 20 4 -1 -1 -1 -1 -1 2", "1 -1 50 40 4 -1 -1 -1 -1 -1 4"},
       "(0 out)"},
      {"an estimate of years means none", {"2 100 0 9 1 -1 -1 -1 4294967295 -1 1"}, "0+9/0:1x0 (0 out)"},
  };
  for (const auto& row : rows) {
    std::string text = first_job();
    for (const char* fields : row.lines) text += line(fields);
    EXPECT_EQ(jobs_in(text), std::string("0+60/90:4x20 ") + row.jobs) << row.name;
  }
}

TEST(Swf, ReadsFilesAsPeopleSaveThem) {
  const std::string plain = "; Note: two jobs\n" + first_job() + line("2 110 0 30 1 -1 -1 -1 -1 -1 1");
  const auto with = [&](const char* from, const char* to) {
    return absl::StrReplaceAll(plain, {{from, to}});
  };
  std::string utf16 = "\xFF\xFE";
  for (const char letter : plain) utf16 += {letter, '\0'};
  for (const std::string& text : {plain, with(" ", "\t"), with("\n", "\r\n"), with("\n", "\r"),
                                  with("\n", " \n\n  "), with("\n", " ; why\n"), with("\n", " 7\n"),
                                  "\xEF\xBB\xBF" + plain, utf16, plain.substr(0, plain.size() - 1)})
    EXPECT_EQ(jobs_in(text), "0+60/90:4x20 10+30/0:1x0 (0 out)") << text;
}

TEST(Swf, NamesTheLineThatItCannotRead) {
  const std::pair<std::string, const char*> rows[] = {
      {"; MaxProcs: 8\n", "it holds no job that ran"},
      {";\r\n\r\n1 0 0 60 4\r\n", "line 3: expected 18 fields, and found 5"},
      {first_job() + line("2 1 200 0 60 4 -1 -1 -1 -1 -1 1"), "line 2: expected 18 fields, and found 19"},
      {line("1 0 0 60,5 4 -1 -1 -1 -1 -1 1"), "line 1: field 4, the run time: \"60,5\" is not a number"},
      {line("1 nan 0 60 4 -1 -1 -1 -1 -1 1"), "field 2, the submit time"},
      {line("1 0 0 60 4.5 -1 -1 -1 -1 -1 1"), "\"4.5\" is not a whole number"},
      {line("1 0 0 60 4 -1 -1 -1 -1 -1 6"), "field 11, the status"},
      {"; MaxProcs: 1,024\n" + first_job(), "line 1: MaxProcs \"1,024\" is not a count"},
      {std::string(70'000, '1'), "line 1: the line is longer than the limit"},
      {std::string(3, '\0'), "this is not plain text"},
  };
  for (const auto& [text, message] : rows)
    EXPECT_TRUE(absl::StrContains(jobs_in(text), message)) << jobs_in(text) << "\nlacks: " << message;
}

TEST(Swf, ATraceAloneGetsItsMachineFromItsHeaderOrTheFlags) {
  const struct {
    const char *name, *header;
    TraceMachine flags;
    const char* nodes;
  } rows[] = {
      {"both are stated", "; MaxNodes: 8 (6 2)\n;MaxProcs:64\n", {}, "8x8 "},
      {"smaller nodes are joined", "; MaxNodes: 8\n; MaxProcs: 56\n", {}, "3x16 1x8 "},
      {"nodes alone have one processor each", "; MaxNodes: 32\n; MaxProcs: UNKNOWN\n", {}, "2x16 "},
      {"unless a job is wider", "; MaxNodes: 2\n", {}, "1x4 "},
      {"with no header, the widest job is the machine", "", {}, "1x4 "},
      {"other nodes share the same processors", "; MaxNodes: 8\n; MaxProcs: 64\n", {.nodes = 2}, "2x32 "},
      {"and so do smaller ones", "; MaxNodes: 8\n; MaxProcs: 64\n", {.cores = 1}, "64x1 "},
      {"both flags replace the header", "; MaxNodes: 8\n; MaxProcs: 64\n", {3, 5}, "3x5 "},
  };
  for (const auto& row : rows) {
    const Scenario scenario = read_scenario(CsvFile(row.header + first_job()).path(), row.flags);
    std::string nodes;
    for (const NodeGroup& group : scenario.nodes)
      nodes += fmt::format("{}x{} ", group.count, group.allocatable.cpu.value / kMillicoresPerCore);
    EXPECT_EQ(nodes, row.nodes) << row.name;
  }
}

}  // namespace
}  // namespace plimsoll::swf_tests

// Lists, documents and their errors. Every row is also read cut into the smallest fragments.
#include "formats/documents/dump_reader.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "formats/cluster_testing.h"
#include "formats/documents/bracket_scanner.h"
#include "formats/property_testing.h"

namespace plimsoll {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// Such as "a{zone=east} b{} | Node": the nodes with their labels, then the kinds that were read.
std::string outline(const std::string& text, const ReadLimits& limits) {
  return outcome_of([&] {
    const Snapshot snapshot = read_text(text, limits);
    std::string result;
    for (const Node& node : snapshot.nodes) {
      result += node.name + "{";
      for (const auto& [key, value] : node.labels) result += fmt::format("{}={};", key, value);
      result += "} ";
    }
    result += "|";
    for (const std::string& kind : snapshot.kinds_read) result += " " + kind;
    return result;
  });
}

std::string outline_however_cut(const std::string& text) {
  std::string whole = outline(text, {});
  EXPECT_EQ(outline(text, {.fragment_bytes = 1}), whole);
  return whole;
}

std::string item(const std::string& name) { return R"({"metadata":{"name":")" + name + "\"}}"; }
std::string node(const std::string& name) {
  return R"({"apiVersion":"v1","kind":"Node",)" + item(name).substr(1);
}
std::string list(const std::string& items) {
  return R"({"apiVersion":"v1","items":[)" + items + R"(],"kind":"List"})";
}

struct Row {
  const char* name;
  std::string text;
  const char* outcome;
};

TEST(DumpReader, ReadsEveryFormOfList) {
  const std::string nodes = node("a") + ",\n" + node("b");
  const std::string items = R"("items" : [)" + item("a") + ", " + item("b") + "]";
  const char* both = "a{} b{} | Node";
  const Row rows[] = {
      {"a List", list(nodes), both},
      {"a typed list", R"({"kind":"NodeList","apiVersion":"v1",)" + items + "}", both},
      {"a typed list whose kind comes last", R"({"apiVersion":"v1",)" + items + R"(,"kind":"NodeList"})",
       both},
      {"a typed list without a version", R"({"kind":"NodeList",)" + items + "}", both},
      {"a list inside a list", list(R"({"kind":"NodeList",)" + items + "}"), both},
      {"a bare array", " [" + nodes + "]", both},
      {"concatenated objects", node("a") + node("b") + "\n", both},
      {"concatenated lists", list(node("a")) + "\r\n" + list(node("b")), both},
      {"files with byte-order marks, joined", "\uFEFF" + node("a") + "\r\n\uFEFF" + node("b"), both},
      {"a mark that straddles two reads",
       node("a") + std::string(65'535 - node("a").size(), ' ') + "\uFEFF" + node("b"), both},
      {"PowerShell's prompt above", "PS C:\\Users\\a> kubectl get nodes -o json\r\n" + list(nodes), both},
      {"a shell's prompt, warnings and logs above",
       "[a@b ~]$ kubectl get nodes\nWarning: v1 \"x: [y\n\nW0113 13:30:00.1 7 a.go:70] {\n" + list(nodes),
       both},
      {"a prompt inside a value is none", R"({"note":"$ kubectl get",)" + list(nodes).substr(1) + "\n", both},
      {"an array as Windows PowerShell wraps it", R"({"value":[)" + nodes + R"(],"Count":2})", both},
      {"a null item is absent", list("null," + nodes + ",null"), both},
      {"another array is not the items",
       R"({"other":[)" + node("x") + "," + node("y") + "]," + list(nodes).substr(1), both},
      {"an empty typed list counts", R"({"kind":"PodList","apiVersion":"v1","items":[]})", "| Pod"},
      {"so does one with null items", R"({"kind":"PodList","items":null})", "| Pod"},
      {"an empty List does not", list(""), "|"},
      {"an unknown kind is ignored", list(R"({"kind":"Secret","metadata":7},)" + nodes), both},
      {"a namesake in another group is ignored",
       list(R"({"apiVersion":"longhorn.io/v1beta2","kind":"Node","metadata":{"name":"a"}})"), "|"},
      {"so is its list, whose group comes last",
       R"({"kind":"NodeList",)" + items + R"(,"apiVersion":"longhorn.io/v1beta2"})", "|"},
      {"the later of two versions wins, in the place of the first",
       list(nodes + R"(,{"kind":"Node","metadata":{"name":"a","labels":{"v":"2"}}})"), "a{v=2;} b{} | Node"},
      {"brackets and quotes in strings are text", list(node(R"(]}\"[\\)") + "," + node("b")),
       R"(]}"[\{} b{} | Node)"},
      {"all pages of a list",
       R"({"kind":"NodeList",)" + items + R"(,"metadata":{"continue":"x"}} {"kind":"NodeList","items":[]})",
       both},
  };
  for (const Row& row : rows) {
    SCOPED_TRACE(row.name);
    EXPECT_EQ(outline_however_cut(row.text), row.outcome);
  }
}

TEST(DumpReader, ReadsYaml) {
  const std::string labelled =
      "x: &x {a: x, b: x}\ny: &y {b: y, c: y}\nkind: Node\nmetadata:\n  name: n\n  labels: ";
  const Row rows[] = {
      {"a typed list as kubectl sorts it",
       "apiVersion: v1\nitems:\n- metadata: {name: a}\n- metadata:\n    name: b\nkind: NodeList\n",
       "a{} b{} | Node"},
      {"several documents, some empty", "# c\n---\n---\n" + node("a") + "\n...\n---\n" + node("b"),
       "a{} b{} | Node"},
      {"warnings above", "Warning: a: b\nWarning: c\nkind: Node\nmetadata: {name: a}", "a{} | Node"},
      {"files with byte-order marks, joined",
       "kind: Node\nmetadata: {name: a}\n---\n\uFEFFkind: Node\nmetadata: {name: b}", "a{} b{} | Node"},
      {"a bare sequence", "- " + node("a") + "\n- " + node("b"), "a{} b{} | Node"},
      {"scalars keep their spelling", labelled + "{a: 1.10, b: 007, c: no}", "n{a=1.10;b=007;c=no;} | Node"},
      {"only a plain null is absent", labelled + "{a: ~, b: null, c: 'null', d: '', e: }",
       "n{c=null;d=;} | Node"},
      {"escapes survive", labelled + R"({a: "\t\\\"\u00e9"})", "n{a=\t\\\"\u00e9;} | Node"},
      {"an alias is a copy", labelled + "*x", "n{a=x;b=x;} | Node"},
      {"own keys beat merged ones, wherever they stand", labelled + "{a: own, <<: *x}",
       "n{a=own;b=x;} | Node"},
      {"the first merged mapping beats the second", labelled + "{<<: [*x, {}, *y]}",
       "n{a=x;b=x;c=y;} | Node"},
      {"an anchor outlives its item",
       "kind: NodeList\nitems:\n- metadata: {name: a, labels: &l {k: v}}\n- metadata: {name: b, labels: *l}",
       "a{k=v;} b{k=v;} | Node"},
  };
  for (const Row& row : rows) {
    SCOPED_TRACE(row.name);
    EXPECT_EQ(outline_however_cut(row.text), row.outcome);
  }
}

TEST(DumpReader, NamesThePlaceOfAnErrorAndQuotesNothing) {
  const std::string two = node("a") + ",\n" + node("b") + ",\n";
  const auto with = [](const std::string& fields) { return node("c").insert(1, fields + ","); };
  const std::string bad_memory = with(R"("status":{"allocatable":{"memory":"16GB"}})");
  const Row rows[] = {
      {"a wrong quantity", list(two + "null," + bad_memory),
       R"(dump: items[3].status.allocatable.memory (Node c): "16GB" is not a quantity)"},
      {"the first of two errors", list(two + bad_memory + "," + with(R"("spec":[])")), "items[2].status"},
      {"an error in a list whose kind comes last",
       R"({"items":[)" + item("a") +
           R"(,{"metadata":{"name":"b"},"spec":{"taints":[{},7]}}],"kind":"NodeList"})",
       "items[1].spec.taints[1] (Node b): expected an object"},
      {"an error in a later document", list(two + node("c")) + "\n" + list(bad_memory),
       "document at line 4, items[0].status"},
      {"a negative quantity", with(R"("status":{"capacity":{"cpu":-1}})"),
       R"(capacity.cpu (Node c): "-1" is negative)"},
      {"a huge quantity", with(R"("status":{"capacity":{"memory":"8Ei"}})"), R"("8Ei" is too large)"},
      {"a secret in a quantity's place", with(R"("status":{"capacity":{"cpu":"hunter2"}})"),
       "the value is not a"},
      {"a flag that is neither", with(R"("spec":{"unschedulable":"hunter2"})"), "expected true or false"},
      {"a number out of range", R"({"kind":"PriorityClass","metadata":{"name":"p"},"value":2147483648})",
       "32 bits"},
      {"control characters in a name", R"({"kind":"Node","metadata":{"name":"\u001b[2J"},"spec":1})",
       R"((Node \x1b[2J))"},
      {"a kind in the wrong case", list(two + R"({"apiVersion":"v1","kind":"pod"})"),
       "items[2]: the kind is misspelt"},
      {"a kind with a stray character", R"({"apiVersion":"v1","kind":"Pod "})", "the kind is misspelt"},
      {"an object without a name", list(two + R"({"kind":"Node"})"),
       "items[2]: this Node has no metadata.name"},
      {"an empty item in a list whose kind comes last",
       R"({"items":[{},)" + item("a") + R"(],"kind":"NodeList"})",
       "items[0]: this Node has no metadata.name"},
      {"an object without a kind", list(two + item("c")), "items[2]: the object has no kind"},
      {"a pod without containers", R"({"kind":"Pod","metadata":{"name":"p"}})",
       "Pod default/p: it has no spec.containers"},
      {"items that are not a list", R"({"kind":"PodList","items":{}})", "items: expected a list"},
      {"a missing page", R"({"kind":"PodList","metadata":{"continue":"hunter2"},"items":[]})",
       "last page of this PodList"},
      {"truncated JSON", "[" + two + R"({"password":"hunter2)", "line 3, byte 139: the JSON ends early"},
      {"a syntax error", list(two + R"({"password" "hunter2"})"), "line 3, byte 166: this is not valid JSON"},
      {"a lost quote", list(two + R"({"password:"hunter2"},)" + two + node("c")),
       "line 3, byte 158: this is not valid"},
      {"a missing comma", list(node("a") + "\n" + node("b")), "line 2, byte 86: this is not valid JSON"},
      {"a trailing comma", list(two), "line 3, byte 146: this is not valid JSON"},
      {"text after the document", node("a") + "\nhunter2", "line 2, byte 58: this is not valid JSON"},
      {"a stray bracket", node("a") + "}", "line 1, byte 57: this is not valid JSON"},
      {"text that is not UTF-8", node("\xE9"),
       "line 1, byte 54: this is not valid JSON: the text is not UTF-8"},
      {"a wrapped line", node("hunt\r\ner2"),
       "line 1, byte 57: this is not valid JSON: the line ends inside a value"},
      {"a line counts though it was passed over", "Warning: hunter2\n{]",
       "line 2, byte 18: this is not valid JSON"},
      {"a prompt below", node("a") + "\nPS C:\\hunter2>", "it stands outside the documents"},
      {"kubectl's error above", "Warning: a\nError from server (Forbidden): hunter2\n" + node("a"),
       "line 2: this is an error message from kubectl"},
      {"an archive", std::string("hunter2.json\0\0", 14), "perhaps an archive"},
      {"objects below ConvertTo-Json's depth", R"({"kind":"Node","metadata":"@{name=hunter2}"})",
       "metadata: this is text in place of an object or a list, as ConvertTo-Json"},
      {"a list below it", with(R"("spec":{"taints":" "})"), "-Depth 100"},
      {"whole items below it", list(two + R"("@{kind=Pod; hunter2}")"), "items[2]: this is text in place"},
      {"lines through ConvertTo-Json", R"(["{","hunter2","}"])", "a dump's lines as a list of texts"},
      {"the Python client's keys", R"({"api_version":"v1","kind":"PodList","items":[]})", "snake_case"},
      {"a number beyond 64 bits", R"({"a":123456789012345678901234567890})", "does not fit in 64 bits"},
      {"kubectl's table", "NAME STATUS\nhunter2 Ready\n", "plain text, not Kubernetes objects"},
      {"a YAML syntax error", "a: 1\nb: hunter2: x\n", "line 2: this is not valid YAML"},
      {"truncated YAML", "apiVersion: v1\nitems:\n- kind: Node\n  metadata: {name: a}\n",
       "the file is truncated"},
      {"YAML files joined without dashes", "kind: Node\nmetadata: {}\nkind: Node\n",
       "line 3: a top-level key appears twice"},
      {"an unrendered template", "kind: Node\nspec: {{ hunter2 }}\n", "line 2: a key is not text"},
      {"an alias of itself", "a: &a [*a]", "line 1: an alias has no finished anchor"},
      {"a merged scalar", "a: {<<: hunter2}", "line 1: << merges something other than a mapping"},
  };
  for (const Row& row : rows) {
    SCOPED_TRACE(row.name);
    const std::string message = outline_however_cut(row.text);
    EXPECT_THAT(message, HasSubstr(row.outcome));
    EXPECT_THAT(message, HasSubstr("\n  fix: "));
    EXPECT_THAT(message, Not(HasSubstr("hunter2")));
  }
}

TEST(DumpReader, RefusesEveryTruncationOfJson) {
  const std::string text = list(node("a") + R"(,{"n":[1.5,true,null,"\u00e9\\"]},)" + node("b"));
  for (std::size_t size = 1; size < text.size(); ++size) {
    EXPECT_THAT(outline_however_cut(text.substr(0, size)),
                HasSubstr(fmt::format("byte {}: the JSON ends early", size)));
  }
}

TEST(DumpReader, EnforcesItsLimits) {
  constexpr std::size_t kSize = 100'000;
  const auto nested = [](std::size_t levels) { return repeat("[", levels) + repeat("]", levels); };
  const auto quoted = [](std::size_t size) { return '"' + std::string(size, 'x') + '"'; };
  const auto tainted = [](std::size_t count) {
    return node("a").insert(1, R"("spec":{"taints":[)" + repeat("{},", count - 1) + "{}]},");
  };
  std::string bomb = "k0: &k0 [x]\n";
  for (int level = 1; level < 30; ++level)
    bomb += fmt::format("k{0}: &k{0} [*k{1}, *k{1}]\n", level, level - 1);
  const std::string many = repeat(node("a") + ",", kSize / 10) + node("a");
  const ReadLimits small_objects{.object_bytes = kSize};
  const struct {
    const char* name;
    ReadLimits limits;
    std::string within, beyond;
    const char* message;
  } rows[] = {
      {"JSON nesting", {}, nested(256), nested(257), "limit of 256 levels"},
      {"YAML nesting", {}, "a: " + nested(255), "a: " + nested(256), "limit of 256 levels"},
      {"nesting through an alias",
       {},
       "a: &a " + nested(254) + "\nb: [*a]",
       "a: &a " + nested(255) + "\nb: [*a]",
       "256 levels"},
      {"aliases", {.alias_bytes = kSize}, bomb.substr(0, bomb.find("k10")), bomb, "aliases expand beyond"},
      {"a JSON object, but not a long list", small_objects, list(many), list(quoted(4 * kSize)),
       "one object is larger"},
      {"a YAML object, but not a long list", small_objects, "---\n" + list(many), "a: [" + many + "]",
       "one object is larger"},
      {"a YAML scalar", small_objects, "a: " + quoted(kSize), "a: " + quoted(2 * kSize),
       "one object is larger"},
      {"a JSON file", {.file_bytes = 4}, "{}  ", "{}   ", "its text is larger"},
      {"a YAML file", {.file_bytes = 4}, "a: b", "a: bc", "its text is larger"},
      {"objects",
       {.objects = 2},
       node("a") + node("b"),
       node("a") + node("b") + node("c"),
       "more objects than"},
      {"taints", {}, tainted(1000), tainted(1001), "more taints than the limit of 1000"},
      {"a name",
       {},
       node(std::string(4096, 'x')),
       node(std::string(4097, 'x')),
       "metadata.name: the text is longer"},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    EXPECT_THAT(outline(row.within, row.limits), Not(HasSubstr("fix:")));
    EXPECT_THAT(outline(row.beyond, row.limits), HasSubstr(row.message));
  }
}

TEST(DumpReader, SharesAlikeReplicasInFileOrderAtAnyThreadCount) {
  constexpr std::size_t kPods = 3000;
  constexpr std::size_t kShapes = 7;
  std::string items = "null";
  for (std::size_t pod = 0; pod < kPods; ++pod) {
    items +=
        fmt::format(R"(,{{"metadata":{{"name":"{0}","labels":{{"app":"{1}"}}}},"spec":{{"nodeName":"{0}",)"
                    R"("containers":[{{"resources":{{"requests":{{"cpu":{1}}}}}}}]}}}})",
                    pod, pod % kShapes);
  }
  const std::string kind_first = R"({"kind":"PodList","apiVersion":"v1","items":[)" + items + "]}";
  const std::string kind_last = R"({"items":[)" + items + R"(],"kind":"PodList"})";
  for (const std::string& text : {kind_first, kind_last}) {
    const auto first_misfit = [&]() -> std::string {
      const Snapshot snapshot = read_text(text, {.fragment_bytes = 2000});
      for (std::size_t at = 0; at < kPods; ++at) {
        const Pod& pod = snapshot.pods.at(at);
        const Pod& first = snapshot.pods.at(at % kShapes);
        if (pod.name != std::to_string(at) || pod.spec != first.spec || pod.labels != first.labels ||
            pod.spec->containers[0].requests.cpu != Millicores{1000 * std::stoi(first.name)}) {
          return pod.name;
        }
      }
      return "none";
    };
    for (const int threads : {1, 4}) EXPECT_EQ(with_threads(threads, first_misfit), "none");
  }
}

TEST(BracketScanner, AgreesWithAByteByByteScan) {
  expect_property([] {
    const auto text =
        *rc::gen::container<std::string>(300, rc::gen::elementOf(std::string(R"("\\\{}[]x;=)")));
    std::vector<std::size_t> expected;
    bool in_string = false;
    bool escaped = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] == '"' && !escaped) in_string = !in_string;
      if (!in_string && std::string_view("{}[]").find(text[at]) != std::string::npos) expected.push_back(at);
      escaped = text[at] == '\\' && !escaped;
    }

    BracketScanner scanner(INT32_MAX, INT32_MAX);
    std::vector<std::size_t> found;
    constexpr std::size_t kPiece = 2 * BracketScanner::kBlockBytes;
    for (std::size_t start = 0; start < text.size(); start += kPiece) {
      for (const auto& bracket : scanner.scan(text.substr(start, kPiece)))
        found.push_back(start + bracket.offset);
    }
    RC_ASSERT(found == expected);
  });
}

}  // namespace
}  // namespace plimsoll

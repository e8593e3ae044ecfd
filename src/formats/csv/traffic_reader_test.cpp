// Flows from a file and from an annotation, and the routing of Services.
#include "formats/csv/traffic_reader.h"

#include <fmt/core.h>

#include "formats/cluster_testing.h"

namespace plimsoll {
namespace {

std::string spelt_flows(const std::vector<NamedFlow>& flows) {
  std::string all;
  for (const NamedFlow& flow : flows)
    all += fmt::format("[{}>{} {}]", flow.source, flow.destination, flow.bytes_per_second);
  return all;
}

TEST(TrafficReader, ReadsFlowsOrNamesTheLine) {
  const std::string header = "source,destination,bytes_per_second\n";
  const struct {
    const char* name;
    std::string text;
    const char* outcome;
  } rows[] = {
      {"repeats add up, but not the reverse", header + "s/a,s/b,1\ns/b,s/a,2\ns/a,s/b,4\n",
       "[s/a>s/b 5][s/b>s/a 2]"},
      {"a spreadsheet's", "\xEF\xBB\xBFMay\r\n\r\nBytes per second;To;From\r\n1.200,5;\"s/b\"; S/a \r\n",
       "[s/a>s/b 1200.5]"},
      {"a point with two readings", "from;to;bytes_per_second\ns/a;s/b;250.000\n", "or a thousands point"},
      {"a comma with two", "from;to;bytes_per_second\ns/a;s/b;1,200,000\ns/a;s/c;345,678\n",
       "leave open whether the comma marks"},
      {"and with one", header + "s/a,s/b,250.000\n", "[s/a>s/b 250]"},
      {"suffixes and zero", header + "s/a,s/b,1.2M\ns/a,s/c,0\n", "[s/a>s/b 1200000][s/a>s/c 0]"},
      {"a negative rate", header + "s/a,s/b,1\ns/a,s/c,-1\n",
       R"(line 3, column "bytes_per_second": "-1" is negative)"},
      {"no rate", header + "s/a,s/b,\n", "line 2, column \"bytes_per_second\": the empty cell is not a rate"},
      {"not a number", header + "s/a,s/b,NaN\n", "\"NaN\" is not a rate"},
      {"a word", header + "s/a,s/b,fast\n", "\"fast\" is not a quantity"},
      {"the largest rate", header + "s/a,s/b,1e15\n", "[s/a>s/b 1000000000000000]"},
      {"a larger one", header + "s/a,s/b,1.1e15\n", "is too large"},
      {"a short row", header + "s/a,s/b\n", "line 2"},
      {"no namespace", header + "a,s/b,1\n", "\"a\" is not a workload's namespace/name"},
      {"a kind as well", header + "s/a,s/deploy/b,1\n", "is not a workload's namespace/name"},
      {"totals", header + "s/a,s/b,1\nTotal,,1\n", "starts a row of totals"},
      {"bits", "source,destination,bits_per_second\n", "no column named bytes_per_second"},
  };
  for (const auto& row : rows) {
    const CsvFile file(row.text);
    const std::string outcome = outcome_of([&] { return spelt_flows(read_traffic(file.path())); });
    EXPECT_NE(outcome.find(row.outcome), std::string::npos) << row.name << ": " << outcome;
  }
}

TEST(DependsOn, IsReadWholeOrNotAtAll) {
  const struct {
    const char* name;
    const char* annotation;
    const char* outcome;
  } rows[] = {
      {"names and rates", R"("cart, db = 2Ki,\nauth/login=1.5M,")",
       "[shop/web>shop/cart 100000][shop/web>shop/db 2048][shop/web>auth/login 1500000]"},
      {"nothing", R"("")", ""},
      {"a negative rate", R"("cart,db=-1")", "\"-1\" is not a rate in bytes a second, such as 2M"},
      {"an empty rate", R"("db=")", "\"\" is not a rate in bytes a second, such as 2M"},
      {"spaces for commas", R"("cart db")", "\"cart db\" is not a workload's name or namespace/name"},
      {"an escape", R"("\u001b")", R"("\x1b" is not a workload's name or namespace/name)"},
      {"a list", R"(["cart"])", "it is not text"},
  };
  for (const auto& row : rows) {
    const Owner owner = read_text(R"({"kind": "Deployment", "metadata": {"namespace": "shop", "name": "web",
        "annotations": {"plimsoll.io/depends-on": )" +
                                  std::string(row.annotation) + "}}}")
                            .owners.at(0);
    EXPECT_EQ(spelt_flows(owner.dependencies) + owner.dependency_fault, row.outcome) << row.name;
  }
}

TEST(ServiceRouting, FollowsThePrecedenceOfKubernetes) {
  const std::string mode = "service.kubernetes.io/topology-mode: ";
  const struct {
    const char* name;
    const char* spec;
    std::optional<Routing> routing;
    std::string annotations;
    bool apportions = false;
  } rows[] = {
      {"the default", "internalTrafficPolicy: Cluster", {}},
      {"PreferClose", "trafficDistribution: PreferClose", Routing::same_zone},
      {"PreferSameZone", "trafficDistribution: PreferSameZone", Routing::same_zone},
      {"PreferSameNode", "trafficDistribution: PreferSameNode", Routing::local},
      {"an unknown preference", "trafficDistribution: example.com/nearest", {}},
      {"a headless one", "clusterIP: None, trafficDistribution: PreferClose", {}},
      {"Auto overrides the field", "trafficDistribution: PreferSameNode", Routing::same_zone, mode + "Auto",
       true},
      {"Local overrides Auto", "internalTrafficPolicy: Local", Routing::local, mode + "auto"},
      {"the older annotation wins",
       "type: ClusterIP",
       {},
       mode + "Auto, service.kubernetes.io/topology-aware-hints: Disabled"},
  };
  for (const auto& row : rows) {
    const Service service = read_text("kind: Service\nmetadata: {name: s, annotations: {" + row.annotations +
                                      "}}\nspec: {selector: {app: s}, " + row.spec + "}\n")
                                .services.at(0);
    EXPECT_EQ(service.routing, row.routing) << row.name;
    EXPECT_EQ(service.apportions, row.apportions) << row.name;
  }
}

}  // namespace
}  // namespace plimsoll

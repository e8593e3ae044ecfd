#include <gtest/gtest.h>

#include "cost/elasticity.h"
#include "cost/node_power.h"

namespace plimsoll {
namespace {

TEST(Elasticity, HasTheWorkedValues) {
  EXPECT_NEAR(kElasticityScale, 0.632121, 1e-6);
  const std::pair<double, double> points[] = {{0, 1},           {0.25, 0.827989}, {0.5, 0.620115},
                                              {0.75, 0.357374}, {1, 0},           {0.871149, 0.2},
                                              {0.796390, 0.3},  {0.622459, 0.5},  {0.150545, 0.9}};
  for (const auto& [utilisation, elasticity] : points) {
    EXPECT_NEAR(elasticity_at(utilisation), elasticity, 1e-6);
    EXPECT_NEAR(utilisation_at(elasticity), utilisation, 1e-6);
  }
  EXPECT_NEAR(elasticity_at(0.75), 0.357374, 1e-6);
  EXPECT_EQ(elasticity_at(3), 0);
  EXPECT_EQ(utilisation_at(0), 1);
}

TEST(NodePower, TakesTheMostSpecificRow) {
  const IdVector<NodeId, Node> nodes{{.name = "a",
                                      .labels = {{kInstanceTypeLabel, "large"}},
                                      .allocatable = {.cpu = {8000}, .memory = {10 * kGibibyte}}}};
  const PowerRow any{.curve = {{1, 2}}};
  const PowerRow type{.instance_type = "large", .curve = {{3, 4}}};
  const PowerRow own{.node = "a", .curve = {{5, 6}}, .measured = true};
  const PowerRow part{.node = "a", .curve = {{7, 8}}, .measured = true, .partial = true};
  const struct {
    const char* name;
    PowerList list;
    std::vector<double> watts;
    PowerSource source;
  } rows[] = {
      {"other rows leave an estimate",
       {{.node = "b"}, {.instance_type = "small"}},
       {12, 36},
       PowerSource::estimated},
      {"a row without keys matches", {any}, {1, 2}, PowerSource::listed},
      {"the type's row beats it", {type, any}, {3, 4}, PowerSource::listed},
      {"readings of a part beat an estimate", {part}, {7, 8}, PowerSource::measured_in_part},
      {"but not a listed curve", {type, part}, {3, 4}, PowerSource::listed},
      {"the node's own beats both", {own, type, any}, {5, 6}, PowerSource::measured},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    const NodePower power(nodes, row.list);
    EXPECT_EQ(power.curve(NodeId{0}).watts, row.watts);
    EXPECT_EQ(power.source(NodeId{0}), row.source);
  }
  EXPECT_EQ(NodePower(nodes, {{.curve = {{2, 3}, 1}}, own}).curve(NodeId{0}).asleep, 1) << "as listed";
}

}  // namespace
}  // namespace plimsoll

#include "learn/trainer.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "learn/lanes.h"

namespace plimsoll {
namespace {

std::size_t count_targets(std::span<const float> targets) {
  return std::ranges::count_if(targets, [](float target) { return !std::isnan(target); });
}

}  // namespace

Trainer::Trainer(Network& network)
    : network_(network),
      pass_(network),
      adam_(network.parameters().size()),
      targets_(network.outputs()),
      gradient_(network.parameters().size()) {}

std::span<const Cell> Trainer::forward(const Examples& examples, std::span<const std::size_t> rows) {
  fill_lanes(examples.inputs, rows, 0, pass_.input());
  fill_lanes(examples.targets, rows, std::numeric_limits<float>::quiet_NaN(), targets_);
  return pass_.forward();
}

std::span<const float> Trainer::gradient(const Examples& examples, std::span<const std::size_t> rows) {
  std::ranges::fill(gradient_, 0.0F);
  std::size_t known = 0;
  for (const std::size_t row : rows) known += count_targets(row_of(examples.targets, row));
  if (known == 0) return gradient_;
  for_each_run(rows, kLanes, [&](std::span<const std::size_t> run) {
    forward(examples, run);
    pass_.backward(targets_, 1 / static_cast<float>(known), gradient_);
  });
  return gradient_;
}

void Trainer::step(const Examples& examples, std::span<const std::size_t> rows, float rate) {
  adam_.step(network_.parameters(), gradient(examples, rows), rate);
}

double Trainer::loss(const Examples& examples) {
  std::vector<std::size_t> rows(examples.size());
  std::iota(rows.begin(), rows.end(), 0);
  double sum = 0;
  for_each_run(rows, kLanes,
               [&](std::span<const std::size_t> run) { sum += smooth_l1(forward(examples, run), targets_); });
  return sum / static_cast<double>(std::max<std::size_t>(count_targets(examples.targets.values), 1));
}

void Trainer::fit(const Examples& training, const Examples& validation, const FitOptions& options,
                  Random& random) {
  if (training.size() == 0) return;
  std::vector<std::size_t> rows(std::max(training.size(), options.shortest_epoch));
  for (std::size_t place = 0; place < rows.size(); ++place) rows[place] = place % training.size();

  const std::span<float> parameters = network_.parameters();
  std::vector<float> best(parameters.begin(), parameters.end());
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t epoch = 0; epoch < options.epochs; ++epoch) {
    const float done = options.anneal ? static_cast<float>(epoch) / static_cast<float>(options.epochs) : 0;
    random.shuffle(rows);
    for_each_run(rows, options.batch, [&](std::span<const std::size_t> batch) {
      step(training, batch, options.rate * (1 - done));
    });
    if (const double now = loss(validation); now <= least) {
      least = now;
      std::ranges::copy(parameters, best.begin());
    }
  }
  std::ranges::copy(best, parameters.begin());
}

}  // namespace plimsoll

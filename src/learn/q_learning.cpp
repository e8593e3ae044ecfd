#include "learn/q_learning.h"

#include <algorithm>
#include <numeric>

#include "learn/lanes.h"

namespace plimsoll {
namespace {

std::vector<std::size_t> first_rows(std::size_t count) {
  std::vector<std::size_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

void append(std::vector<float>& values, std::span<const float> more) {
  values.insert(values.end(), more.begin(), more.end());
}

}  // namespace

std::vector<float> value_actions(Pass& pass, const Tensor& actions) {
  std::vector<float> values;
  values.reserve(actions.rows);
  for_each_run(first_rows(actions.rows), kLanes, [&](std::span<const std::size_t> run) {
    fill_lanes(actions, run, 0, pass.input());
    append(values, std::span(pass.forward().front().lanes).first(run.size()));
  });
  return values;
}

QLearner::QLearner(Network& online, const QOptions& options, Seed seed)
    : options_(options), random_(seed), online_(online), target_(online) {}

void QLearner::observe(const Tensor& actions, std::size_t taken, float reward) {
  if (open_) close_transition(narrowed(actions));
  const std::span<const float> action = row_of(actions, taken);
  open_ = Transition{.action = {action.begin(), action.end()}, .reward = reward};
  if (replay_.size() >= options_.batch) learn();
}

void QLearner::end_episode() { close_transition({}); }

Tensor QLearner::narrowed(const Tensor& actions) {
  if (actions.rows <= options_.widest_state) return actions;
  const std::vector<float> values = value_actions(online_pass_, actions);
  std::vector<std::size_t> rows = first_rows(actions.rows);
  Tensor best{options_.widest_state, actions.columns};
  std::ranges::nth_element(rows, rows.begin() + static_cast<std::ptrdiff_t>(best.rows), {},
                           [&](std::size_t row) { return std::pair(-values[row], row); });
  for (const std::size_t row : std::span(rows).first(best.rows)) append(best.values, row_of(actions, row));
  return best;
}

void QLearner::close_transition(Tensor next) {
  if (!open_) return;
  open_->next = std::move(next);
  if (replay_.size() < options_.replay) replay_.emplace_back();
  replay_[closed_++ % options_.replay] = std::move(*open_);
  open_.reset();
}

void QLearner::learn() {
  Examples batch{{options_.batch, online_.inputs()}, {options_.batch, 1}};
  for (std::size_t drawn = 0; drawn < options_.batch; ++drawn) {
    const Transition& transition = replay_[random_.below(replay_.size())];
    const float future =
        transition.next.rows == 0 ? 0 : std::ranges::max(value_actions(target_pass_, transition.next));
    append(batch.inputs.values, transition.action);
    batch.targets.values.push_back(transition.reward + options_.discount * future);
  }
  trainer_.step(batch, first_rows(options_.batch), options_.rate);
  if (++steps_ % options_.sync_every == 0)
    std::ranges::copy(online_.parameters(), target_.parameters().begin());
}

}  // namespace plimsoll

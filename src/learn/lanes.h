// Carries the rows of a table into cells, a cell's worth at a time.
#pragma once

#include <algorithm>
#include <span>

#include "learn/cell.h"
#include "model/saved_model.h"

namespace plimsoll {

[[nodiscard]] inline std::span<const float> row_of(const Tensor& tensor, std::size_t row) {
  return std::span(tensor.values).subspan(row * tensor.columns, tensor.columns);
}

// Lanes beyond the rows get `spare`.
inline void fill_lanes(const Tensor& tensor, std::span<const std::size_t> rows, float spare,
                       std::span<Cell> cells) {
  if (rows.size() < kLanes) {
    for (Cell& cell : cells) cell.lanes.fill(spare);
  }
  for (std::size_t lane = 0; lane < rows.size(); ++lane) {
    const std::span<const float> row = row_of(tensor, rows[lane]);
    for (std::size_t column = 0; column < row.size(); ++column) cells[column].lanes[lane] = row[column];
  }
}

template <class Visit>
void for_each_run(std::span<const std::size_t> rows, std::size_t length, Visit visit) {
  for (std::size_t first = 0; first < rows.size(); first += length)
    visit(rows.subspan(first, std::min(length, rows.size() - first)));
}

}  // namespace plimsoll

// Keeps room for the loss that --survive names, whichever policy made the layout. Nodes that it would free
// are kept until every loss is survived, or no further node helps, and their own pods then stay if they can.
#pragma once

#include "planner/solver.h"
#include "planner/survival/rehearsal.h"

namespace plimsoll {

struct SpareRoom {
  NodeSet nodes;  // empty in the layout, but not to be freed
  Rehearsed rehearsed;
};

// It keeps no node without --survive, and only reports.
[[nodiscard]] SpareRoom find_spare_room(const Problem& problem, const Target& layout,
                                        Resizes resizes = Resizes::done);

// Takes back the moves that the loss makes pointless or harmful, and fills in the solution's spare room.
// `urgent` gives the schedule that moves only what it must.
void keep_room(Solution& solution, const std::function<Schedule()>& urgent);

}  // namespace plimsoll

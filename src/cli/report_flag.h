// Where a command's HTML page goes: to standard output for -o html, and to a file for --report.
#pragma once

#include "cli/flag_group.h"
#include "cli/plan_flags.h"

namespace plimsoll {

void add_report_flag(CommandFlags& command, PlanFlags& flags);

// Before the work begins, throws an InputError if the page could not go where it is asked to.
void require_place_for_html(const PlanFlags& flags);

// Calls `print_other` unless the output is the page, and `make_html` only when a page is asked for.
void deliver(const PlanFlags& flags, Console& console, const std::function<std::string()>& make_html,
             const std::function<void()>& print_other);

}  // namespace plimsoll

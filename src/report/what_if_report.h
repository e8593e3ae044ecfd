// The answer to a what-if question, which opens a report. Each function does nothing for a real cluster.
#pragma once

#include "report/document.h"
#include "report/page.h"
#include "report/report.h"

namespace plimsoll {

// One sentence: what was supposed, and that the report is hypothetical.
void add_supposition(Page& page, const Report& report);
// That sentence, then whether everything fits, what does not, and what it costs.
void add_what_if_answer(Page& page, const Report& report);
void add_what_if_keys(Document& document, const Report& report);

}  // namespace plimsoll

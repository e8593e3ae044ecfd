// Whether a plan leaves room to lose a node or a zone, for the table and for JSON.
#pragma once

#include "report/document.h"
#include "report/page.h"
#include "report/report.h"

namespace plimsoll {

void add_survival_rows(Page& page, const Report& report);
void add_survival_key(Document& document, const Report& report);

}  // namespace plimsoll

// Puts a report's data into the page. This is the only way in, and no text that takes it can become markup.
#pragma once

#include "report/document.h"
#include "report/page.h"

namespace plimsoll {

// `view` names the function of main.js that draws `data`. It also gets the parts of `page`, whose text is
// what a reader without scripts sees.
[[nodiscard]] std::string framed(const char* view, const Page& page, Document data);

}  // namespace plimsoll

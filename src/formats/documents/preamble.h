// What a terminal leaves above a dump. Prompts and kubectl's warnings are passed over. kubectl's errors are
// refused, since the dump below one is incomplete, and so is a file that is not text.
#pragma once

#include "formats/input_file.h"

namespace plimsoll {

// Returns the first character of the dump itself, or zero when none is near. Throws InputError.
char skip_preamble(InputFile& file);

}  // namespace plimsoll

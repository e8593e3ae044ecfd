// Writes a file whole or not at all: the text goes into a draft beside it, which one rename puts in place.
// It writes through a link, and never in place of a device or a folder.
#pragma once

#include <string>

namespace plimsoll {

// Both throw an InputError that says "cannot save the `what`".
void require_writable_file(const std::string& path, const std::string& what);
void write_whole_file(const std::string& path, const std::string& what, const std::string& text);

}  // namespace plimsoll

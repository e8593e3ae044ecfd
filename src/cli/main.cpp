#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "cli/command_line.h"

int main(int argc, char** argv) {
  using plimsoll::takes_colour;
  using plimsoll::takes_escapes;
  plimsoll::Console console(std::cout, std::cerr, takes_escapes(STDERR_FILENO));
  console.use_colours({.out = takes_colour(STDOUT_FILENO), .err = takes_colour(STDERR_FILENO)});
  // Unlike a return, exit() does not destroy the console, nor the snapshot that it keeps.
  std::exit(static_cast<int>(plimsoll::run_command_line({argv + 1, argv + argc}, console, argv[0])));
}

// Replays the inputs that are kept for each target. Those named refused-* must be refused and the rest
// accepted, so that no seed goes stale and no target stops at its first check.
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "targets.h"

int main() {
  namespace fs = std::filesystem;
  int failures = 0;
  for (const plimsoll::fuzz::Target& target : plimsoll::fuzz::targets()) {
    for (const auto& entry : fs::directory_iterator(fs::path(PLIMSOLL_FUZZ_INPUTS) / target.name)) {
      const fs::path& path = entry.path();
      std::printf("%s\n", path.c_str());
      std::fflush(stdout);  // in case it aborts
      std::ostringstream input;
      input << std::ifstream(path, std::ios::binary).rdbuf();
      const bool good = !path.filename().string().starts_with("refused-");
      if (target.accepts(input.str()) == good) continue;
      std::printf("  FAILED: it should be %s\n", good ? "accepted" : "refused");
      ++failures;
    }
  }
  return failures == 0 ? 0 : 1;
}

// libFuzzer's entry point, for the target that PLIMSOLL_FUZZ_TARGET names.
#include <tbb/global_control.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <tuple>

#include "targets.h"

namespace plimsoll::fuzz {
namespace {

const Target& chosen_target() {
  const char* name = std::getenv("PLIMSOLL_FUZZ_TARGET");
  const auto found = std::ranges::find(targets(), name == nullptr ? "" : name, &Target::name);
  if (found == targets().end())
    throw std::invalid_argument("set PLIMSOLL_FUZZ_TARGET to a folder of inputs/");
  return *found;
}

}  // namespace
}  // namespace plimsoll::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // Coverage must depend only on the input.
  static const tbb::global_control kOneThread(tbb::global_control::max_allowed_parallelism, 1);
  static const plimsoll::fuzz::Target& target = plimsoll::fuzz::chosen_target();
  std::ignore = target.accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}

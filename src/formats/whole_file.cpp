#include "formats/whole_file.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <random>

#include "model/input_error.h"

namespace plimsoll {
namespace {

[[noreturn]] void fail_to_save(const std::string& path, const std::string& what,
                               const std::string& problem = std::generic_category().message(errno)) {
  throw InputError(path, "", "cannot save the " + what + ": " + problem,
                   "name a file in a folder that exists, can be written and has room");
}

std::filesystem::path file_to_replace(const std::string& path, const std::string& what) {
  namespace fs = std::filesystem;
  constexpr fs::perms kAnyWrite = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if (path.empty()) fail_to_save(path, what, "it is not a plain file");
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (error) fail_to_save(path, what, error.message());
  const fs::file_status earlier = fs::status(target, error);
  if (fs::exists(earlier) && !fs::is_regular_file(earlier))
    fail_to_save(path, what, "it is not a plain file");
  // A rename would replace it regardless, and so would root.
  if (fs::exists(earlier) &&
      (access(target.c_str(), W_OK) != 0 || (earlier.permissions() & kAnyWrite) == fs::perms::none))
    fail_to_save(path, what, "the file is read-only");
  return target;
}

}  // namespace

void require_writable_file(const std::string& path, const std::string& what) {
  if (access(file_to_replace(path, what).parent_path().c_str(), W_OK | X_OK) != 0) fail_to_save(path, what);
}

void write_whole_file(const std::string& path, const std::string& what, const std::string& text) {
  const std::filesystem::path target = file_to_replace(path, what);
  std::error_code absent;
  const std::filesystem::file_status earlier = std::filesystem::status(target, absent);
  // mkstemp would not apply the umask.
  constexpr mode_t kBeforeUmask = 0666;
  const mode_t mode = absent ? kBeforeUmask : static_cast<mode_t>(earlier.permissions());
  const std::string draft = target.string() + "." + std::to_string(std::random_device()());
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor < 0) fail_to_save(path, what);
  const absl::Cleanup discard_draft = [&] {
    close(descriptor);
    unlink(draft.c_str());
  };
  if (dprintf(descriptor, "%s", text.c_str()) < 0 || (!absent && fchmod(descriptor, mode) != 0) ||
      fsync(descriptor) != 0 || rename(draft.c_str(), target.c_str()) != 0)
    fail_to_save(path, what);
}

}  // namespace plimsoll

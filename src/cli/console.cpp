#include "cli/console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <condition_variable>
#include <ostream>
#include <sstream>
#include <system_error>
#include <utility>

#include "report/wording.h"

namespace plimsoll {
namespace {

constexpr const char* kEraseLine = "\r\x1b[K";
constexpr std::chrono::milliseconds kRedrawEvery{100};

std::string_view variable_named(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

bool takes_escapes(int descriptor) { return isatty(descriptor) != 0 && variable_named("TERM") != "dumb"; }

bool takes_colour(int descriptor) { return takes_escapes(descriptor) && variable_named("NO_COLOR").empty(); }

std::string painted(std::string_view text, Paint paint) {
  constexpr std::array kCodes{"1", "1;33", "1;31"};
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(paint)), text);
}

Console::Console(std::ostream& out, std::ostream& err, bool err_is_terminal, Clock::duration quiet_for)
    : out_(out), err_(err) {
  if (!err_is_terminal) return;
  drawer_ =
      std::jthread([this, quiet_for](const std::stop_token& stop) { draw_until_stopped(stop, quiet_for); });
}

void Console::progress(std::string_view stage) {
  const std::scoped_lock lock(mutex_);
  stage_ = stage;
}

void Console::note(std::string_view message) { write_lines("", message); }

void Console::warn(std::string_view message) {
  write_lines(colours_.err ? painted("warning: ", Paint::warning) : "warning: ", message);
}

void Console::print(std::string_view result) {
  end_progress();
  errno = EIO;  // for a stream that fails without a system call
  if (!(out_ << result).flush()) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void Console::fail(std::string_view message) {
  end_progress();
  write_lines(colours_.err ? painted("error: ", Paint::error) : "error: ", message);
}

void Console::write_lines(std::string label, std::string_view message) {
  const std::scoped_lock lock(mutex_);
  erase_progress();
  std::istringstream lines{std::string(message)};
  for (std::string line; std::getline(lines, line);)
    err_ << std::exchange(label, "") + terminal_safe(line) + '\n';
}

void Console::draw_until_stopped(const std::stop_token& stop, Clock::duration quiet_for) {
  std::condition_variable_any sleeper;
  std::unique_lock lock(mutex_);
  const auto stopped = [&] { return stop.stop_requested(); };
  for (auto pause = quiet_for; !sleeper.wait_for(lock, stop, pause, stopped); pause = kRedrawEvery) {
    if (stage_.empty()) continue;
    const std::chrono::duration<double> elapsed = Clock::now() - started_;
    err_ << fmt::format("{}{:.1f} s  {}", kEraseLine, elapsed.count(), stage_) << std::flush;
    drawn_ = true;
  }
}

void Console::erase_progress() {
  if (std::exchange(drawn_, false)) err_ << kEraseLine << std::flush;
}

void Console::end_progress() {
  drawer_ = {};  // stops and joins
  erase_progress();
}

}  // namespace plimsoll

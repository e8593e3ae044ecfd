// A command's link to the person running it: results on one stream, everything else on the other.
// On a terminal, work that takes long shows a line of progress, which is erased before anything else is
// written.
#pragma once

#include <chrono>
#include <iosfwd>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace plimsoll {

using Clock = std::chrono::steady_clock;

// Whether a file descriptor is a terminal that understands escape sequences.
[[nodiscard]] bool takes_escapes(int descriptor);
// The same, unless NO_COLOR is set and not empty.
[[nodiscard]] bool takes_colour(int descriptor);

enum class Paint : std::uint8_t { heading, warning, error };
[[nodiscard]] std::string painted(std::string_view text, Paint paint);

struct Colours {
  bool out = false;
  bool err = false;
};

class Console {
 public:
  Console(std::ostream& out, std::ostream& err, bool err_is_terminal,
          Clock::duration quiet_for = std::chrono::milliseconds(700));

  void use_colours(Colours colours) { colours_ = colours; }
  [[nodiscard]] Colours colours() const { return colours_; }
  [[nodiscard]] Clock::time_point started() const { return started_; }

  // May be called from any thread.
  void progress(std::string_view stage);
  void note(std::string_view message);
  void warn(std::string_view message);

  // These end the progress line. print() throws when the write fails.
  void print(std::string_view result);
  void fail(std::string_view message);

  // Holds a value for as long as the console lives, so that a process can exit without freeing it.
  template <class T>
  const T& keep(T value) {
    const auto held = std::make_shared<const T>(std::move(value));
    kept_.push_back(held);
    return *held;
  }

 private:
  void draw_until_stopped(const std::stop_token& stop, Clock::duration quiet_for);
  void write_lines(std::string label, std::string_view message);
  void erase_progress();
  void end_progress();

  std::ostream& out_;
  std::ostream& err_;
  Colours colours_;
  Clock::time_point started_ = Clock::now();
  std::vector<std::shared_ptr<const void>> kept_;

  std::mutex mutex_;  // over err_, stage_ and drawn_
  std::string stage_;
  bool drawn_ = false;
  std::jthread drawer_;
};

}  // namespace plimsoll

// The only file that includes CLI11, which is slow to compile.
#include "cli/flag_parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <filesystem>

#include "formats/suggestion.h"

namespace plimsoll {
namespace {

void add_to_parser(CLI::App& parser, FlagSpec& spec) {
  const std::string names = spec.letter.empty() ? spec.name : spec.letter + "," + spec.name;
  if (!spec.is_flag()) {
    parser.add_option(names, spec.texts);
    return;
  }
  CLI::Option* option = parser.add_option(names, [&spec](const CLI::results_t& texts) {
    spec.texts = texts;
    return true;
  });
  if (spec.is_switch()) {
    option->take_last()->expected(0);
  } else {
    option->take_all();
  }
}

// CLI11 would take kubectl's "-o=json" for the value "=json". After "--flag=", as an unset shell variable
// leaves it, it would turn a switch on, or take the next word for the value, even if that is --dry-run.
std::vector<std::string> with_plain_values(const CommandFlags& flags, const std::vector<std::string>& words) {
  std::vector<std::string> plain;
  for (Text word : words) {
    const std::size_t equals = word.find('=');
    const FlagSpec* spec = equals == std::string::npos ? nullptr : flags.find(word.substr(0, equals));
    if (spec == nullptr || !spec->is_flag()) {
      plain.push_back(word);
    } else if (equals + 1 < word.size()) {
      plain.push_back(spec->name + word.substr(equals));
    } else if (spec->is_switch()) {
      throw InputError(spec->name, "", "nothing follows its =", "write true or false, or leave out the =");
    } else {
      plain.insert(plain.end(), {spec->name, ""});
    }
  }
  return plain;
}

std::string hint_for_stray(const CommandFlags& flags, Text stray) {
  if (std::error_code unreadable; std::filesystem::exists(stray, unreadable))
    return "put a file after its flag, such as --cluster; ";
  std::vector<std::string> names;
  for (const FlagSpec& spec : flags.specs) names.push_back(spec.name);
  const std::string guess = suggest(stray.substr(0, stray.find('=')), names);
  return guess.ends_with('?') ? guess + " Or " : "";
}

}  // namespace

void read_words(CommandFlags& flags, std::vector<std::string> words, Text command) {
  CLI::App parser;
  parser.set_help_flag();
  parser.allow_extras();
  for (FlagSpec& spec : flags.specs) add_to_parser(parser, spec);
  words = with_plain_values(flags, words);
  std::ranges::reverse(words);  // as CLI11 takes them
  const std::string remedy = "see `" + command + " --help`";
  try {
    parser.parse(std::move(words));
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string message = error.what();
    throw InputError(message.substr(0, message.find(':')), "", "its value is missing", remedy);
  } catch (const CLI::ParseError& error) {
    throw InputError(command, "", error.what(), remedy);
  }
  std::vector<std::string> strays = parser.remaining();
  std::erase(strays, "--");
  if (strays.empty() || was_typed(flags, "--help")) return;
  throw InputError(command, "", '"' + strays[0] + "\" was not expected",
                   hint_for_stray(flags, strays[0]) + remedy);
}

}  // namespace plimsoll

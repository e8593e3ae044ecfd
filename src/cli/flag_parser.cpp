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

// CLI11 would take kubectl's "-o=json" for the value "=json".
void spell_out_letter(const CommandFlags& flags, std::string& word) {
  if (word.size() < 3 || word[2] != '=') return;
  if (const FlagSpec* spec = flags.find(word.substr(0, 2))) word.replace(0, 2, spec->name);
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
  for (std::string& word : words) spell_out_letter(flags, word);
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

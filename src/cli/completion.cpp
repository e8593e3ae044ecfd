#include "cli/completion.h"

#include <algorithm>
#include <array>

#include "cli/commands.h"
#include "cli/console.h"

namespace plimsoll {
namespace {

// Cobra's ShellCompDirective, which kubectl reads from the last line.
constexpr const char* kOfferFiles = ":0\n";
constexpr const char* kOfferNoFiles = ":4\n";
constexpr const char* kOfferFolders = ":16\n";

constexpr const char* kBashScript = R"sh(# bash completion for plimsoll. It needs the package bash-completion.
_plimsoll() {
  local cur prev words cword lines
  _init_completion -n = || return
  mapfile -t lines < <("${words[0]/#\~/$HOME}" __complete "${words[@]:1:cword}" 2>/dev/null)
  ((${#lines[@]})) || return
  [[ $cur == -*=* ]] && cur=${cur#*=}
  case ${lines[-1]} in
    :0) _filedir ;;
    :16) _filedir -d ;;
    *)
      unset 'lines[-1]'
      COMPREPLY=("${lines[@]%%$'\t'*}")
      ;;
  esac
}
complete -F _plimsoll plimsoll kubectl-plimsoll
)sh";

constexpr const char* kZshScript = R"sh(#compdef plimsoll kubectl-plimsoll
_plimsoll() {
  local -a lines
  lines=("${(@f)$(${~words[1]} __complete "${(@)words[2,CURRENT]}" 2>/dev/null)}")
  [[ $PREFIX == -*=* ]] && compset -P 1 '*='
  case $lines[-1] in
    :0) _files ;;
    :16) _files -/ ;;
    *)
      lines=("${(@)lines[1,-2]//$'\t'/:}")
      _describe plimsoll lines
      ;;
  esac
}
if [[ $funcstack[1] == _plimsoll ]]; then _plimsoll "$@"; else compdef _plimsoll plimsoll kubectl-plimsoll; fi
)sh";

constexpr const char* kFishScript = R"sh(# fish completion for plimsoll
function __plimsoll_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l flag (string match -r -- '^-[^=]*=' "$current")
    set -l lines ($words[1] __complete $words[2..] "$current" 2>/dev/null)
    switch "$lines[-1]"
        case :0
            __fish_complete_path (string replace -- "$flag" '' "$current") | string replace -r -- '^' "$flag"
        case :16
            __fish_complete_directories (string replace -- "$flag" '' "$current") | string replace -r -- '^' "$flag"
        case :4
            set -e lines[-1]
            string join -- \n "$flag"$lines
    end
end
complete -c plimsoll -f -a '(__plimsoll_complete)'
complete -c kubectl-plimsoll -f -a '(__plimsoll_complete)'
)sh";

std::string candidate_line(Text typed, Text word, Text description = "") {
  if (!word.starts_with(typed)) return "";
  return word + (description.empty() ? "" : '\t' + description) + '\n';
}

std::string complete_value(const FlagSpec& flag, Text typed) {
  if (flag.choices.empty() && flag.takes("FILE")) return kOfferFiles;
  if (flag.takes("DIR")) return kOfferFolders;
  const std::string earlier = flag.comma_separated ? typed.substr(0, typed.rfind(',') + 1) : "";
  std::string lines;
  for (Text choice : flag.is_switch() ? std::vector<std::string>{"true", "false"} : flag.choices)
    lines += candidate_line(typed, earlier + choice);
  return lines + kOfferNoFiles;
}

std::string complete_in(const CommandFlags& flags, const std::vector<std::string>& before, Text typed) {
  const FlagSpec* awaiting = nullptr;  // its value
  bool has_argument = false;
  for (Text word : before) {
    const FlagSpec* flag = awaiting == nullptr ? flags.find(word) : nullptr;
    has_argument |= awaiting == nullptr && !word.starts_with('-');
    awaiting = flag != nullptr && flag->is_flag() && !flag->is_switch() ? flag : nullptr;
  }
  if (awaiting != nullptr) return complete_value(*awaiting, typed);
  if (const std::size_t equals = typed.find('='); typed.starts_with('-') && equals != std::string::npos) {
    const FlagSpec* flag = flags.find(typed.substr(0, equals));
    return flag == nullptr ? kOfferNoFiles : complete_value(*flag, typed.substr(equals + 1));
  }
  const auto arguments = std::ranges::find(flags.specs, false, &FlagSpec::is_flag);
  if (arguments != flags.specs.end() && !typed.starts_with('-'))
    return has_argument && !arguments->choices.empty() ? kOfferNoFiles : complete_value(*arguments, typed);
  std::string lines;
  for (const FlagSpec& flag : flags.specs) {
    if (flag.is_flag()) lines += candidate_line(typed, flag.name, flag.help);
  }
  return lines + kOfferNoFiles;
}

}  // namespace

std::string completions(std::vector<std::string> words) {
  if (words.empty()) words.emplace_back();
  const std::string typed = words.back();
  words.pop_back();
  if (const CommandEntry* entry = take_command(words))
    return complete_in(DeclaredCommand(*entry).flags, words, typed);
  std::string lines;
  if (typed.starts_with('-')) lines = candidate_line(typed, "--help") + candidate_line(typed, "--version");
  for (const CommandEntry& entry : commands()) lines += candidate_line(typed, entry.name, entry.summary);
  return lines + kOfferNoFiles;
}

CommandAction declare_completion(CommandFlags& command, PlanFlags& /*flags*/) {
  const auto script = std::make_shared<std::string>();
  FlagGroup(command, "Arguments")
      .choice("SHELL", "NAME", "bash, zsh or fish", {"bash", "zsh", "fish"},
              [script](std::size_t shell, Text) {
                *script = std::array{kBashScript, kZshScript, kFishScript}.at(shell);
              })
      .required();
  return [script](Console& console) { console.print(*script); };
}

}  // namespace plimsoll

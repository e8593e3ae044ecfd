#!/usr/bin/python3
"""Times every command, policy and output format on a small input and on ten and a hundred times that.

It prints a Markdown table, with the worst growth first.
"""

import argparse
import math
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from sweep_inputs import arguments_for, manifests
from sweep_live import LIVE_COMMANDS, time_live
from timing import Timing, measure

SCALES = (1, 10, 100)
PAGE = Path(__file__).resolve().parents[1] / "docs/performance.md"
BEGIN, END = "<!-- sweep -->\n", "<!-- end of sweep -->\n"
LIVE = "live"


@dataclass
class Case:
    words: str  # a word in capitals stands for a file
    input: str
    grows: bool = True
    timings: list[Timing] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.words} {self.input}".strip()


def choices(program: str, *words: str) -> list[str]:
    """What the program's own completion offers after these words."""
    offers = subprocess.run([program, "__complete", *words, ""], capture_output=True, text=True, check=True).stdout
    return re.findall(r"^\w\S*", offers, re.MULTILINE)


def list_cases(program: str) -> Iterator[Case]:
    def each(command: str, flag: str, source: str, more: str = "") -> Iterator[Case]:
        return (Case(f"{command} {flag} {choice}{more}", source) for choice in choices(program, *command.split(), flag))

    unsized = ("demo", "demo -o html", "completion bash", "manual", "version")
    yield from (Case(words, "", grows=False) for words in unsized)
    yield from (case for case in each("plan", "-o", "dump") if "patch" not in case.words)
    yield Case("plan --resize -o patch --assume-no-autoscalers", "usage")
    yield Case("plan --resize -o html", "usage")
    yield from (case for case in each("plan", "--goal", "dump") if "traffic" not in case.words)
    yield from (Case(words, "flows") for words in ("plan", "plan --goal traffic"))
    yield from each("plan", "--survive", "dump")
    for question in ("--lose-zone zone-1", "--add-nodes 10,like=node-9", "--add MANIFESTS", "--drain node-9"):
        yield Case(f"plan {question}", "dump")
    yield from each("plan", "--policy", "full")
    yield Case("plan --policy aco-drl --policy-model MODEL", "full")
    yield from each("explain node node-9", "-o", "dump")
    yield Case("explain pod team-0/app-0-76bd9c4f58-0", "dump")
    yield from each("forecast", "-o", "week")
    yield Case("forecast --backtest --model auto", "week")
    yield Case("forecast --backtest", "week", grows=False)  # even this fills every model's cap on training
    yield from each("simulate", "--policy", "scenario")
    yield Case("simulate --policy aco-drl --policy-model MODEL", "scenario")
    yield from each("simulate", "-o", "scenario", " --no-rebalance")
    yield from (Case("simulate", source) for source in ("replay", "trace", "overload"))
    yield Case("simulate --resize", "replay")
    yield Case("train --episodes 4 --save-model TRAINED", "scenario")
    yield from (Case(command, LIVE) for command in LIVE_COMMANDS)


def prepare_files(program: str, folder: Path) -> dict[str, str]:
    model = str(folder / "aco-drl.model")
    training = ["train", *arguments_for("scenario", 1, folder), "--episodes", "4", "--save-model", model]
    measure([program, *training], folder / "training.out")
    return {"MODEL": model, "TRAINED": str(folder / "trained.model"), "MANIFESTS": str(manifests(folder))}


def time_cases(cases: list[Case], program: str, scales: list[int], folder: Path, cap_s: float) -> None:
    results = folder / "results"
    results.mkdir(parents=True, exist_ok=True)
    files = prepare_files(program, folder)
    for case in (case for case in cases if case.input != LIVE):
        command = [program, *(files.get(word, word) for word in case.words.split())]
        for scale in scales if case.grows else scales[:1]:
            inputs = arguments_for(case.input, scale, folder) if case.input else []
            result = results / (re.sub(r"\W+", "-", case.name) + f"-{scale}.out")
            case.timings.append(measure(command + inputs, result, cap_s))
            if case.timings[-1].capped:
                break
        print(f"{case.timings[-1].wall_s:6.2f} s  {case.name}", file=sys.stderr)
    if live := {case.words: case for case in cases if case.input == LIVE}:
        for words, timing in time_live(program, scales, results, cap_s):
            if words in live:
                live[words].timings.append(timing)


def table_of(cases: list[Case], scales: list[int], by_cpu: bool) -> str:
    def seconds(timing: Timing) -> float:
        return max(timing.cpu_s, 0.01) if by_cpu else timing.wall_s

    def growth(case: Case) -> float:
        return seconds(case.timings[-1]) / seconds(case.timings[-2]) if len(case.timings) > 1 else 0

    def row(case: Case) -> list[str]:
        last = case.timings[-1]
        over = ">" if last.capped else ""
        times = [f"{'>' if timing.capped else ''}{seconds(timing):.2f}" for timing in case.timings]
        times += [""] * (len(scales) - len(times))
        grown = f"{over}{growth(case):.1f}" if growth(case) else ""
        return [f"`{case.words}`", case.input, *times, grown, f"{over}{last.cpu_s:.2f}", str(last.peak_mib)]

    clock = "CPU s" if by_cpu else "s"
    titles = ["Command", "Input", *(f"{scale}x, {clock}" for scale in scales), "Growth", "CPU s", "Peak MiB"]
    worst_first = sorted(cases, key=lambda case: -math.inf if case.timings[-1].capped else -growth(case))
    lines = ["| " + " | ".join(cells) + " |\n" for cells in (titles, *map(row, worst_first))]
    return "".join([lines[0], "|---|---|" + "--:|" * (len(titles) - 2) + "\n", *lines[1:]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a regular expression, sought in 'COMMAND INPUT'")
    parser.add_argument("--program", default="build/release/plimsoll")
    parser.add_argument("--folder", type=Path, default=Path("build/sweep"), help="keeps inputs and results, about 1 GB")
    parser.add_argument("--up-to", type=int, choices=SCALES, default=SCALES[-1], help="the largest scale")
    parser.add_argument("--cap", type=float, default=30, metavar="SECONDS", help="ends any run that takes longer")
    parser.add_argument("--cpu", action="store_true", help="compare CPU time, as on a busy machine")
    parser.add_argument("--write", action="store_true", help=f"also put the whole table in docs/{PAGE.name}")
    arguments = parser.parse_args()
    if arguments.write and (arguments.filter or arguments.up_to != SCALES[-1]):
        parser.error("--write needs every case at every scale")

    cases = list(list_cases(arguments.program))
    if untimed := set(choices(arguments.program)) - {case.words.split()[0] for case in cases} - {"help"}:
        parser.error(f"list_cases lacks a case for: {', '.join(sorted(untimed))}")
    cases = [case for case in cases if re.search(arguments.filter, case.name)]
    if not cases:
        parser.error("no case matches the filter")
    scales = [scale for scale in SCALES if scale <= arguments.up_to]
    time_cases(cases, arguments.program, scales, arguments.folder, arguments.cap)

    table = table_of(cases, scales, arguments.cpu)
    print(table, end="")
    if arguments.write:
        page = PAGE.read_text()
        PAGE.write_text(page[: page.index(BEGIN)] + f"{BEGIN}\n{table}\n" + page[page.index(END) :])


if __name__ == "__main__":
    main()

#!/usr/bin/python3
"""Times the real program on synthetic clusters, and prints a Markdown table of the best time and the peak memory."""

import argparse
import json
import random
from dataclasses import dataclass
from pathlib import Path

from shapes import SHAPES
from synthetic import write_flows, write_usage
from timing import measure


@dataclass(frozen=True)
class Case:
    shape: str | None  # None is the demo
    flags: tuple[str, ...] = ()
    power: bool = False


CASES = {
    "demo": Case(None),
    "week": Case("week", ("--resize",)),
    "week-5000": Case("week-5000", ("--resize",)),
    "mixed-5000": Case("mixed-5000"),
    "energy-5000": Case("mixed-5000", ("--goal", "energy")),
    "energy-5000-curves": Case("mixed-5000", ("--goal", "energy"), power=True),
    "balance-5000": Case("mixed-5000", ("--goal", "balance")),
    "elasticity-5000": Case("mixed-5000", ("--elasticity", "0.2")),
    "limit-1s": Case("mixed-5000", ("--time-limit", "1s")),
    "limit-3s": Case("mixed-5000", ("--time-limit", "3s")),
    "flows-5000": Case("flows-5000", ("--goal", "traffic", "--routing", "local")),
    "flows-5000-cost": Case("flows-5000", ("--routing", "local")),
    "drain-1000": Case("mixed-5000", ("--drain", ",".join(f"node-{number}" for number in range(4000, 5000)))),
}
CASES |= {name: Case(name) for name in SHAPES if name not in CASES}


def input_flags(name: str, folder: Path) -> list[str]:
    """Writes the shape's files, unless they are newer than the code that makes them."""
    shape, dump, usage = SHAPES[name], folder / f"{name}.json", folder / f"{name}.csv"
    traffic = folder / f"{name}-traffic.csv"
    changed = max(Path(__file__).with_name(source).stat().st_mtime for source in ("shapes.py", "synthetic.py"))
    if not dump.exists() or dump.stat().st_mtime < changed:
        cluster = shape.build()
        if shape.usage:
            write_usage(usage, cluster.apps, shape.usage, shape.step_seconds)
        if shape.flows:
            write_flows(traffic, cluster.apps, shape.flows)
        cluster.write(dump)
    return [
        *("--cluster", str(dump)),
        *(["--usage", str(usage)] if shape.usage else []),
        *(["--traffic", str(traffic)] if shape.flows else []),
    ]


def power_flags(folder: Path) -> list[str]:
    """Gives each of 5,000 nodes one of three curves."""
    curves, choose = ("80,200", "120,320", "150,500"), random.Random(1).choice
    rows = (f",node-{number},{choose(curves)}\n" for number in range(5000))
    (folder / "power.csv").write_text("instance_type,node,idle_watts,full_watts\n" + "".join(rows))
    return ["--power", str(folder / "power.csv")]


def outcome(result: Path) -> str:
    plan = json.loads(result.read_text())
    summary = plan["summary"]
    return f"{summary['nodesBefore']:,} -> {summary['nodesAfter']:,} | {len(plan['actions']):,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; all by default")
    parser.add_argument("--program", default="build/release/plimsoll")
    parser.add_argument("--folder", type=Path, default=Path("build/bench"), help="keeps the inputs, about 4 GB")
    parser.add_argument("--policy", default="default")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    arguments.folder.mkdir(parents=True, exist_ok=True)

    print("| Case | Seconds | Peak MiB | Nodes | Actions |\n|---|--:|--:|--:|--:|")
    for name in arguments.cases or CASES:
        case, result = CASES[name], arguments.folder / f"{name}.out"
        job = ["plan", *input_flags(case.shape, arguments.folder)] if case.shape else ["demo"]
        job += power_flags(arguments.folder) if case.power else []
        command = [arguments.program, *job, *case.flags, "--policy", arguments.policy, "--output", "json"]
        runs = [measure(command, result) for _ in range(arguments.runs)]
        seconds, peak = min(run.wall_s for run in runs), max(run.peak_mib for run in runs)
        print(f"| `{name}` | {seconds:.2f} | {peak} | {outcome(result)} |", flush=True)


if __name__ == "__main__":
    main()

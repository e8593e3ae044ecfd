"""The HTML page of `plan`, `demo`, `simulate` and `forecast`, in a real browser."""

import contextlib
import csv
import io
import json
import os
import pty
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from selenium.webdriver.common.keys import Keys

from harness.api import Json
from harness.browser import Browser
from harness.objects import node, pod
from harness.programs import plimsoll_program

MONDAY = 1_767_571_200
SECRET = "a-value-that-no-page-may-hold"
HOSTILE = [
    "</script><script>broken=1</script>",
    "<!--<script>",
    "</pre></noscript><img src=x onerror=window.broken=1>",
    "{{script}}{{data}}",
    '=1+1,"&amp;',
]
SCENARIO = {
    "version": 1,
    "duration": "2h",
    "nodes": [{"name": "pool", "count": 6, "allocatable": {"cpu": 8, "memory": "32Gi"}}],
    "workloads": [{"name": "web", "replicas": 8, "requests": {"cpu": 1, "memory": "1Gi"}}],
    "policies": ["default", {"name": HOSTILE[0], "policy": "random"}],
}


def run(*words: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"PLIMSOLL_PROMETHEUS_TOKEN": SECRET}
    result = subprocess.run([plimsoll_program(), *words], capture_output=True, text=True, env=environment)
    assert result.returncode == status, result.stderr
    return result


def running(name: str, node_name: str) -> Json:
    made = pod(name, "1", "1Gi", nodeName=node_name)
    made["spec"]["containers"][0]["env"] = [{"name": "PASSWORD", "value": SECRET}]
    made["metadata"]["ownerReferences"] = [{"kind": "StatefulSet", "name": name, "controller": True}]
    return made | {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Holds inputs whose names are hostile, and a page of each kind."""
    made = tmp_path_factory.mktemp("pages")
    items = [node(name, zone=name) for name in HOSTILE] + [running(name, name) for name in HOSTILE]
    items += [node("line\u2028right\u202e"), pod(HOSTILE[0] + "-pending", "99")]
    (made / "cluster.json").write_text(json.dumps({"kind": "List", "items": items}))
    with (made / "usage.csv").open("w", errors="surrogateescape") as file:
        rows = csv.writer(file)
        rows.writerow(["timestamp", "namespace", "pod", "cpu", "memory"])
        for name in [*HOSTILE, "broken\udcff"]:
            rows.writerows([MONDAY + 3600 * hour, "default", name, 0.1 + hour % 24 / 100, 2**28] for hour in range(168))
    (made / "scenario.yaml").write_text(json.dumps(SCENARIO))
    cluster, usage = ["--cluster", str(made / "cluster.json")], ["--usage", str(made / "usage.csv")]
    commands = {
        "demo": ["demo"],
        "bare": ["plan", *cluster],
        "plan": ["plan", *cluster, *usage, "--resize"],
        "simulation": ["simulate", str(made / "scenario.yaml"), "--seeds", "3"],
        "forecast": ["forecast", *usage],
        "backtest": ["forecast", *usage, "--backtest", "--model", "seasonal"],
    }
    for name, words in commands.items():
        (made / f"{name}.json").write_text(run(*words, "-o", "json", "--report", made / f"{name}.html").stdout)
    return made


@pytest.fixture(scope="module")
def chromium() -> Iterator[Browser]:
    with contextlib.closing(Browser()) as started:
        yield started


@pytest.fixture
def browser(chromium: Browser) -> Iterator[Browser]:
    yield chromium
    assert chromium.complaints() == []


@pytest.mark.parametrize("name", ["demo", "bare", "plan", "simulation", "forecast", "backtest"])
def test_a_page_stands_alone_and_fits_a_phone(browser: Browser, folder: Path, name: str) -> None:
    browser.open(folder / f"{name}.html", width=380)
    assert len(browser.texts("h1")) == 1 and browser.texts("section")
    assert browser.requests() == 1
    assert browser.value("document.documentElement.scrollWidth") <= 380
    assert browser.value("[window.broken, document.scripts.length, document.images.length]") == [None, 3, 0]
    assert not {"undefined", "NaN", "null", "false"} & set(browser.value("document.body.innerText").split())
    assert browser.value("[...document.querySelectorAll('canvas')].every((each) => Chart.getChart(each))")
    text = (folder / f"{name}.html").read_text("utf-8")
    assert SECRET not in text and "default-src 'none'" in text and "Released under the MIT License" in text


def test_a_plan_opens_with_its_saving_and_risk(browser: Browser, folder: Path) -> None:
    plan = json.loads((folder / "demo.json").read_text())
    before, after = plan["footprint"]["before"], plan["footprint"]["after"]
    browser.open(folder / "demo.html")
    saving, risk = browser.texts(".verdict .figure strong")
    assert saving == f"{1 - after['hourlyPrice'] / before['hourlyPrice']:.0%}"
    assert float(risk.strip("≤ %")) == pytest.approx(100 * plan["usage"]["backtest"]["cpuOverloadBound"], rel=0.05)
    assert browser.texts(".badge") == ["Synthetic data"]
    assert len(browser.texts(".waves li")) == plan["actions"][-1]["wave"]
    assert browser.texts("#blockers .list:first-of-type td:first-child") == [each["cause"] for each in plan["blockers"]]


def test_missing_kinds_come_first_and_an_unmeasured_risk_says_so(browser: Browser, folder: Path) -> None:
    browser.open(folder / "bare.html")
    [first] = browser.texts("main > :not(noscript):nth-child(2)")
    assert first.startswith("Not read: budgets, autoscalers") and "kubectl get pdb,hpa" in first
    assert browser.texts(".verdict .figure strong")[1] == "Not measured"
    assert not browser.texts(".badge, #load")


def test_names_stay_text(browser: Browser, folder: Path) -> None:
    browser.open(folder / "plan.html")
    names = browser.value("[...document.querySelectorAll('#load td button')].map((e) => e.firstChild.data)")
    assert set(names) == {*HOSTILE, r"line\u2028right\u202e"}
    assert browser.texts("#unplaced td:first-child") == [f"default/{HOSTILE[0]}-pending"]
    browser.open(folder / "forecast.html")
    assert set(browser.texts("td button")) == {f"default/{name}" for name in [*HOSTILE, r"broken\xff"]}
    browser.open(folder / "simulation.html")
    assert browser.texts(".toggles label") == ["default", HOSTILE[0]]


def test_a_reader_without_scripts_gets_the_summary(browser: Browser, folder: Path) -> None:
    browser.devtools("Emulation.setScriptExecutionDisabled", value=True)
    browser.open(folder / "plan.html")
    browser.devtools("Emulation.setScriptExecutionDisabled", value=False)
    assert HOSTILE[0] in browser.texts("noscript pre")[0]
    assert browser.value("document.images.length") == 0


def test_names_stay_text_in_csv(folder: Path) -> None:
    rows = csv.DictReader(io.StringIO(run("forecast", "--usage", folder / "usage.csv", "-o", "csv").stdout))
    assert {row["pod"] for row in rows} == {*HOSTILE[:-1], "'" + HOSTILE[-1], r"broken\xff"}


def test_resizes_are_sorted_searched_and_paged_by_keyboard(browser: Browser, folder: Path) -> None:
    def column(number: int) -> list[str]:
        return browser.texts(f"#resizes .list:first-of-type td:nth-child({number})")

    browser.open(folder / "demo.html")
    browser.focus("#resizes input")
    browser.press(Keys.TAB, Keys.TAB, Keys.ENTER)
    assert browser.texts("#resizes .status")[0].startswith("13–")
    browser.press(*[Keys.TAB] * 3, Keys.ENTER)
    assert browser.value("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    assert browser.texts("[aria-sort=descending]") == ["Replicas"]
    most = list(map(int, column(2)))
    browser.press(Keys.SPACE)
    fewest = list(map(int, column(2)))
    assert most == sorted(most, reverse=True) and fewest == sorted(fewest) and fewest[0] < most[0]

    space = column(1)[0].split("/")[0]
    browser.focus("#resizes input")
    browser.press(space.upper() + "/")
    assert column(1) and all(name.startswith(space) for name in column(1))
    browser.press(" nowhere")
    assert not column(1) and browser.texts("#resizes .status")[0] == "No container matches"


def test_choosing_a_node_charts_its_day_by_the_clock(browser: Browser, folder: Path) -> None:
    browser.open(folder / "plan.html")
    browser.focus("#load td button")
    browser.press(Keys.TAB, Keys.ENTER)
    assert browser.texts("#load td [aria-pressed=true]") == browser.texts("#load tr:nth-child(2) td button")
    assert browser.texts("#load td [aria-pressed=true]")[0].startswith(browser.texts("#load h3")[0])
    lines = browser.value("Chart.getChart(document.querySelector('canvas')).data.datasets.map((line) => line.data)")
    past = [point["y"] for point in lines[2][:24]]
    assert past == pytest.approx([100 * (0.1 + hour / 100) / 4 for hour in range(24)], abs=0.11)


def test_the_theme_follows_the_system_and_the_button_and_paper_is_light(browser: Browser, folder: Path) -> None:
    def colours() -> list[str]:
        chart = "Chart.getChart(document.querySelector('canvas'))"
        return list(browser.value(f"[getComputedStyle(document.body).color, {chart}.data.datasets[0].borderColor]"))

    browser.open(folder / "demo.html")
    light = colours()
    browser.open(folder / "demo.html", scheme="dark")
    dark = colours()
    assert not set(light) & set(dark)
    browser.value("dispatchEvent(new Event('beforeprint'))")
    assert colours() == light and len(browser.texts("#resizes .list:first-of-type tbody tr")) > 12
    browser.value("dispatchEvent(new Event('afterprint'))")
    assert colours() == dark
    browser.focus("#theme")
    browser.press(Keys.ENTER)
    assert colours() == light


def test_a_simulation_shows_intervals_and_merged_shards_give_the_same(browser: Browser, folder: Path) -> None:
    browser.open(folder / "simulation.html")
    whole = [text for text in browser.texts(".measure") if text.startswith("Node-hours")]
    assert whole and browser.texts(".interval") and browser.texts("#over-time")
    for shard in "01":
        words = ["--seeds", "3", "--shard", f"{shard}/2", "-o", "json"]
        (folder / shard).write_text(run("simulate", folder / "scenario.yaml", *words).stdout)
    run("simulate", "--merge", folder / "0", folder / "1", "--report", folder / "merged.html")
    browser.open(folder / "merged.html")
    assert whole[0] in browser.texts(".measure") and not browser.texts("#over-time")


def test_a_what_if_says_so_first_and_traffic_has_its_section(browser: Browser, tmp_path: Path) -> None:
    flows = tmp_path / "traffic.csv"
    flows.write_text("source,destination,bytes_per_second\ndefault/a,default/b,1000\n")
    items = [node(name, zone=name) for name in "abc"] + [running(name, name) for name in "ab"]
    (tmp_path / "cluster.json").write_text(json.dumps({"kind": "List", "items": items}))
    words: list[str | Path] = ["--cluster", tmp_path / "cluster.json", "--traffic", flows, "--lose-zone", "c"]
    run("plan", *words, "--report", tmp_path / "page.html")
    browser.open(tmp_path / "page.html")
    assert browser.texts(".notice")[-1].startswith("HYPOTHETICAL") and "Answer" in browser.texts(".notice dt")
    assert browser.texts("#traffic figcaption") == ["Between zones"]
    assert browser.texts("#traffic td")[0] == "100%"


def test_a_tournament_is_one_league(browser: Browser, tmp_path: Path) -> None:
    words = "--experiment tournament --seeds 1 --duration 10m --policy least-allocated,random -o json".split()
    results = json.loads(run("simulate", *words, "--report", tmp_path / "page.html").stdout)["results"]
    browser.open(tmp_path / "page.html")
    assert browser.texts("#league td.name") == ["least-allocated", "random"]
    assert len(browser.texts("#league td.figure")) == len(results)


def test_the_file_is_the_page_and_the_output_is_unchanged(folder: Path, tmp_path: Path) -> None:
    words: list[str | Path] = ["plan", "--cluster", folder / "cluster.json"]
    page = tmp_path / "report.html"
    for _ in ("new", "replaced"):
        result = run(*words, "--report", page)
        assert result.stdout == run(*words).stdout and result.stderr.endswith(f"Report: {page}\n")
    assert page.read_text() == run(*words, "-o", "html").stdout
    assert list(tmp_path.iterdir()) == [page]


def test_a_page_is_refused_where_it_cannot_or_should_not_go(folder: Path, tmp_path: Path) -> None:
    dump = (folder / "cluster.json").read_text()
    (tmp_path / "index.html").write_text("<!doctype html>\n<title>plimsoll</title>")
    run("plan", "--cluster", folder / "cluster.json", "--report", tmp_path / "kept.html")
    (tmp_path / "kept.html").chmod(0o444)
    for target, problem in [
        (folder / "cluster.json", "is not a report by plimsoll"),
        (tmp_path / "index.html", "is not a report by plimsoll"),
        (tmp_path / "kept.html", "read-only"),
        (tmp_path, "not a plain file"),
        (tmp_path / "absent/report.html", "No such file"),
        (Path("-"), "use -o html"),
    ]:
        result = run("plan", "--cluster", folder / "cluster.json", "--report", target, status=2)
        assert problem in result.stderr and not result.stdout
    assert (folder / "cluster.json").read_text() == dump

    screen, terminal = pty.openpty()
    with open(screen), open(terminal, "w") as output:
        shown = subprocess.run([plimsoll_program(), "demo", "-o", "html"], stdout=output, stderr=subprocess.PIPE, timeout=60)
    assert shown.returncode == 2 and b"--report report.html" in shown.stderr

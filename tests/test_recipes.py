"""The recipes in CONTRIBUTING.md still apply to the source, and compile."""

import re
import shutil
import subprocess
from pathlib import Path

from harness.programs import ROOT

BLOCK = re.compile(r"^```(cpp|diff)\n(?://|---) (\S+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def follow_recipes(tree: Path) -> set[Path]:
    """Writes each `cpp` block and applies each `diff` block, to the file that its first line names."""
    touched = set()
    for language, name, body in BLOCK.findall((ROOT / "CONTRIBUTING.md").read_text()):
        path = tree / name
        touched.add(path)
        if language == "cpp":
            path.write_text(body)
            continue
        lines = body.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
        text = path.read_text()
        assert text.count(old) == 1, f"{name} must have this once:\n{old}"
        path.write_text(text.replace(old, new))
    return touched


def test_the_recipes_compile(tmp_path: Path) -> None:
    shutil.copytree(ROOT / "src", tmp_path / "src")
    touched = follow_recipes(tmp_path)
    assert {"rules", "cost", "policies"} <= {path.parent.name for path in touched}
    # placement.cpp is where the cost terms are made and summed.
    sources = sorted({*touched, tmp_path / "src/search/placement.cpp"})
    subprocess.run(
        ["g++", "-std=c++20", "-fsyntax-only", "-I", tmp_path / "src", "-x", "c++", "-"],
        input="".join(f'#include "{path}"\n' for path in sources),
        text=True,
        check=True,
    )

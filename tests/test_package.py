"""`cmake --install` and the Debian package, from the build tree that the program under test is in."""

import gzip
import os
import re
import subprocess
from pathlib import Path

import pytest

from harness.programs import ROOT, find_program, not_tested, output_of, plimsoll_program


@pytest.fixture(scope="module")
def build_tree() -> Path:
    tree = Path(plimsoll_program()).parent
    if not (tree / "CPackConfig.cmake").exists():
        not_tested(f"{tree} is not a build tree", "point PLIMSOLL at the program where it was built")
    return tree


@pytest.fixture(scope="module")
def package(build_tree: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    find_program("dpkg-shlibdeps")
    folder = tmp_path_factory.mktemp("package")
    # Whoever builds it, everyone must be able to read it.
    subprocess.run(
        ["cpack", "--config", build_tree / "CPackConfig.cmake"], cwd=folder, umask=0o077, check=True
    )
    [file] = folder.glob("*.deb")
    return file


@pytest.fixture(scope="module")
def usr(package: Path) -> Path:
    output_of("dpkg-deb", "--extract", package, package.parent / "unpacked")
    return package.parent / "unpacked/usr"


def kubectl(programs: Path, *words: str) -> str:
    """The real one, with no kubeconfig and only these programs on its PATH."""
    environment = {"PATH": str(programs), "KUBECONFIG": os.devnull}
    return subprocess.check_output(
        [find_program("kubectl"), *words], env=environment, cwd=programs, text=True
    )


def test_it_depends_on_every_library_that_the_program_links_or_loads(package: Path, usr: Path) -> None:
    linked = re.findall(r"NEEDED +(\S+)", output_of("objdump", "--private-headers", usr / "bin/plimsoll"))
    sources = "".join(file.read_text() for file in (ROOT / "src").rglob("*.cpp"))
    loaded = re.findall(r'dlopen\("([^"]+)"', sources)
    assert linked and loaded
    depends = [each.split()[0] for each in output_of("dpkg-deb", "--field", package, "Depends").split(",")]
    holders = output_of("dpkg-query", "--search", *(f"*-linux-gnu/{each}" for each in linked + loaded))
    names = {line.split(": ")[0] for line in holders.splitlines()}
    for aliases in output_of(
        "dpkg-query", "--show", "--showformat=${Package} ${Provides}\n", *names
    ).splitlines():
        assert set(re.split("[ ,]+", aliases)) & set(depends), aliases
    assert "ca-certificates" in depends
    assert not [each for each in depends if each.endswith("-dev")]


def test_its_files_are_under_usr_owned_by_root_and_readable_by_all(package: Path) -> None:
    listing = [line.split() for line in output_of("dpkg-deb", "--contents", package).splitlines()]
    assert all(entry[5].startswith("./usr/") for entry in listing)
    assert {owner for _, owner, *_ in listing} == {"root/root"}
    assert {mode for mode, *_ in listing} == {"drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx"}


def test_it_has_a_stripped_program_its_manual_completions_and_notices(usr: Path) -> None:
    assert ".symtab" not in output_of("readelf", "--sections", usr / "bin/plimsoll")
    manual = gzip.decompress((usr / "share/man/man1/kubectl-plimsoll.1.gz").read_bytes())
    assert manual.decode() == output_of(plimsoll_program(), "manual")
    for shell, path in {
        "bash": "bash-completion/completions/plimsoll",
        "zsh": "zsh/vendor-completions/_plimsoll",
        "fish": "fish/vendor_completions.d/plimsoll.fish",
    }.items():
        assert (usr / "share" / path).read_text() == output_of(plimsoll_program(), "completion", shell)
    docs = usr / "share/doc/plimsoll"
    named = set(re.findall(r"^\S.* \((\S+)\)", (docs / "copyright").read_text(), re.MULTILINE))
    assert "libjs-chart.js" in named
    assert named == {file.stem for file in (docs / "notices").iterdir()}
    for path in ("changelog.gz", "docs/installing.md", "examples/shop.yaml", "deploy/Chart.yaml"):
        assert (docs / path).exists()


def test_kubectl_runs_and_completes_it(usr: Path) -> None:
    programs = usr / "bin"
    assert kubectl(programs, "plimsoll", "demo", "-o", "json") == output_of(
        plimsoll_program(), "demo", "-o", "json"
    )
    assert "forecast" in kubectl(programs, "__complete", "plimsoll", "fore").split()


def test_installing_follows_the_prefix_and_destdir(build_tree: Path, tmp_path: Path) -> None:
    stage, prefix = tmp_path / "a stage", tmp_path / "a prefix"
    for _ in ("install", "install over it"):
        output_of("env", f"DESTDIR={stage}", "cmake", "--install", build_tree, "--prefix", prefix)
    assert not prefix.exists()
    listed = {
        Path(f"{stage}{line}") for line in (build_tree / "install_manifest.txt").read_text().splitlines()
    }
    assert listed == {path for path in stage.rglob("*") if path.is_file()}
    assert Path(f"{stage}{prefix}/share/man/man1/plimsoll.1") in listed
    assert "plimsoll" in kubectl(Path(f"{stage}{prefix}/bin"), "plimsoll", "--version")

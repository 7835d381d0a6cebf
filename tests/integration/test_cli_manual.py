"""Man pages and completion, each held against the help. They need no services."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from support.process import SANITIZER_OPTIONS
from support.stack import CHECKOUT, neutral_environment

PROGRAM = Path(os.environ.get("LOCKSTOCK_BIN_DIR", CHECKOUT / "build/bin")).resolve() / "lockstock"


def run(*command: str | Path, stdin: str = "") -> str:
    result = subprocess.run(command, input=stdin, env=SANITIZER_OPTIONS | neutral_environment(),
                            capture_output=True, encoding="utf-8")
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    return result.stdout


@pytest.fixture(scope="module")
def helps() -> dict[str, str]:
    listed = run(PROGRAM, "--help").split("Commands:\n")[1].split("\n\n")[0]
    names = [line.strip().split("  ")[0] for line in listed.splitlines()]
    assert "stock import" in names
    return {name: run(PROGRAM, *name.split(), "--help") for name in names}


@pytest.fixture(scope="module")
def script() -> str:
    return run(PROGRAM, "completion", "bash")


def flags_in(help_text: str) -> set[str]:
    return set(re.findall(r"^  (--[a-z0-9-]+)", help_text, re.MULTILINE))


def examples_in(help_text: str) -> list[str]:
    lines = help_text.split("Examples:\n")[1].split("\n\n")[0].splitlines()
    return [line.strip() for line in lines]


def complete(script: str, *words: str) -> set[str]:
    """What Tab offers after these words. FILES stands for bash's own completion of paths."""
    return set(run("bash", stdin=f"""{script}
        compopt() {{ echo FILES; }}
        COMP_WORDS=(lockstock {shlex.join(words)}) COMP_CWORD={len(words)}
        _lockstock
        echo "${{COMPREPLY[@]}}"
    """).split())


def test_examples_use_only_flags_that_exist(helps: dict[str, str]) -> None:
    for name, help_text in helps.items():
        used = set(re.findall(r" (--[a-z0-9-]+)", "\n".join(examples_in(help_text))))
        assert used <= flags_in(help_text), name


def test_each_command_has_a_clean_man_page_with_its_flags_and_examples(
    helps: dict[str, str], tmp_path: Path
) -> None:
    def typeset(name: str) -> str:
        return run("groff", "-man", "-ww", "-Tutf8", "-P-cbou", tmp_path / f"man1/{name}.1")

    run(PROGRAM, "man", tmp_path / "man1")
    overview = typeset("lockstock")
    assert "LOCKSTOCK_TOKEN[_FILE]" in overview
    for name, help_text in helps.items():
        page_name = f"lockstock-{name.replace(' ', '-')}"
        page = typeset(page_name)
        assert f"{page_name}(1)" in overview
        assert [each for each in (*flags_in(help_text), *examples_in(help_text))
                if each not in page] == []


def test_completion_offers_each_command_and_its_flags(helps: dict[str, str], script: str) -> None:
    assert complete(script, "") == {name.split()[0] for name in helps}
    assert complete(script, "stock", "") == {
        name.split()[1] for name in helps if name.startswith("stock ")}
    for name, help_text in helps.items():
        offered = complete(script, *name.split(), "--")
        assert offered == flags_in(help_text) | {"--help", "--version"}, name


@pytest.mark.parametrize("typed, offered", [
    ("stock ex", "export explain"),
    ("--json --token stock order ca", "cancel"),
    ("--order-url = tcp : //status : 1 pa", "parked"),
    ("stock import --dry-run c", "FILES"),
    ("stock receive n", "FILES"),
    ("stock import --warehouse l", ""),
    ("load --replay i", "FILES"),
    ("order get s", ""),
])
def test_completion_tells_values_from_commands(script: str, typed: str, offered: str) -> None:
    assert complete(script, *typed.split()) == set(offered.split())


def test_the_completion_script_passes_shellcheck(script: str) -> None:
    run("shellcheck", "--shell=bash", "-", stdin=script)

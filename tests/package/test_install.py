"""Uses Lockstock from `cmake --install` and from the .deb, after their source is deleted."""

import gzip
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from support.commands import PROGRAMS, SERVERS, check_variables, run, variables_in
from support.roots import entering
from support.ports import claim_block
from support.stack import CHECKOUT

AS_NOBODY = ("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups")
BUILD_EXAMPLES = """
    for name in client hook; do
        cc -o $name "$PREFIX/share/doc/lockstock/docs/examples/$name.c" \
            $(pkg-config --cflags --libs lockstock)
    done
"""


@dataclass(frozen=True)
class Installation:
    root: Path
    prefix: Path
    # What goes before a command, to run it as a user of this installation.
    as_user: tuple[str, ...]

    @property
    def folder(self) -> Path:
        return self.root / self.prefix.relative_to("/")

    def shell(self, script: str) -> str:
        """Runs in an empty home folder."""
        with tempfile.TemporaryDirectory(dir=self.root / "tmp") as name:
            Path(name).chmod(0o777)
            home = "/" / Path(name).relative_to(self.root)
            return run(
                *self.as_user, "env", "-i", "-C", home, f"HOME={home}", f"PREFIX={self.prefix}",
                f"PATH={self.prefix}/bin:/usr/bin", f"PKG_CONFIG_PATH={self.prefix}/lib/pkgconfig",
                "bash", "-euo", "pipefail", "-c", script)


@pytest.fixture(scope="session")
def prefix(built: Path) -> Installation:
    return Installation(Path("/"), built / "prefix", ())


@pytest.fixture(scope="session")
def deb(debian: Path) -> Installation:
    return Installation(debian, Path("/usr"), (*entering(debian), *AS_NOBODY))


@pytest.fixture(params=["prefix", "deb"])
def installed(request: pytest.FixtureRequest) -> Installation:
    return request.getfixturevalue(request.param)


def test_nothing_points_back_at_the_source(
    built: Path, package: Path, prefix: Installation
) -> None:
    run("dpkg-deb", "--extract", package, built / "unpacked")
    for folder in (prefix.folder, built / "unpacked"):
        for path in folder.rglob("*"):
            assert path.resolve(strict=True).is_relative_to(folder)
            assert path.is_dir() or bytes(built / "clone") not in path.read_bytes(), path


def test_the_protos_and_the_docs_are_all_there(prefix: Installation) -> None:
    homes = {"*.proto": "lockstock", "deploy/monitoring": "lockstock", "docs": "doc/lockstock"}
    for pattern, home in homes.items():
        for name in run("git", "ls-tree", "-r", "--name-only", "HEAD", cwd=CHECKOUT).split():
            if Path(name).match(pattern) or name.startswith(f"{pattern}/"):
                assert (prefix.folder / "share" / home / name.removeprefix("deploy/")).is_file()


def test_man_pages_are_sound_and_name_every_setting(installed: Installation) -> None:
    for program in PROGRAMS:
        (page,) = installed.folder.glob(f"share/man/man1/{program}.1*")
        source = gzip.decompress(page.read_bytes()) if page.suffix == ".gz" else page.read_bytes()
        with tempfile.NamedTemporaryFile() as plain:
            Path(plain.name).write_bytes(source)
            assert run("sh", "-c", 'groff -man -ww -z "$0" 2>&1', plain.name) == ""
            text = run("groff", "-man", "-Tascii", "-P-cbou", "-rLL=300n", plain.name)
        settings = re.findall(r"^  (--\S+).* (LOCKSTOCK_\w+)",
                              installed.shell(f"{program} --help"), re.MULTILINE)
        assert settings
        assert [word for setting in settings for word in setting if word not in text] == []


def test_bash_completes_a_command(installed: Installation) -> None:
    assert installed.shell("""
        . "$PREFIX/share/bash-completion/completions/lockstock"
        completer=$(complete -p lockstock | grep -oP -- '-F \\K\\S+')
        COMP_WORDS=(lockstock order subm) COMP_CWORD=2
        set +eu
        "$completer" lockstock subm order
        echo "${COMPREPLY[@]}"
    """).split() == ["submit"]


def test_every_header_compiles(installed: Installation) -> None:
    installed.shell("""
        for header in "$PREFIX"/include/lockstock/{lib/*,lockstock/v1}/*.h; do
            cc -fsyntax-only -Wall -Werror $(pkg-config --cflags lockstock) \
                -include "$header" -x c /dev/null
        done
    """)


def test_the_library_exports_just_what_its_headers_declare(installed: Installation) -> None:
    exported = installed.shell('nm -g --defined-only -j "$PREFIX/lib/liblockstock.a"').split()
    declarations = installed.shell("""
        find "$PREFIX/include/lockstock" -name '*.h' -printf '#include "%p"\\n' >all.c
        gcc -fsyntax-only -aux-info functions $(pkg-config --cflags lockstock) all.c
        grep /include/lockstock/ functions
        grep -rh '^extern const' "$PREFIX/include/lockstock"
    """)
    declared = re.findall(r"extern [^(;]*?(\w+)(?: \(|;)", declarations)
    assert {"rpc_client_open", "ls__order__descriptor"} <= set(declared)
    assert set(exported) == {*declared, "mbedtls_ssl_handshake"}


@pytest.mark.parametrize("example", ["client", "hook"])
def test_the_library_guards_nngs_handshakes(installed: Installation, example: str) -> None:
    bindings = installed.shell(f"""
        {BUILD_EXAMPLES}
        LD_BIND_NOW=1 LD_DEBUG=bindings ./{example} 2>&1 | grep mbedtls_ssl_handshake || true
    """)
    assert re.search(rf"libnng.* to \./{example} .*`mbedtls_ssl_handshake'", bindings)


def test_the_examples_build_and_run(installed: Installation) -> None:
    with claim_block() as base_port:
        hook_url = f"tcp://127.0.0.1:{base_port + 20}"
        output = installed.shell(f"""
            {BUILD_EXAMPLES}
            LOCKSTOCK_HOOK_LISTEN={hook_url} ./hook &
            trap "kill $!; lockstock-stack down" EXIT
            lockstock-stack up --base-port {base_port}
            . ~/.local/state/lockstock/env
            lockstock stock count MUG 10
            ./client o-1 MUG
            lockstock call lockstock.v1.HookService/Check '{{"note": "coupon=EXPIRED"}}' \
                --order-url {hook_url} --json || true
        """)
    assert "o-1 costs 850" in output and "COUPON_EXPIRED" in output


def test_the_demo_runs(installed: Installation) -> None:
    with claim_block() as base_port:
        output = installed.shell(f"lockstock-stack demo --base-port {base_port}")
    assert "stories ended as they should" in output


@pytest.mark.parametrize("name", SERVERS)
def test_the_debs_unit_sets_only_known_variables(deb: Installation, name: str) -> None:
    settings = deb.shell(
        f"cat /usr/lib/systemd/system/lockstock-{name}.service /etc/lockstock/{name}.conf")
    check_variables(variables_in(settings), deb.shell(f"lockstock-{name} --help"))

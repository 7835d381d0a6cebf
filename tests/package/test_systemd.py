"""Follows docs/deploying.md on a booted Debian. Each test goes on from the one before."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from machine import Machine
from support.certificates import Authority
from support.commands import SERVERS
from support.manual import block
from support.receiver import Receiver
from support.waiting import wait_for_value, wait_until
from support.wire import Body

METRICS_PORTS = {"gateway": 7410, "order": 7411, "stock": 7412, "release-worker": 7413,
                 "webhook": 7414}
SECRETS = "/etc/lockstock/secrets"
# Of 100. A unit with no hardening scores 96.
MOST_EXPOSURE = 20
DYNAMIC_USERS = range(61184, 65520)
PLACEHOLDERS = {
    "USER:PASSWORD@HOST:3306/lockstock_order": "lockstock_order:PASSWORD@HOST:3306/lockstock_order",
    "USER:PASSWORD@HOST:3306/lockstock_stock": "lockstock_stock:PASSWORD@HOST:3306/lockstock_stock",
    "USER": "lockstock", "PASSWORD": "a-password", "HOST": "localhost",
}


def documented(words: str) -> str:
    script = block("deploying.md", words)
    for placeholder, value in PLACEHOLDERS.items():
        script = script.replace(placeholder, value)
    return script


def show(machine: Machine, name: str, *properties: str) -> list[str]:
    lines = machine.shell(f"systemctl show lockstock-{name}").splitlines()
    values = dict(line.split("=", 1) for line in lines)
    return [values[each] for each in properties]


def wait_until_ready(machine: Machine, *names: str) -> None:
    for name in names:
        probe = f"curl -so /dev/null -w %{{http_code}} 127.0.0.1:{METRICS_PORTS[name]}/readyz || :"
        wait_for_value(lambda: machine.shell(probe), "200", f"{name}'s /readyz")
        assert show(machine, name, "ActiveState") == ["active"]


def metric(machine: Machine, name: str, series: str) -> float:
    return float(machine.shell(
        f"curl -sSf 127.0.0.1:{METRICS_PORTS[name]}/metrics | grep '^lockstock_{series} '"
    ).split()[1])


def get(machine: Machine, path: str) -> Body:
    return dict(json.loads(machine.shell(
        f'curl -sSf -H "Authorization: Bearer $(<{SECRETS}/token)" 127.0.0.1:7400{path}')))


def ship(machine: Machine, order_id: str) -> None:
    """Counts ten mugs, sells two through the gateway, and waits for the worker to deduct them."""
    machine.shell(f"""
        export LOCKSTOCK_GATEWAY_URL=http://127.0.0.1:7400 LOCKSTOCK_TOKEN=$(<{SECRETS}/token)
        export LOCKSTOCK_SHOP_TOKEN=$(<{SECRETS}/shop-token)
        /usr/share/doc/lockstock/docs/examples/checkout.sh {order_id}
    """)
    wait_for_value(lambda: get(machine, "/v1/stock/MUG%2FBLUE")["levels"][0]["on_hand"], 8,
                   "the mugs on hand")


@pytest.fixture(scope="module")
def authority(tmp_path_factory: pytest.TempPathFactory) -> Authority:
    return Authority(tmp_path_factory.mktemp("authority"), "shop")


@pytest.fixture(scope="module")
def booted(server_root: Path, package: Path, authority: Authority) -> Iterator[Machine]:
    (server_root / "etc/hostname").write_text("shop\n")
    (server_root / "etc/hosts").write_text("127.0.0.1 localhost shop shop.example.com\n")
    shutil.copy(authority.cert_path, server_root / "usr/local/share/ca-certificates")
    (server_root / "root/build/package").mkdir(parents=True)
    shutil.copy(package, server_root / "root/build/package")
    with closing(Machine(server_root)) as machine:
        machine.boot()
        machine.shell("update-ca-certificates")
        yield machine


@pytest.fixture
def machine(booted: Machine) -> Iterator[Machine]:
    yield booted
    # pytest shows this only after a failure.
    print(booted.shell("journalctl --lines=60"))


def test_the_package_starts_nothing(machine: Machine) -> None:
    (install,) = [line for line in documented("apt install").splitlines() if "apt install" in line]
    machine.shell(install)
    for name in SERVERS:
        assert show(machine, name, "UnitFileState", "ActiveState") == ["disabled", "inactive"]
    assert machine.shell(f"stat -c '%U %a' {SECRETS}") == "root 700\n"


def test_the_documented_steps_make_every_unit_ready(machine: Machine) -> None:
    machine.shell(documented("rabbitmqctl add_user"))
    machine.shell(documented(">order-db") + documented("enable --now lockstock-webhook"))
    wait_until_ready(machine, *SERVERS)
    for name in SERVERS:
        assert show(machine, name, "NRestarts") == ["0"]


@pytest.mark.parametrize("name", SERVERS)
def test_the_hardening_is_in_force(machine: Machine, name: str) -> None:
    # An unknown key is only a warning.
    assert machine.shell(f"systemd-analyze verify --man=no lockstock-{name}.service 2>&1") == ""
    machine.shell(f"systemd-analyze security --threshold={MOST_EXPOSURE} lockstock-{name}")
    # systemd goes on without what a container denies it, so ask the kernel.
    (pid,) = show(machine, name, "MainPID")
    status = dict(re.findall(r"(\w+):\t(\S+)", machine.shell(f"cat /proc/{pid}/status")))
    uid = status["Uid"]
    assert int(uid) in DYNAMIC_USERS
    assert (status["NoNewPrivs"], int(status["CapBnd"], 16)) == ("1", 0)
    own_filters = machine.shell("grep Seccomp_filters /proc/1/status").split()[1]
    assert int(status["Seccomp_filters"]) > int(own_filters)
    assert machine.shell(f"findmnt --task {pid} -no VFS-OPTIONS /").startswith("ro,")
    readable = machine.shell(f"""
        nsenter --target {pid} --mount --setuid {uid} --setgid {uid} \
            find {SECRETS} /run/credentials -type f -readable -printf '%h\\n' || :""")
    assert set(readable.split()) == {f"/run/credentials/lockstock-{name}.service"}


def test_an_order_ships_and_its_webhook_is_signed(machine: Machine, authority: Authority) -> None:
    identity = authority.issue("shop.example.com")
    with closing(machine.in_network(lambda: Receiver(("127.0.0.1", 443), identity))) as receiver:
        ship(machine, "first")
        wait_for_value(lambda: metric(machine, "release-worker", "deductions_total"), 1,
                       "the worker's deductions")
        wait_until(lambda: "order.shipped" in [event["kind"] for event in receiver.events()],
                   "the webhook")
    secret = machine.shell(f"cat {SECRETS}/webhook-secret").strip()
    assert all(post.is_signed_with(secret) for post in receiver.posts)


def test_a_drop_in_adds_a_secret(machine: Machine) -> None:
    (machine.root / "root/drop-in").write_text(documented("LoadCredential="))
    machine.shell("""
        SYSTEMD_EDITOR='cp drop-in' script -qec 'systemctl edit lockstock-order' /dev/null
        systemctl restart lockstock-order
    """)
    wait_until_ready(machine, "order")
    (pid,) = show(machine, "order", "MainPID")
    machine.shell(f"""
        path=$(grep -zoP '^LOCKSTOCK_WEBHOOK_SECRET_FILE=\\K.*' /proc/{pid}/environ | tr -d '\\0')
        cmp /proc/{pid}/root$path {SECRETS}/webhook-secret
    """)


def test_tokens_and_a_certificate_change_with_no_restart(
    machine: Machine, authority: Authority
) -> None:
    def write_files(caller: str, days: int) -> int:
        end = datetime.now(timezone.utc) + timedelta(days=days)
        for source, name in zip(authority.issue("localhost", end=end), ("order.pem", "order.key")):
            shutil.copy(source, machine.root / "root" / name)
        (machine.root / "root/tokens").write_text(f"{caller} viewer token-of-{caller}\n")
        return int(end.timestamp())

    def is_known(caller: str) -> bool:
        return caller in machine.shell(f"""LOCKSTOCK_TOKEN=token-of-{caller} \
            lockstock whoami --order-url tcp://127.0.0.1:7401 || :""")

    def expiry() -> float:
        return metric(machine, "order", "certificate_expiry_timestamp_seconds")

    steps = documented("callers/tokens")
    first_end = write_files("wanda", days=10)
    machine.shell(f"cd {SECRETS}\n{steps}")
    wait_until_ready(machine, "order")
    assert (is_known("wanda"), is_known("victor"), expiry()) == (True, False, first_end)
    started = show(machine, "order", "InvocationID")

    second_end = write_files("victor", days=20)
    machine.shell(f"cd {SECRETS}\n{steps.partition('cat >>')[0]}")
    wait_for_value(lambda: (is_known("wanda"), is_known("victor"), expiry()),
                   (False, True, second_end), "order's callers and certificate")
    assert show(machine, "order", "InvocationID") == started


@pytest.mark.parametrize("name", SERVERS)
def test_a_killed_program_is_restarted(machine: Machine, name: str) -> None:
    machine.shell(f"systemctl kill --signal=KILL lockstock-{name}")
    wait_for_value(lambda: show(machine, name, "NRestarts", "ActiveState"), ["1", "active"], name)
    wait_until_ready(machine, name)


def test_a_bad_setting_is_not_retried(machine: Machine) -> None:
    machine.shell("""
        echo LOCKSTOCK_LOG_LEVEL=loud >>/etc/lockstock/stock.conf
        systemctl restart lockstock-stock
    """)
    # A unit that is to be restarted is "activating" instead.
    wait_for_value(lambda: show(machine, "stock", "ActiveState", "ExecMainStatus", "NRestarts"),
                   ["failed", "2", "0"], "stock")
    assert "LOG_LEVEL" in machine.shell("journalctl --sync; journalctl --unit=lockstock-stock")
    machine.shell("sed -i /loud/d /etc/lockstock/stock.conf; systemctl start lockstock-stock")
    wait_until_ready(machine, *SERVERS)


def test_a_reboot_keeps_the_order_and_starts_the_units(machine: Machine) -> None:
    before = get(machine, "/v1/orders/first")
    machine.reboot()
    wait_until_ready(machine, *SERVERS)
    assert get(machine, "/v1/orders/first") == before
    ship(machine, "second")


@pytest.mark.parametrize("name", SERVERS)
def test_a_stop_drains_and_exits_with_0(machine: Machine, name: str) -> None:
    (invocation,) = show(machine, name, "InvocationID")
    machine.shell(f"systemctl stop lockstock-{name}")
    # Code 1 is an exit. systemd would call a death by SIGTERM a success too.
    assert show(machine, name, "Result", "ExecMainCode", "ExecMainStatus") == ["success", "1", "0"]
    log = machine.shell(f"journalctl --sync; journalctl -o cat _SYSTEMD_INVOCATION_ID={invocation}")
    assert json.loads(log.splitlines()[-1])["message"] == "stopped"
    machine.shell(f"systemctl start lockstock-{name}")
    wait_until_ready(machine, *SERVERS)


def test_an_upgrade_restarts_nothing(machine: Machine) -> None:
    before = [show(machine, name, "InvocationID", "UnitFileState") for name in SERVERS]
    machine.shell("dpkg --install build/package/*.deb")
    assert [show(machine, name, "InvocationID", "UnitFileState") for name in SERVERS] == before


def test_removing_the_package_stops_the_units(machine: Machine) -> None:
    machine.shell("apt-get remove -y lockstock")
    for name in SERVERS:
        assert show(machine, name, "LoadState", "ActiveState") == ["not-found", "inactive"]
    assert machine.shell("find /etc/systemd -type l -name 'lockstock-*'") == ""

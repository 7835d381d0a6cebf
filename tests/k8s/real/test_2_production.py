"""The production overlay, under load. Each test goes on from the one before."""

import secrets
import socket
import ssl
from collections.abc import Iterator
from contextlib import closing

import pytest

from support import wire
from support.manual import block
from support.receiver import Receiver
from support.waiting import wait_for_value, wait_until

from .cluster import Cluster
from .endings import Endings
from .outside import HOSTS, published
from .production import CERTIFIED, Production
from .shop import PATIENCE_S, WORK, metrics_of
from .shoppers import GATEWAY_NAME

SCALED = " ".join(f"deployment/{name}" for name in WORK)
PORTS = {"order": 7401, "stock": 7402, "gateway": 7400}


@pytest.fixture(scope="module")
def shop(cluster: Cluster, endings: Endings) -> Iterator[Production]:
    with Production(cluster, endings).opened(is_cluster=False) as shop:
        yield shop


@pytest.fixture(scope="module")
def receiver(shop: Production) -> Iterator[Receiver]:
    name = "shop.example.com"
    with (closing(Receiver(identity=shop.authority.issue(name))) as receiver,
          published(HOSTS[name], 443, receiver.server_port)):
        yield receiver


def shown_certificates(shop: Production, name: str, tls: ssl.SSLContext) -> set[bytes]:
    """What each replica shows to a new caller."""
    shown = set()
    for pod in shop.cluster.pods(f"lockstock-{name}"):
        with (socket.create_connection((pod["status"]["podIP"], PORTS[name]), 10) as plain,
              tls.wrap_socket(plain, server_hostname=(
                  GATEWAY_NAME if name == "gateway" else f"lockstock-{name}")) as secure):
            if name != "gateway":
                wire.shake_hands(secure, wire.REQUESTER, wire.REPLIER)
            shown.add(secure.getpeercert(binary_form=True))
    return shown


def test_every_replica_gets_calls_and_the_load_job_runs(shop: Production) -> None:
    shop.await_work_at_every_replica(2)
    with shop.shoppers.during("the load Job"):
        print("\n" + shop.await_job(shop.start_job("load")))
    shop.check_endings()


@pytest.mark.parametrize("name", ["order", "stock"])
def test_rpc_needs_a_certificate(shop: Production, name: str) -> None:
    with pytest.raises((ssl.SSLError, ConnectionError)):
        shown_certificates(shop, name, shop.trusting())


def test_a_changed_setting_and_the_components_are_rolled_out(
        shop: Production, receiver: Receiver) -> None:
    old_pods = shop.pod_names()
    shop.write("tokens", "")
    shop.shell(block("deploying.md", "secret generic lockstock-callers"))
    shop.issue("webhook")
    shop.shell("kubectl create secret tls lockstock-webhook-tls --cert=webhook.crt "
               "--key=webhook.key")
    shop.turn_on("tokens")
    shop.turn_on("webhook")
    shop.edit_overlay("    literals:\n", "    literals:\n      - LOCKSTOCK_PAY_WINDOW=2h\n")
    with shop.shoppers.during("a rollout") as retries:
        shop.apply()
        shop.await_rollouts()
        shop.await_work_at_every_replica(2)
    assert not retries and not old_pods & shop.pod_names()
    order = shop.gateway.call(shop.shoppers.token, f"/v1/orders/{list(shop.shoppers.states)[-1]}")
    assert round((order["expires_at_ms"] - order["created_at_ms"]) / 60_000) == 120
    shop.check_endings()


def test_it_scales_up_and_down(shop: Production) -> None:
    for replicas in (4, 2):
        with shop.shoppers.during(f"scaling to {replicas}") as retries:
            shop.shell(f"kubectl scale {SCALED} --replicas={replicas}")
            shop.await_rollouts()
            shop.await_work_at_every_replica(replicas)
        assert not retries
    shop.check_endings()


@pytest.mark.parametrize("is_abrupt", [False, True], ids=["gently", "abruptly"])
def test_a_pod_of_each_program_is_deleted(shop: Production, is_abrupt: bool) -> None:
    victims = [shop.cluster.pods(name)[0]["metadata"]["name"]
               for name in (*WORK, "lockstock-release-worker", "lockstock-webhook")]
    with shop.shoppers.during("killing pods" if is_abrupt else "deleting pods") as retries:
        if is_abrupt:
            shop.kill(victims)
        shop.shell(f"kubectl delete pods {' '.join(victims)} {'--now' if is_abrupt else ''}")
        shop.await_rollouts()
        shop.await_work_at_every_replica(2)
    assert is_abrupt or not retries
    shop.check_endings(killed=victims if is_abrupt else ())


def test_a_named_token_is_rotated_with_no_restart(shop: Production) -> None:
    def set_tokens(*tokens: str) -> None:
        shop.write("tokens", "".join(f"till shop {token}\n" for token in tokens))
        shop.shell(block("deploying.md", "secret generic lockstock-callers").partition("\n\n")[0])

    def await_status(token: str, status: int) -> None:
        """Enough calls to meet every pair of replicas."""
        wait_for_value(
            lambda: {shop.gateway.ask(token, f"/v1/whoami/{service}")[0]
                     for service in ("order", "stock") for _ in range(50)},
            {status}, "the answer to a token", PATIENCE_S)

    pods, old, new = shop.pod_names(), secrets.token_hex(16), secrets.token_hex(16)
    with shop.shoppers.during("rotating a named token") as retries:
        for tokens in ((old,), (old, new)):
            set_tokens(*tokens)
            await_status(tokens[-1], 200)
            shop.shoppers.shop_token = tokens[-1]
        shop.shoppers.await_orders()
        set_tokens(new)
        await_status(old, 401)
    assert not retries and shop.pod_names() == pods
    shop.check_endings()


def test_certificates_are_renewed_with_no_restart(shop: Production) -> None:
    pods, tls = shop.pod_names(), shop.trusting()
    tls.load_cert_chain(*shop.authority.issue("caller"))
    with shop.shoppers.during("renewing certificates") as retries:
        for name in CERTIFIED:
            shop.issue(name)
        shop.shell(block("deploying.md", "# renewed certificates"))
        for name in PORTS:
            new = ssl.PEM_cert_to_DER_cert((shop.cluster.home / f"{name}.crt").read_text())
            wait_until(lambda: shown_certificates(shop, name, tls) == {new},
                       f"{name} to show its new certificate", PATIENCE_S)
    assert not retries and shop.pod_names() == pods
    shop.check_endings()


def test_the_programs_own_token_is_rotated(shop: Production) -> None:
    old, new = shop.shoppers.token, secrets.token_hex(16)
    with shop.shoppers.during("rotating TOKEN") as retries:
        for tokens in (f"{old},{new}", f"{new},{old}", new):
            shop.write("token", tokens)
            shop.shell(block("deploying.md", "# a changed token or URL"))
            shop.shoppers.token = new
    assert not retries and shop.gateway.ask(old, "/v1/whoami/order")[0] == 401
    shop.check_endings()


def test_it_is_stopped_and_started_as_for_an_upgrade(shop: Production) -> None:
    with shop.shoppers.during("stopping and starting everything"):
        shop.shell("kubectl delete deployment "
                   "lockstock-{gateway,release-worker,order,stock,webhook} --cascade=foreground")
        assert not shop.pod_names()
        shop.apply()
        shop.await_start()
    shop.await_work_at_every_replica(2)
    shop.check_endings()


def test_nothing_is_lost(shop: Production, receiver: Receiver) -> None:
    shop.shoppers.check_books()
    print(shop.await_job(shop.start_job("audit")))

    def untold() -> int:
        told = {(event["order"]["order_id"], event["order"]["state"])
                for event in receiver.events() if "order" in event}
        return len(shop.shoppers.states.items() - told)

    wait_for_value(untold, 0, "the orders whose end no webhook has told", PATIENCE_S)
    secret = (shop.cluster.home / "secret").read_text().strip()
    assert all(post.is_signed_with(secret) for post in receiver.posts)
    for name in ("lockstock-release-worker", "lockstock-webhook"):
        assert ["lockstock_build_info" in metrics_of(pod) for pod in shop.cluster.pods(name)] == [
            True, True]
    shop.check_endings()

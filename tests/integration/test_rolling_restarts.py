"""Replicas come and go under load, as for a new token, and no order fails."""

from collections import Counter
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from support.buyers import Buyers
from support.certificates import Authority
from support.monitored import Monitored
from support.namespaces import spawn_with_hosts
from support.secure_servers import secure_url
from support.shop import unique
from support.waiting import PATIENCE_S, wait_until

UNITS = 10**6


class Fleet:
    """Two replicas of everything."""

    def __init__(self, lab):
        self.lab = lab
        listeners = {name: [getattr(lab, name).url, lab.spare_url()] for name in ("stock", "order")}
        peers = {f"{name}_url": ",".join(urls) for name, urls in listeners.items()}
        self.services = [Monitored(lab, name, **peers, **{f"{name}_listen": url})
                         for name, urls in listeners.items() for url in urls]
        self.services += [Monitored(lab, "release-worker", **peers) for _ in range(2)]
        self.gateways = [Monitored(lab, "gateway", **peers) for _ in range(2)]
        for replica in self.services:
            replica.wait_until_ready()
        self.sku = lab.new_sku(UNITS)
        self.buyers = Buyers([each.gateway for each in self.gateways], self.sku, lab.token,
                             lab.shop_token)

    def restart_in_turn(self, replicas, **changes):
        for replica in replicas:
            replica.process.stop()
            self.buyers.wait_for_progress()
            replica.start(**changes)
            replica.wait_until_ready()
        self.buyers.wait_for_progress()

    def assert_books_agree(self):
        orders = self.lab.order.rows("List", "orders", page_size=1000)
        assert {order["order_id"]: order["state"] for order in orders} == self.buyers.finished
        self.lab.wait_for_level(self.sku, UNITS - Counter(self.buyers.finished.values())["SHIPPED"],
                                locked=0)


def test_restarting_every_replica_in_turn_rotates_both_tokens_and_fails_no_order(lab):
    fleet = Fleet(lab)
    old, old_shop, new, new_shop = lab.token, lab.shop_token, unique("token"), unique("shop")
    with fleet.buyers as buyers:
        fleet.restart_in_turn(fleet.services + fleet.gateways, token=f"{old},{new}",
                              shop_token=f"{old_shop},{new_shop}")
        buyers.token, buyers.shop_token = new, new_shop
        fleet.restart_in_turn(fleet.services, token=f"{new},{old}")
        fleet.restart_in_turn(fleet.services, token=new, shop_token=new_shop)

    for token in (old, old_shop):
        assert lab.client(lab.order, token).call("Get", order_id="a").code == "UNAUTHENTICATED"
    lab.order.token = lab.stock.token = new
    fleet.assert_books_agree()


def test_a_client_uses_every_address_of_a_name_and_follows_them(lab, tmp_path):
    """As with a headless Service: the certificate has the name, and none of the addresses."""
    def publish(*addresses):
        # In place, since the file is mounted, and never empty.
        with hosts.open("r+") as file:
            file.write("".join(f"{address} stock.test\n" for address in addresses))

    def served():
        return {address: replica.value("lockstock_calls_total") or 0
                for address, replica in replicas.items()}

    def who_serves():
        before = served()
        for _ in range(20):
            with closing(HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE_S)) as connection:
                connection.request("GET", "/v1/stock/MUG", headers=bearer)
                assert connection.getresponse().status == 200
        return {address for address, calls in served().items() if calls >= before[address] + 5}

    authority = Authority(tmp_path, "ca")
    cert, key = authority.issue("stock.test")
    first, second, third = addresses = ("127.0.0.2", "127.0.0.3", "127.0.0.4")
    replicas = {address: Monitored(lab, "stock", stock_listen=secure_url(lab.stock.url, address),
                                   tls_cert=str(cert), tls_key=str(key)) for address in addresses}
    for replica in replicas.values():
        replica.wait_until_ready()
    hosts = tmp_path / "hosts"
    hosts.touch()
    publish(first, second)
    url = lab.spare_url().replace("tcp", "http")
    bearer = {"Authorization": f"Bearer {lab.token}"}
    spawn_with_hosts(lab, "gateway", {
        "GATEWAY_LISTEN": url, "ORDER_URL": lab.order.url, "CALL_TIMEOUT": "30s",
        "STOCK_URL": secure_url(lab.stock.url, "stock.test"), "TLS_CA": str(authority.cert_path),
    }, hosts)
    wait_until(lambda: who_serves() == {first, second}, "calls to both addresses")

    publish(second, third)
    wait_until(lambda: who_serves() == {second, third}, "the calls to follow the name")

"""The services on three RabbitMQ nodes."""

import signal

import pytest

from lab import open_lab
from support.broker import DELAY_QUEUE
from support.monitored import Monitored
from support.rabbitmqctl import rabbitmq_queues
from support.stack import RABBITMQ_NODES

SPARES = "lockstock_broker_spare_nodes"


@pytest.fixture
def lab(cluster, tmp_path):
    yield from open_lab(cluster, tmp_path)


def start_on_all_nodes(lab, stocks_nodes=RABBITMQ_NODES):
    nodes = lab.broker_at(*RABBITMQ_NODES)
    # It declares the queues, so the first node leads them.
    lab.start_worker().stop()
    lab.start_worker(amqp_url=nodes)
    lab.start_order(amqp_url=nodes)
    stock = Monitored(lab, "stock", amqp_url=lab.broker_at(*stocks_nodes), delay="200ms",
                      amqp_management_url=lab.cluster.settings["AMQP_MANAGEMENT_URL"])
    stock.wait_for(SPARES, 1)
    stock.wait_until_ready()
    return stock


def test_a_queue_that_is_on_too_few_nodes_is_noticed_and_the_advice_cures_it(lab):
    stock = start_on_all_nodes(lab)
    rabbitmq_queues(lab.cluster, "delete_member", "--vhost", lab.vhost, DELAY_QUEUE,
                    "lockstock-3@localhost")
    stock.wait_for(SPARES, 0)
    lab.wait_for_warnings("rabbitmq-queues grow NODE all")
    rabbitmq_queues(lab.cluster, "grow", "lockstock-3@localhost", "all")
    stock.wait_for(SPARES, 1)
    lab.wait_for_warnings()


def test_stock_comes_back_while_the_queues_leader_is_frozen(lab):
    """Stock's connection survives, and its first message is meant for the frozen leader."""
    stock = start_on_all_nodes(lab, stocks_nodes=RABBITMQ_NODES[1:])
    lab.broker.close()
    lab.cluster.signal("rabbitmq-1", signal.SIGSTOP)
    lab.wait_for_reservation(lab.orphan(lab.new_sku(1)), "RELEASED")
    stock.wait_for(SPARES, 0)
    # The management plugin may itself wait for the frozen node.
    lab.wait_for_warnings("no spare")

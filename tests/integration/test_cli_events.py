"""`lockstock events`."""

import json
import shlex
import signal
import subprocess

from support.shop import unique
from support.waiting import PATIENCE_S, wait_until
from test_cli_support import REFUSED, UNKNOWN, Cli


def read(cli, *arguments):
    """Returns the events and the cursor."""
    output = cli.run("--json", "events", *arguments)
    return [json.loads(each) for each in output.out.splitlines()], json.loads(output.err)["cursor"]


def test_a_feed_is_printed_in_pieces_that_join_up(shop):
    cli = Cli(shop)
    _, start = read(cli, "stock")
    skus = [f"{unique('sku')}-{number}" for number in range(1100)]
    shop.write("Count", counts=[{"sku": sku, "on_hand": 1} for sku in skus]).ok()
    some, middle = read(cli, "stock", "--after", start, "--limit", "7")
    rest, end = read(cli, "stock", "--after", middle)
    assert len(some) == 7 and sorted(each["level"]["sku"] for each in some + rest) == sorted(skus)
    assert read(cli, "stock", "--after", end)[0] == read(cli, "stock", "--from-now")[0] == []

    shop.submit(skus[0])
    assert cli.run("events", "stock", "--after", end).rows[0][1:] == [
        "stock.sold_out", f"{skus[0]} in main", "0 sellable, 1 on hand, 1 locked"]


def test_people_get_a_line_for_each_event_and_the_command_that_goes_on(shop):
    cli = Cli(shop)
    onward = shlex.split(cli.run("events", "orders").err.partition(": lockstock ")[2])
    order_id = shop.submit(shop.new_sku(1), order_id=unique("a\u202eb"), currency="GBP")
    shop.pay(order_id).ok()
    shown = order_id.replace("\u202e", "\\u202e")
    assert [row[1:] for row in cli.run(*onward).rows] == [
        ["order.created", shown, "version 1, UNPAID, total 0 GBP"],
        ["order.paid", shown, "version 2, PAID, total 0 GBP"]]
    expired = cli.run("events", "orders", "--after", "order.99999999", status=REFUSED).err
    assert "CURSOR_EXPIRED" in expired and "--from-now" in expired and "go on" not in expired


def test_a_follower_outlasts_a_restart_and_ends_with_its_cursor(lab, tmp_path):
    def wait_for(sku):
        wait_until(lambda: sku in printed.read_text(), "the event")
        return sku

    cli, printed = Cli(lab), tmp_path / "events"
    Cli(lab, timeout="100ms").run("events", "stock", "--follow", status=UNKNOWN)
    stock = lab.start_stock()
    with printed.open("w") as file, subprocess.Popen(
        [cli.program, "events", "stock", "--follow", "--json"], env=cli.environment, stdout=file,
        stderr=subprocess.PIPE,
    ) as follower:
        try:
            skus = [wait_for(lab.new_sku(1))]
            stock.stop()
            lab.start_stock()
            skus.append(wait_for(lab.new_sku(1)))
            follower.send_signal(signal.SIGTERM)
            _, error = follower.communicate(timeout=PATIENCE_S)
        finally:
            follower.kill()
    assert follower.returncode == 0
    assert [json.loads(each)["level"]["sku"] for each in printed.read_text().splitlines()] == skus
    later = lab.new_sku(1)
    events, _ = read(cli, "stock", "--after", json.loads(error)["cursor"])
    assert [each["level"]["sku"] for each in events] == [later]

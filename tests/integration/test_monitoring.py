"""The files of deploy/monitoring, against promtool and a Prometheus that scrapes the programs."""

import json
import re
import subprocess
from urllib.parse import urlsplit

import yaml

from checks import tls_settings
from support.monitored import start_monitored
from support.prometheus import Prometheus
from support.receiver import Receiver, start_webhook
from support.shop import new_order
from support.stack import CHECKOUT
from support.waiting import wait_for_value

FOLDER = CHECKOUT / "deploy/monitoring"
RULES = [rule for group in yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"]
         for rule in group["rules"]]
ALERTS = {rule["alert"] for rule in RULES}
QUERIES = [target["expr"].replace("$__rate_interval", "1m")
           for panel in json.loads((FOLDER / "dashboard.json").read_text())["panels"]
           for target in panel["targets"]]
LATENCIES = [query for query in QUERIES if "duration_seconds" in query]

SELECTOR = re.compile(r"\blockstock_\w+(?:\{[^}]*\})?")
# tests/cluster reads these.
OF_CLUSTERS = re.compile(r"lockstock_\w+_(spare_nodes|turns_total)")
# Series with these exist only once something has gone wrong.
OUTCOME = re.compile(r'\b(code|status)=~?"[^"]*"')


def test_the_rules_pass_their_unit_tests():
    result = subprocess.run(["promtool", "test", "rules", "alerts.test.yml"], cwd=FOLDER,
                            capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_each_alert_is_tested_both_ways_and_has_a_remedy():
    tests = yaml.safe_load((FOLDER / "alerts.test.yml").read_text())["tests"]
    assert {(case["alertname"], bool(case["exp_alerts"]))
            for test in tests for case in test["alert_rule_test"]} == {
        (alert, fires) for alert in ALERTS for fires in (False, True)}
    page = (CHECKOUT / "docs/operating.md").read_text()
    assert set(re.findall(r"^\| `(Lockstock\w+)`", page, re.MULTILINE)) == ALERTS


def write_config(path, programs):
    """The sample, with other ports and a faster pace."""
    config = yaml.safe_load((FOLDER / "prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "250ms", "evaluation_interval": "250ms"}
    config["rule_files"] = [str(FOLDER / name) for name in config["rule_files"]]
    config["scrape_configs"][0]["static_configs"][0]["targets"] = [
        program.address for program in programs]
    path.write_text(yaml.safe_dump(config))
    return path


def test_every_query_finds_data_and_a_sound_system_raises_no_alert(lab, authority, tmp_path):
    def without_data():
        lab.sell(sku, 1)
        assert programs[-1].gateway.post("/v1/orders", **new_order(sku, 10**7)).status == 409
        programs[-1].gateway.get("/v1/events/orders").ok()
        return [query for query in QUERIES + selectors
                if not OF_CLUSTERS.match(query) and not prometheus.values(query)]

    def alerts():
        (group,) = prometheus.get("rules")["groups"]
        return {rule["name"]: (rule["health"], rule["state"]) for rule in group["rules"]
                if rule["name"] in quiet}

    tokens = tmp_path / "tokens"
    tokens.touch()
    programs = start_monitored(lab, tokens_file=str(tokens), **tls_settings(authority))
    programs.insert(0, start_webhook(lab, lab.own(Receiver()).url))
    prometheus = lab.own(Prometheus(write_config(tmp_path / "prometheus.yml", programs),
                                    urlsplit(lab.spare_url()).netloc))
    prometheus.wait_until_ready()
    sku = lab.new_sku(10**6)
    selectors = [OUTCOME.sub(r'\1=~".+"', selector)
                 for rule in RULES for selector in SELECTOR.findall(rule["expr"])]
    assert len(selectors) >= len(RULES) and QUERIES
    wait_for_value(without_data, [], "the queries without data")
    timed = [row["metric"] for query in LATENCIES
             for row in prometheus.get("query", query=query)["result"]]
    assert timed and "Events" not in str(timed), "a long poll's wait is no latency"
    # On a busy machine, a Submit may really be slow.
    quiet = dict.fromkeys(ALERTS - {"LockstockSubmitsSlow"}, ("ok", "inactive"))
    wait_for_value(alerts, quiet, "the alerts")

    programs[-1].process.stop()
    wait_for_value(alerts, quiet | dict.fromkeys(
        ("LockstockProgramAbsent", "LockstockReplicaDown"), ("ok", "pending")), "the alerts")

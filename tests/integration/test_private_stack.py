"""deploy/local/stack as a user runs it, with a receiver, a hook and a tokens file."""

import os
import shlex
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from support.ports import claim_block
from support.receiver import OTHER_SECRET, SECRET, Receiver
from support.stack import CHECKOUT, neutral_environment
from support.waiting import wait_for_value, wait_until

BIN_DIR = Path(os.environ.get("LOCKSTOCK_BIN_DIR", CHECKOUT / "build/bin")).resolve()
# The stack keeps it in a file that a shell reads.
EVENTS = "/events?a=1&b='"


class User:
    """Works in `home`, with the stack in home/shop."""

    def __init__(self, home, base_port):
        self.home = home
        self._base_port = base_port

    def shell(self, script, **settings):
        variables = {f"LOCKSTOCK_{name.upper()}": value
                     for name, value in (settings | {"bin_dir": str(BIN_DIR)}).items()}
        return subprocess.run(
            ["sh", "-ec", script], cwd=self.home, env=neutral_environment() | variables,
            stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180)

    def stack(self, words, expect=0, **settings):
        script = shlex.quote(str(CHECKOUT / "deploy/local/stack"))
        result = self.shell(
            f"{script} {words} --dir shop --base-port {self._base_port}", **settings)
        assert result.returncode == expect, result.stdout + result.stderr
        return result

    def with_env(self, script):
        return self.shell(f". shop/env; {script}")

    def secret(self):
        return self.with_env('printf %s "$LOCKSTOCK_WEBHOOK_SECRET"').stdout


@pytest.fixture
def user():
    with tempfile.TemporaryDirectory(prefix="lockstock-") as home, claim_block() as base_port:
        user = User(Path(home), base_port)
        yield user
        user.stack("down")


@pytest.fixture
def receiver():
    with closing(Receiver()) as receiver:
        yield receiver


def test_up_passes_on_its_settings_and_delivers_signed_events(user, receiver):
    def posts_to(path):
        return [post for post in receiver.accepted if post.path == path]

    def may_read(token):
        return user.with_env(f"LOCKSTOCK_TOKEN={token} lockstock stock list").returncode == 0

    def feeds():
        return {event["kind"].split(".")[0]
                for post in posts_to(EVENTS) for event in post.json["events"]}

    tokens = user.home / "tokens"
    tokens.write_text("vic viewer first\n")
    up = user.stack("up", webhook_url=receiver.url + EVENTS, tokens_file="tokens",
                    hook_url=f"{receiver.url}/hook")
    assert up.stderr == "" and "\nwebhook " in up.stdout
    assert user.with_env("lockstock stock count TEA 9; lockstock order submit o-1 TEA:2").stdout
    wait_for_value(feeds, {"order", "stock"}, "the feeds that were delivered")
    assert len(posts_to("/hook")) == 1
    secret = user.secret()
    assert all(post.is_signed_with(secret) for post in receiver.accepted)

    assert may_read("first") and not may_read("second")
    tokens.write_text("vic viewer second\n")
    wait_until(lambda: may_read("second") and not may_read("first"), "the new tokens to count")

    assert '"posting"' in user.stack("logs webhook").stdout
    user.stack("stop webhook")
    assert "webhook         stopped" in user.stack("status", expect=3).stdout
    user.stack("start webhook")
    user.with_env("lockstock order cancel o-1")
    wait_until(lambda: any(b"order.cancelled" in post.body for post in posts_to(EVENTS)),
               "the cancellation's event")

    user.stack("stop webhook")
    again = user.stack("up", webhook_url="").stdout
    assert "webhook" not in again and "already running keep their settings" in again
    assert "webhook" not in user.stack("status").stdout
    assert user.secret() == secret


@pytest.mark.parametrize("setting", ["keep_events", "tokens"])
def test_a_service_judges_the_users_setting(user, setting):
    refusal = user.stack("start stock", expect=1, **{setting: "mistyped"})
    assert f"LOCKSTOCK_{setting.upper()} " in refusal.stderr


def test_a_folder_that_holds_a_plain_stack_takes_no_cluster(user):
    user.stack("start gateway")
    assert "is not a cluster" in user.stack("up --cluster", expect=1).stderr
    assert "unknown NAME order-2" in user.stack("start order-2", expect=2).stderr


def test_only_a_secret_that_has_been_accepted_is_remembered(user, receiver):
    assert "set LOCKSTOCK_WEBHOOK_URL" in user.stack("start webhook", expect=1).stderr
    user.stack("start webhook", webhook_url=receiver.url, webhook_secret=SECRET)
    assert user.secret() == SECRET
    user.stack("stop webhook")

    refusal = user.stack("start webhook", expect=1, webhook_secret="mistyped")
    assert "LOCKSTOCK_WEBHOOK_SECRET" in refusal.stderr and user.secret() == SECRET
    user.stack("start webhook", expect=1, webhook_url="mistyped")

    (user.home / "secret").write_text(f"{OTHER_SECRET}\n")
    user.stack("start webhook", webhook_secret_file="secret")
    assert user.secret() == OTHER_SECRET

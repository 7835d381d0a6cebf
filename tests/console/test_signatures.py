"""The specification's own library accepts what the webhook program and the order service post."""

import json
import subprocess
from pathlib import Path

from support.receiver import OTHER_SECRET, SECRET, Receiver, start_webhook
from support.shop import Shop, new_order
from support.waiting import wait_until

HERE = Path(__file__).parent
WRONG_SECRET = "whsec_" + "A" * 32

VERIFY = """
const {Webhook} = require("standardwebhooks");
const {secrets, posts} = JSON.parse(require("fs").readFileSync(0, "utf8"));
const accepts = (secret, {body, headers}) => {
  try { return Boolean(new Webhook(secret).verify(body, headers)); } catch { return false; }
};
console.log(JSON.stringify(posts.map((post) => secrets.map((secret) => accepts(secret, post)))));
"""


def test_standardwebhooks_verifies_each_secret_and_no_other(shop: Shop) -> None:
    receiver = shop.own(Receiver())
    secrets = f"{SECRET},{OTHER_SECRET}"
    hooked = shop.add_order_replica(hook_url=f"{receiver.url}/hook", webhook_secret=secrets)
    replica = shop.processes[-1]
    hooked.ok("Submit", **new_order(shop.new_sku(1), note='é "🍣"\n'))
    replica.stop()
    webhook = start_webhook(shop, f"{receiver.url}/events", webhook_secret=secrets)
    wait_until(lambda: len(receiver.posts) >= 3, "a post of the hook and of each feed")
    webhook.process.stop()

    posts = [{"body": post.body.decode(), "headers": post.headers} for post in receiver.posts]
    subprocess.run([HERE / "install-packages"], check=True)
    verdicts = subprocess.run(
        ["node", "-e", VERIFY], cwd=HERE, check=True, text=True, stdout=subprocess.PIPE,
        input=json.dumps({"secrets": [SECRET, OTHER_SECRET, WRONG_SECRET], "posts": posts}))
    assert json.loads(verdicts.stdout) == [[True, True, False]] * len(posts)

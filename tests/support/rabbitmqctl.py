"""Runs RabbitMQ's tools on a private stack's broker."""

import subprocess

from .stack import CHECKOUT, Stack

EPMD_OFFSET = 5
# rabbitmqctl is an Erlang node too, and listens.
CONTROL_OFFSET = 9


def rabbitmqctl(stack: Stack, *command: str) -> None:
    _run(stack, "rabbitmqctl", "", command)


def rabbitmq_queues(cluster: Stack, *command: str) -> None:
    _run(cluster, "rabbitmq-queues", "-1", command)


def _run(stack: Stack, tool: str, suffix: str, command: tuple[str, ...]) -> None:
    if stack.rabbitmq == "system":
        # The wrapper in /usr/sbin would switch to the system broker's user.
        path = "/usr/lib/rabbitmq/bin"
    else:
        prefix = CHECKOUT / f".deps/rabbitmq-{stack.rabbitmq}"
        path = f"{prefix}/lib/rabbitmq/sbin:{prefix}/bin"
    home, own_port = stack.folder / f"rabbitmq{suffix}", str(stack.base_port + CONTROL_OFFSET)
    variables = {
        "PATH": f"{path}:/usr/bin:/bin",
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "ERL_EPMD_PORT": str(stack.base_port + EPMD_OFFSET),
        "ERL_FLAGS": "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
        "RABBITMQ_CONF_ENV_FILE": str(home / "rabbitmq-env.conf"),
        "RABBITMQ_CTL_ERL_ARGS": "+sbwt none",
        "RABBITMQ_CTL_DIST_PORT_MIN": own_port,
        "RABBITMQ_CTL_DIST_PORT_MAX": own_port,
    }
    result = subprocess.run(
        [tool, "--node", f"lockstock{suffix}@localhost", *command], env=variables, cwd=home,
        stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120,
    )
    if result.returncode != 0:
        raise RuntimeError(f"{tool} {command[0]} failed:\n{result.stdout}{result.stderr}")

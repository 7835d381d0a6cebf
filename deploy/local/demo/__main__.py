"""Tells each story on a temporary stack. `stack demo` runs this."""

import argparse
import signal
import sys
import tempfile
import time
from pathlib import Path

import screen
from stage import DELAY_S, Stage, open_stage
from stories import STORIES
from waiting import Failure, Interrupted, defer_signals

LOG_LINES = 15


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="stack demo", description=__doc__)
    parser.add_argument("--bin-dir", type=Path, required=True)
    parser.add_argument("--base-port", type=int, required=True)
    parser.add_argument("--parent-dir", type=Path, help="where to make the temporary folder")
    return parser.parse_args()


def tell_stories(stage: Stage) -> None:
    print(f"A lock is checked after {DELAY_S} s here, and after 120 s by default.")
    print("Each command runs with --json, and its reply is abridged.")
    for number, (title, story) in enumerate(STORIES, start=1):
        screen.heading(f"{number}. {title}")
        story(stage)
    stage.stack.require_all_running()


def show_logs(folder: Path) -> None:
    for log in sorted(folder.glob("*.log")):
        if lines := log.read_text(errors="replace").splitlines()[-LOG_LINES:]:
            print(f"\nThe end of {log.name}:", *lines, sep="\n  ", file=sys.stderr)


def main() -> int:
    arguments = parse_arguments()
    defer_signals()
    started = time.monotonic()
    if arguments.parent_dir:
        arguments.parent_dir.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="lockstock-demo-", dir=arguments.parent_dir) as name:
        print(f"Starting MariaDB, RabbitMQ and the services in {name}")
        try:
            with open_stage(Path(name), arguments.base_port, arguments.bin_dir) as stage:
                tell_stories(stage)
        except Interrupted as interruption:
            print("\nInterrupted. The stack is down.", file=sys.stderr)
            return 128 + interruption.signal_number
        except BrokenPipeError:
            return 128 + signal.SIGPIPE
        except Failure as failure:
            show_logs(Path(name))
            print(f"\nThe demo failed: {failure}", file=sys.stderr)
            return 1
    seconds = time.monotonic() - started
    print(f"\nAll {len(STORIES)} stories ended as they should, in {seconds:.0f} s.")
    return 0


if __name__ == "__main__":
    sys.exit(main())

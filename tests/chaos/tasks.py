"""Runs coroutines together."""

import asyncio
from collections.abc import Coroutine
from typing import Any

Work = Coroutine[Any, Any, None]


async def alongside(work: Work, *aides: Work) -> None:
    """Runs the aides for as long as the work takes. If one fails, the work does."""
    async with asyncio.TaskGroup() as tasks:
        running = [tasks.create_task(aide) for aide in aides]
        await work
        for task in running:
            task.cancel()

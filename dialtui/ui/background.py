"""Slow work, such as preparing a dataset, away from the keyboard's thread."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")


async def in_background(work: Callable[[], Result]) -> Result:
    """Like asyncio.to_thread, except that quitting does not wait for it."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def settle() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=settle, daemon=True).start()
    return await asyncio.wrap_future(future)


class Activity:
    """What such work is doing. It reports from its thread, and screens look when they repaint."""

    def __init__(self) -> None:
        self.text = ""

    def report(self, doing: str, done: int, total: int) -> None:
        self.text = f"{doing}: {done / max(total, 1):.0%}"

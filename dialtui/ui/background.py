"""Slow work, such as preparing a dataset, away from the keyboard's thread."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from textual.dom import DOMNode
from textual.worker import Worker

if TYPE_CHECKING:
    from dialtui.ui.app import Workbench

Result = TypeVar("Result")
_DRAWN_WITHIN_SECONDS = 1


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


def spawn(owner: DOMNode, task: Callable[[], Awaitable[None]]) -> Worker[None]:
    """Given as a function, since a coroutine that quitting forestalls would print a warning."""
    app = cast("Workbench", owner.app)

    async def guarded() -> None:
        try:
            await task()
        except Exception as error:
            app.tell_fault(error)

    return owner.run_worker(guarded)


async def drawn(widget: DOMNode) -> None:
    """Wait until a new widget is on the screen, which slow work would delay."""
    await cast("Workbench", widget.app).first_frame.wait()
    is_drawn = asyncio.Event()
    widget.call_after_refresh(is_drawn.set)
    with suppress(TimeoutError):  # a dialog that closes takes its callbacks with it
        await asyncio.wait_for(is_drawn.wait(), _DRAWN_WITHIN_SECONDS)


class Slow(Generic[Result]):
    """The latest answer of slow work. One at a time, so that a held key builds no backlog."""

    def __init__(self, owner: DOMNode, on_answer: Callable[[], object]) -> None:
        self.answer: Result | None = None
        self.question: object = None  # that the answer is to
        self._owner, self._on_answer = owner, on_answer
        self._busy = False

    def ask(self, question: object, work: Callable[[], Result]) -> Result | None:
        """Start the work unless its answer is known. Until it ends, the last answer stands."""
        if question != self.question and not self._busy:
            self._busy = True
            spawn(self._owner, partial(self._settle, question, work))
        return self.answer

    async def _settle(self, question: object, work: Callable[[], Result]) -> None:
        if self.question is None:
            await drawn(self._owner)
        answer = None  # if the work fails. It is then not tried again for the same question.
        try:
            answer = await in_background(work)
        finally:
            self.answer, self.question, self._busy = answer, question, False
        self._on_answer()


class Activity:
    """What such work is doing. It reports from its thread, and screens look when they repaint."""

    def __init__(self) -> None:
        self.text = ""

    def report(self, doing: str, done: int, total: int) -> None:
        self.text = f"{doing}: {done / max(total, 1):.0%}"

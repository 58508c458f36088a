"""Ctrl+C and SIGTERM as a request that is noted, and met between one thing and the next."""

import signal

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interrupts:
    def __init__(self) -> None:
        self.heard = False
        for number in _SIGNALS:
            signal.signal(number, self._hear)

    def _hear(self, number: int, _: object) -> None:
        # A second Ctrl+C leaves at once. A scheduler may send SIGTERM twice, and means it once.
        if self.heard and number == signal.SIGINT:
            raise KeyboardInterrupt
        self.heard = True

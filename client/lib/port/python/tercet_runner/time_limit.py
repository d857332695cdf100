"""Interrupts Python code that runs too long, which costs far less than replacing its process."""

import signal
import time

# Processor time is the real limit, so that a busy machine does not trip it. Waiting may take so many times as long.
WAITING_FACTOR = 5


class TooSlow(BaseException):
    """Not an Exception, so that the code's own handlers seldom catch it."""


class TimeLimit:
    """Acts within `with limit:`. Afterwards `passed` says whether it did."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.passed = False
        self._start = 0.0
        self._ticks_left = 0

    def __enter__(self) -> None:
        if signal.getsignal(signal.SIGALRM) != self._on_tick:
            signal.signal(signal.SIGALRM, self._on_tick)
        self.passed = False
        self._start = time.process_time()
        self._ticks_left = WAITING_FACTOR
        signal.setitimer(signal.ITIMER_REAL, self.seconds, self.seconds)

    def __exit__(self, *error: object) -> None:
        self._ticks_left = 0
        signal.setitimer(signal.ITIMER_REAL, 0)

    def _on_tick(self, *_: object) -> None:
        if self._ticks_left:
            self._ticks_left -= 1
            if not self._ticks_left or time.process_time() - self._start > 0.9 * self.seconds:
                self.passed, self._ticks_left = True, 0
                raise TooSlow

"""Interrupts Python code that runs too long, which costs far less than replacing its process."""

import signal


class TooSlow(BaseException):
    """Not an Exception, so that the code's own handlers seldom catch it."""


class TimeLimit:
    """Acts within `with limit:`. It counts processor time unless told otherwise, so a busy machine does not trip it."""

    def __init__(self, seconds: float, wall_clock: bool = False) -> None:
        self.seconds = seconds
        self.passed = False
        self._timer = signal.ITIMER_REAL if wall_clock else signal.ITIMER_PROF
        self._signal = signal.SIGALRM if wall_clock else signal.SIGPROF
        self._active = False

    def __enter__(self) -> None:
        if signal.getsignal(self._signal) != self._interrupt:
            signal.signal(self._signal, self._interrupt)
        self.passed, self._active = False, True
        signal.setitimer(self._timer, self.seconds)

    def __exit__(self, *error: object) -> None:
        self._active = False
        signal.setitimer(self._timer, 0)

    def _interrupt(self, *_: object) -> None:
        if self._active:
            self.passed = True
            raise TooSlow

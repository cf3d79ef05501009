"""Marks regions of a Python program for skopa, the profiler.

    with skopa.region("load"):
        load()

    @skopa.region("solve")
    def solve(): ...

This file stands alone: copy it into your project. It needs Python 3.7.
Outside `skopa run` it does nothing. MIT licence.
"""

from __future__ import annotations

import functools
import os
import sys
from types import FrameType
from typing import Any, Callable, TypeVar, cast

__all__ = ["counter", "instant", "pause", "region", "resume"]

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Flags of a code object, as in inspect, which is slow to import.
_GENERATOR = 0x20
_COROUTINE = 0x80
_ASYNC_GENERATOR = 0x200
_SUSPENDS = _GENERATOR | _COROUTINE | _ASYNC_GENERATOR

# Functions that enter or leave a context manager for their caller.
_GO_BETWEENS = frozenset({"__enter__", "__exit__", "enter_context"})


def _connect() -> Any:
    """Gives the skopa_mark_table of <skopa/mark.h>, or None."""
    path = os.environ.get("SKOPA_MARKERS", "")
    if not path.startswith("/"):
        return None
    if os.getuid() != os.geteuid() or os.getgid() != os.getegid():
        return None
    try:
        import ctypes
        connect = ctypes.CDLL(path).skopa_mark_connect
    except (ImportError, OSError, AttributeError):
        return None
    # These keep the interpreter's lock: to give it up costs more than the
    # call, and would change how the program's threads take turns.
    function = ctypes.PYFUNCTYPE
    name, number = ctypes.c_uint32, ctypes.c_uint64

    class Table(ctypes.Structure):
        _fields_ = [
            ("size", ctypes.c_uint32),
            ("name", function(name, ctypes.c_char_p)),
            ("begin", function(None, name)),
            ("end", function(None)),
            ("instant", function(None, name)),
            ("counter", function(None, name, ctypes.c_double)),
            ("range_start", function(number, name)),
            ("range_stop", function(None, number)),
            ("pause", function(None)),
            ("resume", function(None)),
        ]

    connect.argtypes = [ctypes.c_uint32]
    connect.restype = ctypes.POINTER(Table)
    table = connect(1)
    return table.contents if table else None


_table = _connect()


def _name(text: str) -> int:
    """Checks its type even without skopa, so that skopa breaks nothing."""
    if not isinstance(text, str):
        raise TypeError(f"a marker's name is a str, not {type(text).__name__}")
    if _table is None:
        return 0
    return int(_table.name(text.encode("utf-8", "backslashreplace")))


def _owner(frame: FrameType) -> FrameType:
    """The frame whose `with` this is, past contextlib and its like."""
    while frame.f_back and (
        frame.f_code.co_name in _GO_BETWEENS
        or frame.f_code.co_flags & _GENERATOR
        and frame.f_back.f_code.co_name in _GO_BETWEENS
    ):
        frame = frame.f_back
    return frame


def _may_suspend(frame: FrameType) -> bool:
    if frame.f_code.co_flags & _SUSPENDS:
        return True
    # A thread's main greenlet is the one whose regions nest.
    current = getattr(sys.modules.get("greenlet"), "getcurrent", None)
    return current is not None and current().parent is not None


def _code_flags(function: object) -> int:
    while isinstance(function, functools.partial):
        function = function.func
    return int(getattr(getattr(function, "__code__", None), "co_flags", 0))


class region:
    """A region of the program, as a context manager or a decorator.

    In a generator, a coroutine or a greenlet, other code runs on the thread
    before the region ends. There it is recorded as a range, which may overlap
    others, and which includes the time spent suspended.
    """

    __slots__ = ("_name", "_entries")

    def __init__(self, name: str) -> None:
        self._name = _name(name)
        # The id of the owner's frame, and its range or else 0.
        self._entries: list[tuple[int, int]] = []

    def __enter__(self) -> None:
        if _table is None:
            return
        owner = _owner(sys._getframe(1))
        if _may_suspend(owner):
            self._entries.append((id(owner), _table.range_start(self._name)))
        else:
            self._entries.append((id(owner), 0))
            _table.begin(self._name)

    def __exit__(self, *exception: object) -> None:
        if not self._entries:
            return
        # Several threads or tasks may be inside this one object.
        owner = id(_owner(sys._getframe(1)))
        entries = self._entries[::-1]
        entry = next((e for e in entries if e[0] == owner), entries[0])
        self._entries.remove(entry)
        if entry[1]:
            _table.range_stop(entry[1])
        else:
            _table.end()

    def __call__(self, function: _Function) -> _Function:
        flags = _code_flags(function)
        if flags & _ASYNC_GENERATOR:
            raise TypeError(
                "skopa.region cannot decorate an asynchronous generator; "
                "put `with skopa.region(...)` inside it"
            )
        if _table is None:
            return function

        def call(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        def generate(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return (yield from function(*arguments, **keywords))

        async def wait(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return await function(*arguments, **keywords)

        wrapper: Callable[..., Any] = call
        if flags & _COROUTINE:
            wrapper = wait
        elif flags & _GENERATOR:
            wrapper = generate
        return cast(_Function, functools.wraps(function)(wrapper))


def instant(name: str) -> None:
    """Marks this moment."""
    key = _name(name)
    if _table is not None:
        _table.instant(key)


def counter(name: str, value: float) -> None:
    """Adds a point to the process's graph of that name."""
    key, level = _name(name), float(value)
    if _table is not None:
        _table.counter(key, level)


def pause() -> None:
    """Stops the recording, for every process of the run."""
    if _table is not None:
        _table.pause()


def resume() -> None:
    """Restarts the recording after pause(), or after `start_paused`."""
    if _table is not None:
        _table.resume()

"""Marks regions in the way that its argument names, and prints its results."""

import asyncio
import contextlib
import importlib
import inspect
import multiprocessing
import sys
import threading
from typing import AsyncIterator, Generator, Iterator

import skopa


@skopa.region("factorial")
def factorial(number: int) -> int:
    """Multiplies."""
    return number * factorial(number - 1) if number > 1 else 1


@contextlib.contextmanager
def wrapped() -> Iterator[None]:
    with skopa.region("wrapped"):
        yield


def nest() -> None:
    with skopa.region("outer \N{EURO SIGN}"):
        print(factorial(2), factorial.__name__, factorial.__doc__)
        with contextlib.suppress(KeyError), skopa.region("fails"):
            raise KeyError
        with wrapped():
            skopa.instant("here")
            skopa.counter("level", 3)


@skopa.region("generator")
def echo() -> Generator[int, int, str]:
    received = yield 1
    yield received
    return "done"


@skopa.region("coroutine")
async def task(name: str, turns: int) -> str:
    with skopa.region(name), wrapped():
        for _ in range(turns):
            await asyncio.sleep(0)
    return name


async def both() -> None:
    print(*await asyncio.gather(task("short", 1), task("long", 3)))


def suspend() -> None:
    generator = echo()
    with skopa.region("caller"):
        print(next(generator))
    print(generator.send(5), list(generator))
    asyncio.run(both())
    print(inspect.isgeneratorfunction(echo), inspect.iscoroutinefunction(task))


def switch() -> None:
    greenlet = importlib.import_module("greenlet")
    main = greenlet.getcurrent()

    def visit() -> None:
        with skopa.region("visitor"):
            main.switch()

    other = greenlet.greenlet(visit)
    with skopa.region("main"):
        other.switch()
    other.switch()


def share() -> None:
    shared = skopa.region("shared")
    barrier = threading.Barrier(3)

    def meet() -> None:
        with shared:
            barrier.wait()

    threads = [threading.Thread(target=meet) for _ in range(barrier.parties)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for method in "fork", "spawn":
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(pool.apply(factorial, (1,)))


def misuse() -> None:
    async def stream() -> AsyncIterator[int]:
        yield 1

    try:
        skopa.region("stream")(stream)
    except TypeError as error:
        print(error)
    try:
        skopa.region(misuse)  # type: ignore[arg-type]
    except TypeError as error:
        print(error)


if __name__ == "__main__":
    globals()[sys.argv[1]]()

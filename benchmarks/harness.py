"""Runs one job through cnm_bn and its peers, each in a process of its own."""

import multiprocessing
import resource
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

OURS = "cnm_bn"
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Measurement:
    """A median time in seconds, the peak memory added, and the last call's return value."""

    seconds: float = float("nan")
    megabytes: float = float("nan")
    value: Any = None
    failure: str = ""


Job = Callable[[], Any]


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _RSS_UNIT / 1e6


def _repeat(job: Job, repeats: int, budget: float, pipe: Connection) -> None:
    before, times = _peak_megabytes(), []
    try:
        while not times or (len(times) < repeats and sum(times) < budget):
            start = time.perf_counter()
            value = job()
            elapsed = time.perf_counter() - start
            times.append(value.seconds if isinstance(value, Measurement) else elapsed)
        megabytes = _peak_megabytes() - before
        if isinstance(value, Measurement):
            megabytes, value = value.megabytes, value.value
        small = isinstance(value, int | float | str | tuple | list | dict)
        pipe.send(Measurement(statistics.median(times), megabytes, value if small else None))
    except Exception as error:
        pipe.send(Measurement(failure=f"{type(error).__name__}: {error}"[:120]))


def measure(job: Job, repeats: int = 5, budget: float = 2, timeout: float = 60) -> Measurement:
    """Call `job` in a forked process, again while the calls total less than `budget` seconds.

    A job that runs its peer in another program returns that program's own `Measurement`,
    so that start-up and file transfer are not charged to the peer.
    """
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_repeat, args=(job, repeats, budget, sender))
    process.start()
    sender.close()
    try:
        if receiver.poll(timeout):
            return receiver.recv()
        return Measurement(failure=f"over {timeout:g} s")
    except EOFError:
        return Measurement(failure="crashed")
    finally:
        process.kill()
        process.join()


def race(job: str, size: str, contenders: Mapping[str, Job], **options: Any) -> dict[str, Any]:
    """One row of a timing table: our time and memory, the fastest peer's, and their ratio."""
    results = {name: measure(call, **options) for name, call in contenders.items()}
    ours = results.pop(OURS)
    if ours.failure:
        raise RuntimeError(f"{job}, {size}: {ours.failure}")
    row = {"job": job, "input": size, "seconds": ours.seconds, "MB": ours.megabytes}
    finished = {name: result for name, result in results.items() if not result.failure}
    if finished:
        peer = min(finished, key=lambda name: finished[name].seconds)
        best = results.pop(peer)
        row |= {"fastest peer": peer, "peer seconds": best.seconds, "peer MB": best.megabytes}
        row["times faster"] = best.seconds / ours.seconds
    others = [f"{name}: {r.failure or f'{r.seconds:.3g} s'}" for name, r in results.items()]
    return row | {"other peers": "; ".join(others)}

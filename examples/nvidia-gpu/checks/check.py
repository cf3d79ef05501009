#!/usr/bin/env python3
"""Checks nvidia-gpu on a real GPU, and measures what it costs.

It needs nvcc, a python3 with PyTorch, and a skopa on the PATH that finds the plugin.
"""
import argparse
import json
import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TORCH = [sys.executable, str(HERE / "torch_scenes.py")]
MIB = 1 << 20
ROUNDS = 11
failures = 0


def expect(what: str, found: object, good: bool) -> None:
    global failures
    failures += not good
    print("ok  " if good else "FAIL", f"{what}: {found}", flush=True)


def expect_equal(what: str, found: object, wanted: object) -> None:
    expect(what, found if found == wanted else f"{found}, not {wanted}", found == wanted)


def said(command: list[str], status: int = 0) -> dict[str, float]:
    """Runs a scene, and reads its "NAME VALUE" lines."""
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    if result.returncode != status:
        raise RuntimeError(f"{' '.join(command)} gave {result.returncode}:\n{result.stderr}")
    return {name: float(value) for name, value in map(str.split, result.stdout.splitlines())}


class Run:
    def __init__(self, name: str, command: list[str], *options: str, status: int = 0) -> None:
        self.folder = Path(name)
        self.said = said(["skopa", "run", "--strict", "--force", "-o", name, "-c", "gpu",
                          "-e", "sqlite,perfetto", *options, "--", *command], status)

    def rows(self, query: str) -> list[Any]:
        return sqlite3.connect(self.folder / "profile.sqlite").execute(query).fetchall()

    def value(self, query: str) -> Any:
        return self.rows(query)[0][0]

    def count(self, source: str) -> Any:
        return self.value(f"select count(*) from {source}")

    def has_all_operations(self) -> bool:
        """Two kernels come before the timed ones."""
        return bool(self.count("kernels") >= self.said["operations"] + 2)

    def expect_no_loss(self) -> None:
        expect_equal("losses", self.rows("select * from losses where source = 'nvidia-gpu'"), [])


def launches() -> None:
    run = Run("launches", ["./scenes", "launches"])
    expect_equal("kernels", run.count("kernels where name = 'tiny()'"), 200000)
    expect_equal("their launches", run.count("gpu_launches where name = 'tiny()'"), 200000)
    expect_equal("calls", run.count("gpu_calls where name = 'cudaLaunchKernel'"), 200006)
    run.expect_no_loss()
    spins = run.rows("select duration from kernels where name like 'spin%' order by start")[1:]
    errors = [spins[i][0] / run.said[f"spin{i + 1}"] - 1 for i in range(5)]
    expect("long kernels against CUDA's events", [f"{error:+.2%}" for error in errors],
           all(abs(error) < 0.05 for error in errors))


def tour() -> None:
    run = Run("tour", ["./scenes", "tour"], "--set", "collectors.nvidia-gpu.launch_stacks=true")
    expect_equal("kernels", run.rows(
        "select name, region, count(*), count(distinct corr_id) from kernels "
        "group by 1, 2 order by 1"
    ), [("[memset]", "load", 1, 1), ("in_graph()", "solve", 12, 4), ("on_thread()", None, 1, 1),
        ("void shaped<float>(float*)", "solve", 1, 1)])
    expect_equal("a kernel's shape", run.rows(
        "select grid_x, grid_y, workgroup_x, lds_size from kernels where name like '%shaped%'"
    ), [(1280, 3, 256, 1536)])
    expect_equal("another thread", run.value("select tid from kernels where name = 'on_thread()'"),
                 run.said["thread"])
    expect_equal("copies", run.rows("select name, size from memory_copies order by size"), [
        ("MEMORY_COPY_DEVICE_TO_HOST", 4 * MIB), ("MEMORY_COPY_DEVICE_TO_DEVICE", 8 * MIB),
        ("MEMORY_COPY_HOST_TO_DEVICE", 16 * MIB)])
    expect_equal("allocations", run.rows(
        "select name, count(device), sum(size) from gpu_allocations group by 1 order by 1"
    ), [("allocate", 2, 64 * MIB), ("free", 2, 64 * MIB)])
    expect_equal("most memory, in MiB", run.value("select max(bytes) from gpu_memory") // MIB, 48)
    expect_equal("launches from main", run.count(
        "gpu_launches join stack_frames using (stack_id) where function = 'main'"), 17)
    run.expect_no_loss()
    part = Run("part", ["./scenes", "tour"], "--set", "regions=[solve]")
    expect_equal("kernels and copies in one region",
                 (part.count("kernels"), part.count("memory_copies")), (13, 0))


def endings() -> None:
    for scene, status in ("killed", 137), ("hasty", 0):
        run = Run(scene, ["./scenes", scene], status=status)
        expect_equal(f"{scene}: earlier kernels", run.count("kernels where name = 'tiny()'"), 1000)
        lost = run.value("select total(count) from losses where source = 'nvidia-gpu'")
        expect_equal(f"{scene}: those in flight, recorded or lost",
                     run.count("kernels where name like 'spin%'") - 1 + lost, 3)


def hot_line() -> None:
    for scene in "hot-line", "hot-line-reset":
        run = Run(scene, ["./scenes", scene], "-c", "gpu-pc")
        total = run.value("select total(count) from gpu_samples")
        (line, source, samples), *_ = run.rows(
            "select line, source, sum(count) from gpu_samples group by 1 order by 3 desc")
        expect("the hottest line", f"{line}: {source}, with {samples / total:.1%} of {total:.0f}",
               line == run.said["line"] and source == "x = __cosf(x);")
        reasons = run.rows("select stall_reason, sum(count) from gpu_samples where issued = 0 "
                           "group by 1 order by 2 desc limit 3")
        expect("stall reasons", reasons, len(reasons) > 1)
        # Each multiprocessor gives a sample in each interval, so this is the GPU's clock.
        rate = total * run.value("select interval from gpu_sampling") / run.value(
            "select sum(duration) * (select compute_units from gpu_devices) from kernels")
        expect("the clock that the samples imply", f"{rate:.2f} GHz", 0.7 < rate < 3.2)
        run.expect_no_loss()


def pair() -> None:
    run = Run("pair", ["./scenes", "pair"], "-c", "gpu-pc")
    expect_equal("kernels of each", run.rows(
        "select count(*) from kernels where name like 'planted%' group by pid"), [(10,), (10,)])
    expect_equal("sampled processes", run.value("select count(distinct pid) from gpu_samples"), 1)
    expect_equal("notices of that", run.count("notices where what like '%not sampled%'"), 1)


def training() -> None:
    run = Run("training", [*TORCH, "train"], "--set", "collectors.pcsample.frequency=999")
    expect_equal("the loss, as without skopa", run.said, said([*TORCH, "train"]))
    start, end = run.rows("select min(start), max(end) from (select * from regions where name in "
                          "('forward', 'update') order by start limit -1 offset 2)")[0]
    stacks = run.count(f"samples join stack_frames using (stack_id) where time_ns between {start} "
                       f"and {end} and function like '%training_step%'")
    expect("samples with Python's training_step in them", stacks, stacks > 20)
    kernels = run.count(f"kernels where start between {start} and {end}")
    expect("kernels meanwhile", kernels, kernels > 1000)
    expect_equal("kernels with no launch", run.count("kernels where tid is null"), 0)
    expect_equal("regions of kernels", run.rows(
        "select distinct region from kernels where region in ('forward', 'update') order by 1"
    ), [("forward",), ("update",)])
    run.expect_no_loss()
    sampled = Run("training-pc", [*TORCH, "train"], "-c", "gpu-pc")
    named = sampled.value("select count(distinct kernel) from gpu_samples")
    expect("kernels with PC samples", named, named > 5)


def beside() -> None:
    run = Run("beside", [*TORCH, "small-ops", "beside.json"])
    expect("kernels, while torch.profiler runs too", run.count("kernels"), run.has_all_operations())


def trace_size() -> None:
    run = Run("small", [*TORCH, "small-ops"])
    expect("kernels", run.count("kernels"), run.has_all_operations())
    said([*TORCH, "small-ops", "torch.json"])
    ours, theirs = os.path.getsize("small/trace.pftrace"), os.path.getsize("torch.json")
    expect("the trace against torch.profiler's",
           f"{ours:,} and {theirs:,} bytes, {theirs / ours:.1f} times smaller", theirs >= 20 * ours)


class Timer:
    """A process that waits to be asked for a timed batch."""

    def __init__(self, mode: str, command: list[str]) -> None:
        self.mode = mode
        self.times: list[float] = []
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        text=True, bufsize=1)

    def take_turn(self) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write("\n")
        self.times.append(float(self.process.stdout.readline()))


def start_timers() -> list[Timer]:
    floor = ["env", f"CUDA_INJECTION64_PATH={Path('floor.so').resolve()}"]
    skopa = ["skopa", "run", "-q", "-c", "gpu", "-e", "", "-o", "timed/%p"]
    # How many processes, and what comes before and after the program.
    modes: dict[str, tuple[int, list[str], list[str]]] = {
        "bare": (2, [], []),
        "floor, no calls": (3, [*floor, "FLOOR_CALLS=none"], []),
        "floor, call records": (3, [*floor, "FLOOR_CALLS=records"], []),
        "floor": (10, floor, []),
        "skopa, no CPU samples": (3, [*skopa, "--set=collectors.pcsample.enabled=false", "--"], []),
        "skopa at 999 Hz": (4, [*skopa, "--set=collectors.pcsample.frequency=999", "--"], []),
        "skopa": (10, [*skopa, "--"], []),
        "torch.profiler": (2, [], ["profiled"]),
    }
    return [Timer(mode, [*before, *TORCH, "on-demand", *after])
            for mode, (count, before, after) in modes.items() for _ in range(count)]


def cost() -> None:
    """A shared machine's speed drifts by far more than 5%, so all modes take turns throughout."""
    shutil.rmtree("timed", ignore_errors=True)
    timers = start_timers()
    for _ in range(1 + ROUNDS):
        for timer in random.sample(timers, len(timers)):
            timer.take_turn()
    times: dict[str, list[float]] = {}
    for timer in timers:
        timer.process.communicate()
        times.setdefault(timer.mode, []).append(statistics.median(timer.times[1:]))
    middle = {mode: statistics.median(values) for mode, values in times.items()}
    for mode, values in times.items():
        print(f"     {mode:22} {middle[mode]:6.2f} us, {middle[mode] / middle['floor']:.3f} of the "
              f"floor; its processes: {min(values):.2f} to {max(values):.2f}")
    ratio = middle["skopa"] / middle["floor"]
    expect("time per operation, against the floor", f"{ratio:.3f}", ratio <= 1.05)
    # A run that recorded less would be faster.
    counts = {json.loads(subprocess.check_output(["skopa", "report", run, "--format=json"]))
              ["kernel_totals"][0]["calls"] for run in Path("timed").iterdir()}
    expect_equal("operations that each skopa recorded", counts, {1 + (1 + ROUNDS) * 10000})


def build() -> None:
    toolkit = Path(shutil.which("nvcc") or sys.exit("nvcc is not on the PATH")).parent.parent
    subprocess.run(["nvcc", "-O2", "-lineinfo", "-arch=native", HERE / "scenes.cu", "-o", "scenes"],
                   check=True)
    paths = [toolkit, toolkit / "extras/CUPTI"]
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", HERE / "floor.c", "-o", "floor.so",
                    *(f"-I{path}/include" for path in paths),
                    *(f"-L{path}/lib64" for path in paths),
                    *(f"-Wl,-rpath,{path}/lib64" for path in paths), "-lcupti"], check=True)


def main() -> int:
    checks = {check.__name__: check
              for check in (launches, tour, endings, hot_line, pair, training, beside,
                            trace_size, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the programs and their profiles")
    parser.add_argument("checks", nargs="*", help=f"of {', '.join(checks)} (default: all)")
    arguments = parser.parse_args()
    if unknown := set(arguments.checks) - set(checks):
        parser.error(f"there is no check {', '.join(unknown)}")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.folder)
    build()
    for name in arguments.checks or checks:
        print(f"== {name}", flush=True)
        try:
            checks[name]()
        except (RuntimeError, LookupError, ValueError, TypeError, ArithmeticError, sqlite3.Error,
                OSError, subprocess.SubprocessError) as error:
            expect(name, repr(error), False)
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())

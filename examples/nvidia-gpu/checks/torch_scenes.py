"""PyTorch programs that know nothing of skopa.

usage: torch_scenes.py train | small-ops [TRACE.json] | on-demand [profiled]
They print what they measured as "NAME VALUE" lines.
"""
import contextlib
import os
import sys
import time
from typing import Any

import torch  # type: ignore[import]

BATCHES = 5
OPERATIONS = 10000


def training_step(model: Any, optimizer: Any, inputs: Any, labels: Any) -> float:
    with torch.cuda.nvtx.range("forward"):
        loss = torch.nn.functional.cross_entropy(model(inputs.cuda()), labels.cuda())
    with torch.cuda.nvtx.range("backward"):
        optimizer.zero_grad()
        loss.backward()
    with torch.cuda.nvtx.range("update"):
        optimizer.step()
    return float(loss.detach())


def train() -> None:
    torch.manual_seed(1)
    model = torch.nn.Sequential(
        torch.nn.Linear(1024, 4096), torch.nn.GELU(), torch.nn.LayerNorm(4096),
        torch.nn.Linear(4096, 4096), torch.nn.GELU(), torch.nn.Linear(4096, 10)).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    inputs, labels = torch.randn(512, 1024), torch.randint(10, (512,))
    losses = [training_step(model, optimizer, inputs, labels) for _ in range(40)]
    print("loss", losses[1])


def make_operand() -> Any:
    return torch.ones(16, device="cuda") + 1


def time_batch(small: Any) -> float:
    start = time.perf_counter()
    for _ in range(OPERATIONS):
        small + 1
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / OPERATIONS * 1e6


def small_operations(trace: str | None) -> None:
    small = make_operand()
    with torch.profiler.profile() if trace else contextlib.nullcontext() as profile:
        for _ in range(BATCHES):
            time_batch(small)
    if profile:
        profile.export_chrome_trace(trace)
    print("operations", BATCHES * OPERATIONS)


def on_demand(is_profiled: bool) -> None:
    """Answers each line of input with a batch's time for one operation, on one CPU."""
    small = make_operand()
    with torch.profiler.profile() if is_profiled else contextlib.nullcontext():
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # this thread alone
        for _ in sys.stdin:
            print(time_batch(small), flush=True)
        if is_profiled:
            os._exit(0)  # nobody waits for its trace


if __name__ == "__main__":
    if sys.argv[1] == "train":
        train()
    elif sys.argv[1] == "on-demand":
        on_demand(len(sys.argv) > 2)
    else:
        small_operations(sys.argv[2] if len(sys.argv) > 2 else None)

# Every key of version 1, and every option of its plugins, each spelt as `skopa list options` shows it.
x-anchors: &year 2026
preset: hotspots
command: [./marked, --flag]
env: {VINTAGE_YEAR: *year}
output: runs/%n-%r-%q{VINTAGE_YEAR}
plugin_path: [plugins]
plugin_timeout: 2min
wait_for_children: true
flush_interval: 250ms
ranks: all
regions: [named]
region_scope: process
start_paused: true
delay: 0
duration: 1h
collectors:
  amd-gpu:
    optional: true
    kernels: [saxpy, gemm]
    exclude_kernels: [fill]
    dispatches: 10-20
    copies: false
    allocations: false
    calls: false
    launch_stacks: true
    counters: [SQ_WAVES]
    counter_wait: 2s
    buffer_size: 1MiB
    on_full: block
    telemetry: false
    telemetry_interval: 50ms
  arm-pmu:
    optional: true
    events: [cycles]
    metrics: [topdown]
    formulas: {twice: cycles + cycles}
    core_file: /opt/none/core.metrics
    slice: 2ms
    interval: 50ms
    by_function: true
    by_function_method: threads
  cpu-perf:
    optional: true
    events: [task-clock, page-faults]
    metrics: []
    formulas: {twice: page-faults + page-faults}
    core_file: null
    slice: 2ms
    interval: 50ms
    by_function: false
    by_function_method: inherited
  markers:
    enabled: true
    buffer_size: 64KiB
    on_full: block
    roctx: on
    nvtx: on
  pcsample:
    method: timer
    frequency: 500
    shed_load: false
    event: cpu-clock
    stack_size: 8KiB
    join_stacks: false
    python: false
    ring_size: 256KiB
    gpu_method: off
    gpu_interval: null
    gpu_buffer_size: 1MiB
  threads:
    method: proc
    interval: 20ms
    stack_size: 8KiB
    ring_size: 64KiB
exporters:
  callgraph:
    min_node_percent: 1.5
    min_edge_percent: 2.5
    max_nodes: 10
    color: self
  csv:
    layout: rocprofv3
  dataset:
    tables: [regions]
  folded:
    time: both
    split: thread
  html: {}
  perfetto:
    max_ranks: 8
  pprof: {}
  sqlite:
    live: true

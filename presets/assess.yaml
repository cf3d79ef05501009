# A first look at how well the code runs: CPU stacks, IPC, and misses in caches, branches and TLBs.
collectors:
  pcsample: {}
  arm-pmu: {optional: true, metrics: [assess]}
  cpu-perf: {optional: true, metrics: [assess]}
exporters:
  perfetto: {}
  html: {}
  csv: {}
  sqlite: {}

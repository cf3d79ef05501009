# Where the core's time goes, and in which functions: top-down, with cache, branch and TLB metrics.
collectors:
  pcsample: {}
  arm-pmu: {optional: true, metrics: [topdown], by_function: true}
  cpu-perf: {optional: true, metrics: [topdown], by_function: true}
exporters:
  perfetto: {}
  html: {}
  csv: {}
  sqlite: {}

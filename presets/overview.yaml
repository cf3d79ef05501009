# Whatever this machine offers: CPU stacks and counters, as a trace and as tables.
collectors:
  pcsample: {}
  cpu-perf: {}
exporters:
  perfetto: {}
  csv: {}
  sqlite: {}

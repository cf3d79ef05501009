# Whatever this machine offers: CPU stacks, counters and regions, as a trace and as tables.
collectors:
  pcsample: {}
  cpu-perf: {}
  markers: {}
exporters:
  perfetto: {}
  csv: {}
  sqlite: {}

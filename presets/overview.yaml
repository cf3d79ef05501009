# Whatever this machine offers: CPU stacks, counters, regions and GPU work, as a report, a trace and tables.
collectors:
  pcsample: {}
  cpu-perf: {}
  markers: {}
  amd-gpu: {optional: true}
exporters:
  perfetto: {}
  html: {}
  csv: {}
  sqlite: {}

# CPU stacks alone, as a trace and a report.
collectors:
  pcsample: {}
exporters:
  perfetto: {}
  html: {}

# CPU stacks alone, as a trace.
collectors:
  pcsample: {}
exporters:
  perfetto: {}
  html: {}

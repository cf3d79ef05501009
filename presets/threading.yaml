# When each thread runs and waits, with the stacks of both, as a trace and as a database.
collectors:
  threads: {}
  pcsample: {}
  markers: {}
exporters:
  perfetto: {}
  html: {}
  sqlite: {}

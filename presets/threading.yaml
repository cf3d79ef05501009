# When each thread runs and waits, with the stacks of both, as a report, a trace and a database.
collectors:
  threads: {}
  pcsample: {}
  markers: {}
exporters:
  perfetto: {}
  html: {}
  sqlite: {}

# GPU kernels, copies and sensors on one time line with CPU stacks and regions.
collectors:
  pcsample: {}
  markers: {}
  amd-gpu: {}
exporters:
  perfetto: {}
  html: {}
  csv: {}
  sqlite: {}

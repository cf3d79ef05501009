# GPU kernels, copies and sensors on one time line with CPU stacks and regions.
collectors:
  # Each sample holds up the thread that feeds the GPU, so there are fewer than usual.
  pcsample: {frequency: 299}
  markers: {}
  amd-gpu: {}
exporters:
  perfetto: {}
  html: {}
  csv: {}
  sqlite: {}

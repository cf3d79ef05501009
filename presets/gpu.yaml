# GPU kernels, copies and sensors on one time line with CPU stacks and regions.
collectors:
  # Each sample holds up the thread that feeds the GPU: 38 us in one virtual machine.
  pcsample: {frequency: 299}
  markers: {}
  amd-gpu: {}
exporters:
  perfetto: {}
  html: {}
  csv: {}
  sqlite: {}

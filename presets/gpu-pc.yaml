# The instructions and source lines of GPU kernels that take the time, and all that `gpu` records.
collectors:
  pcsample:
    frequency: 299
    gpu_method: auto
  markers: {}
  amd-gpu: {}
exporters:
  perfetto: {}
  html: {}
  csv: {}
  sqlite: {}

collectors:
  amd-gpu: {}
exporters: {}

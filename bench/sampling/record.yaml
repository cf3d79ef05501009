# What perf record does: samples, and no other output.
collectors:
  pcsample: {frequency: 999, event: cpu-clock}

# What a run costs when there is nothing to record.
warmups: 2
repeats: 20
programs:
  nothing: "true"
modes:
  skopa: {skopa: hotspots, split: false}
  perf: {command: perf record -o $SKOPA_OUTPUT/perf.data --, split: false}
  perf-lean:
    command: perf record --no-bpf-event --no-buildid --no-buildid-cache -o $SKOPA_OUTPUT/perf.data --
    split: false

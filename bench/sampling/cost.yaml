# Recording sqlite3, and a text report of every function with its callers.
warmups: 0
repeats: 2
programs:
  sqlite3: {command: "sqlite3 :memory:", stdin: round.sql}
x-skopa: &skopa
  skopa: record.yaml
  after: skopa report "$SKOPA_OUTPUT" --view callers --limit 0
x-perf: &perf
  after: perf report -i "$SKOPA_OUTPUT/perf.data" --stdio --no-inline
  samples: perf script -i "$SKOPA_OUTPUT/perf.data" -F tid -G | wc -l
  lost: sed -n 's/^# Total Lost Samples. //p' "$SKOPA_LOG"
modes:
  skopa-4MiB: {<<: *skopa, options: --set collectors.pcsample.ring_size=4MiB}
  skopa-512KiB: {<<: *skopa, options: --set collectors.pcsample.ring_size=512KiB}
  perf-4MiB: &perf-4MiB
    <<: *perf
    command: perf record -z -e cpu-clock:u -F 999 --call-graph dwarf,65528 --user-callchains
      -m 4M -o $SKOPA_OUTPUT/perf.data --
  perf-inlined:
    <<: *perf-4MiB
    # perf does not wait for the addr2line that it starts, whose time counts only once it has ended.
    after: perf report -i "$SKOPA_OUTPUT/perf.data" --stdio && sleep 0.2
  perf-512KiB:
    <<: *perf
    command: perf record -z -e cpu-clock:u -F 999 --call-graph dwarf,65528 --user-callchains
      -m 512K -o $SKOPA_OUTPUT/perf.data --

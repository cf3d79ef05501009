# Every key of version 1's file for `skopa overhead`.
warmups: 2
repeats: 5
timeout: 2min
database: unused.sqlite
scratch: .
programs:
  reader:
    command: [grep, -q, "$WORD"]
    launcher: env
    stdin: overhead.yaml
    env: {WORD: reader}
    unset: [OTHER]
  other: "false"
modes:
  marks:
    skopa: hotspots
    options: -e none --set collectors.pcsample=off --set collectors.markers=on
  tool:
    command: env
    env: {TOOL: 1}
    unset: [OTHER]
    split: false
    after: "true"
    samples: echo 41
    lost: echo 2
  other:
    command: "false"

#!/bin/bash
# Every command, flag, view and preset of version 1, in a folder with these files and `marked`.
set -Eeuo pipefail
trap 'echo "commands.sh failed at line $LINENO" >&2' ERR

# has PATTERN: a line of the input matches.
has() {
    local text
    text=$(cat)
    grep -qE -- "$1" <<<"$text" || { printf "There is no '%s' in:\n%s\n" "$1" "$text" >&2 && false; }
}

# exits STATUS COMMAND...
exits() {
    local status=0
    "${@:2}" || status=$?
    ((status == $1))
}

skopa --version | has '^skopa [0-9]+\.[0-9]+\.[0-9]+'
skopa --help | has report

echo 'collectors: [markers]' >marks.yaml
skopa run -c marks.yaml -o out -e csv -q --strict -- ./marked
skopa run --config marks.yaml --output out --force --exporters none --quiet --wait-for-children \
    --set collectors.markers.on_full=block --delay 0 --duration 1h --ranks all ./marked
has 'on_full: block' <out/config.yaml
exits 7 skopa run -c marks.yaml -o seven -q -- sh -c 'exit 7'
exits 125 skopa run -c marks.yaml -o seven -- true
exits 127 skopa run -c marks.yaml -o absent -- ./absent
exits 2 skopa report out --unheard-of
exits 1 skopa report nowhere
for rank in 0 1; do
    PMIX_NAMESPACE=commands-$$ OMPI_COMM_WORLD_RANK=$rank OMPI_COMM_WORLD_SIZE=2 \
        skopa run -c marks.yaml -o job -q -- ./marked
done

skopa report out --view summary --format text | has marked
skopa report out --view regions --format csv --limit 0 | has 'launching,'
skopa report job --view regions --format json --from 0 --to 1h --ranks 1 --process marked \
    --thread 'mark*' --region named --region-scope process | has '"scope"'

# This run has nothing for these, and --help ends the command once the words before it are taken.
skopa report job --view ranks --help | has usage
skopa report out --view functions --help | has usage
skopa report out --view callers --function main --help | has usage
skopa report out --view source --source-dir . --help | has usage
skopa report out --view threads --help | has usage
skopa report out --view counters --help | has usage
skopa report out --view metrics --help | has usage
skopa report out --view region-functions --help | has usage
skopa report out --view kernels --help | has usage
skopa report out --view pc --kernel 0 --sort count --group line --help | has usage
skopa report out --view pc --sort offset --group instruction --help | has usage
skopa report out --view gpu-counters --help | has usage
skopa diff out out --fail-above 5% --min-share 2% --help | has usage
skopa run --pid $$ --help | has usage
skopa view job --ui . --port 0 --no-browser --from 0 --to 1h --ranks 1 --process marked \
    --thread marked --region named --region-scope run --help | has usage

skopa export out -c marks.yaml -e csv -o made -q
has launching <made/csv/regions.csv
skopa export job --config marks.yaml --exporters csv,dataset --output part --quiet \
    --set exporters.csv.layout=tables --from 0 --to 1h --ranks 1 --process marked \
    --thread marked --region named --region-scope thread
has scope <part/csv/regions.csv

skopa diff job --vs job --total --format csv --html diff.html --limit 0 \
    --confidence 99% --from 0 --to 1h --ranks 1 --process marked --thread marked \
    --region outer --region-scope run | has launching
has '<html' <diff.html

skopa list plugins -c marks.yaml --format csv | has '^markers,collector,'
skopa list presets --format json | has '"hotspots"'
skopa list options markers --config marks.yaml --set collectors.markers.on_full=block --format csv |
    has '^markers,on_full,.*,block'
skopa list events cpu-perf 'page-f*' | has page-faults
skopa list metrics arm-pmu --cpu neoverse-v1 | has ipc
skopa list options pcsample -c overview | has frequency
skopa list options pcsample -c hotspots | has frequency
skopa list options pcsample -c threading | has frequency
skopa list options pcsample -c assess | has frequency
skopa list options pcsample -c topdown | has frequency
skopa list options pcsample -c gpu | has frequency
skopa list options pcsample -c gpu-pc | has frequency
skopa doctor -c marks.yaml --format json | has '"markers"'
skopa doctor --config marks.yaml --set plugin_timeout=1min | has markers

skopa overhead -c overhead.yaml -d costs.sqlite --program reader --mode marks --mode 't*' \
    --repeats 1 --warmups 0 --keep kept -q --format csv | has ',marks,'
test -d kept/reader/tool
skopa overhead --config overhead.yaml --database costs.sqlite --no-run --latest --against tool \
    --quiet | has marks

skopa plugin new my-writer --exporter
has SKOPA_EXPORTER_PLUGIN <my-writer/plugin.c
skopa plugin check my.so --set title=book --timeout 1min --help | has usage

skopa-sql --print part/dataset functions | has SELECT
skopa-sql --print --spark --url file:///elsewhere part/dataset imbalance | has elsewhere
skopa-sql --print --to-parquet copy part/dataset | has copy
skopa-sql --print part/dataset kernels 2>&1 | has kernel || ((PIPESTATUS[1] == 0)) # it has none
skopa-sql --print part/dataset lines | has SELECT
skopa-sql --print part/dataset losses | has SELECT
skopa-sql --print part/dataset missing | has SELECT
skopa-sql --print part/dataset ranks | has SELECT
skopa-sql --print part/dataset regions | has SELECT
skopa-sql --print part/dataset stacks | has SELECT

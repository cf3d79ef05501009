#!/bin/sh
# test.sh SKOPA PLUGIN_FOLDER: this exporter counts as many samples as the CSV exporter writes.
set -eu
skopa=$1
export SKOPA_PLUGIN_PATH="$2"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$skopa" run --strict -c hotspots -e csv,record-counts -o "$work/out" -- \
    awk 'BEGIN { while (i < 3000000) i++ }'

written=$(tail -n +2 "$work/out/csv/samples.csv" | wc -l)
counted=$(sed -n 's/^samples \([0-9]*\).*/\1/p' "$work/out/record-counts.txt")
echo "$counted samples counted, $written written"
[ "$counted" -eq "$written" ]

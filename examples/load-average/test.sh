#!/bin/sh
# test.sh SKOPA PLUGIN_FOLDER: a run with this collector alone has its readings.
set -eu
skopa=$1
export SKOPA_PLUGIN_PATH="$2"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo 'collectors: ["load-average"]' >"$work/config.yaml"
"$skopa" run --strict -c "$work/config.yaml" -e csv -o "$work/out" -- sleep 0.2

readings=$(tail -n +2 "$work"/out/csv/*load_average_readings.csv | wc -l)
echo "$readings readings"
[ "$readings" -gt 0 ]

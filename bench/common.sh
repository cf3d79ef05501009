# shellcheck shell=bash
# What the benchmarks share. Source it, and call `prepare`.
shopt -s inherit_errexit
# shellcheck source=scripts/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../scripts/common.sh"
export LC_ALL=C.UTF-8

# prepare [TARGET...]: installs the peers and builds. It sets `stage`, puts its skopa on the PATH, and
# enters `work`, an empty folder in TMPDIR that goes when the script ends.
prepare() {
    local folder
    install_packages build test bench
    folder=$(build_folder build)
    build "$folder" -DBUILD_TESTING=ON -- "$@"
    stage=$folder/stage
    PATH=$stage/bin:$PATH
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    ((EUID != 0)) || chown 65534:65534 "$work"
    cd "$work" || exit
}

# as_user COMMAND...: root has other limits than skopa's users, so it measures as nobody.
as_user() {
    local become=()
    ((EUID != 0)) || become=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    HOME=$work "${become[@]}" "$@"
}

# calculate EXPRESSION: in awk's arithmetic.
calculate() {
    awk "BEGIN { printf \"%.10g\\n\", ($1) }"
}

# Prints the median of the numbers on its input, one to a line.
median() {
    sort -g | awk '{ all[NR] = $1 }
        END { if (!NR) exit 1; printf "%.10g\n", (all[int((NR + 1) / 2)] + all[int(NR / 2) + 1]) / 2 }'
}

# figure WHAT VALUE UNIT [RELATION TARGET]: prints a result. RELATION is <, <= or >=.
figure() {
    [[ $2 =~ ^-?[0-9.]+(e[-+]?[0-9]+)?$ ]] || die "There is no figure for: $1"
    awk -v what="$1" -v value="$2" -v unit="$3" -v relation="${4-}" -v target="${5-}" 'BEGIN {
        met = relation == "<" ? value < target : relation == "<=" ? value <= target : value >= target
        printf "%-68s %9" (value >= 1000 ? ".0f" : ".3g") " %-9s", what, value, unit
        print relation ? sprintf(" %-6s %s %s", met ? "met" : "MISSED", relation, target) : ""
    }'
}

# shellcheck shell=bash
# What the scripts share. Source it: it sets `root` to the checkout.

root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)

say() {
    printf '== %s\n' "$*" >&2
}

die() {
    printf '%s\n' "$@" >&2
    exit 1
}

# install_packages PURPOSE...: installs those packages of packages.txt that are missing.
install_packages() {
    local purpose package wanted=() missing=()
    while read -r purpose package; do
        if [[ " $* " == *" $purpose "* ]]; then
            wanted+=("$package")
        fi
    done <"$root/scripts/packages.txt"
    if ! command -v dpkg-query >/dev/null; then
        say "This system has no dpkg. It needs its own packages for: ${wanted[*]}"
        return
    fi
    for package in "${wanted[@]}"; do
        if [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) != *ii* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    say "Installing ${missing[*]}"
    local install=(apt-get install -y -qq --no-install-recommends "${missing[@]}")
    if ((EUID == 0)); then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive "${install[@]}" >/dev/null
        return
    fi
    # sudo may allow apt-get alone, and then passes no variable. So apt may ask, and must be seen.
    if ! { command -v sudo >/dev/null && sudo apt-get update -qq && sudo "${install[@]}"; }; then
        die "Packages are missing, and sudo could not install them. Ask for:" \
            "  apt-get install ${missing[*]}"
    fi
}

# build_folder NAME: prints where the build called NAME goes. Started by root, the tests run as the
# user nobody, so a checkout that nobody cannot enter is built in a place that is open to all.
build_folder() {
    if ((EUID == 0)) && ! setpriv --reuid=65534 --regid=65534 --clear-groups test -x "$root"; then
        printf '/var/cache/skopa/%s/%s\n' "$(cksum <<<"$root" | cut -d' ' -f1)" "$1"
    else
        printf '%s/%s\n' "$root" "$1"
    fi
}

# build FOLDER [CMAKE_OPTION...] [-- TARGET...]
build() {
    local folder=$1 options=()
    shift
    while (($# > 0)) && [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    say "Building in $folder"
    umask 022
    cmake -S "$root" -B "$folder" -G Ninja --log-level=NOTICE "${options[@]}" >/dev/null
    if [[ -t 1 ]]; then
        ninja -C "$folder" "${@:2}"
    else
        ninja -C "$folder" --quiet "${@:2}"
    fi
}

# install_rigs FOLDER: fetches the outside programs that some tests of that build are judged by. Call
# it before the build, which links against ROCm. They are large, so all builds share the plain one's,
# and only the plain one has the Arm guest.
install_rigs() {
    local rigs=$1/stage/tests/rigs shared rig
    shared=$(build_folder build)/stage/tests/rigs
    umask 022
    if grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then
        "$root/tests/rigs/arm/install" "$shared/arm"
    else
        say "This is not Debian 12: tests in the Arm guest will be skipped."
    fi
    if ! command -v micromamba >/dev/null; then
        say "micromamba is not on the PATH: tests that need Perfetto, NVTX, DuckDB, Python 3.12 or ROCm 6 will be skipped."
        return
    fi
    for rig in perfetto nvtx python duckdb amd; do
        "$root/tests/rigs/$rig/install" "$shared/$rig"
    done
    for rig in perfetto/{ui,engine,installed} nvtx python duckdb amd/rocm6; do
        if [[ ! -e $rigs/$rig ]]; then
            mkdir -p "$(dirname -- "$rigs/$rig")"
            ln -sfn "$shared/$rig" "$rigs/$rig"
        fi
    done
}

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
    ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}

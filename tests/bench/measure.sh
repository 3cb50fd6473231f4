# What the benchmarks share. They use build/vlot, or $VLOT, and the data in $VLOT_DATA or ../shared/data.
# shellcheck shell=bash disable=SC2034 # the scripts that source this use the variables

root=$(cd "$(dirname "$0")/../.." && pwd)
bench=$root/tests/bench
vlot=${VLOT:-$root/build/vlot}
data=${VLOT_DATA:-$root/../shared/data}
[[ -d $data ]] || { echo "there is no $data; set VLOT_DATA" >&2 && exit 2; }
data=$(cd "$data" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 2

bengali=$data/translation/bn-en
heavy=$data/translation/de-en-heavy
hiero=(--glue "$bengali/glue.scfg" --max-span 12 --pass-through --lm "$bengali/lm.arpa.gz")

# measure OUTPUT COMMAND... sets `seconds` of CPU, `elapsed` and `megabytes`, from the best of three
# runs. A run of over 20 seconds is not repeated. Standard input is the file $input, if that is set.
measure() {
    local output=$1 TIMEFORMAT='%3U %3S %3R'
    shift
    : >runs
    for _ in 1 2 3; do
        { time env time -f %M -o memory "$@" <"${input:-/dev/null}" >"$output" 2>messages; } 2>clocks ||
            (($? == 3)) || { cat messages >&2 && echo "failed: $*" >&2 && exit 1; }
        awk -v memory="$(tail -n 1 memory)" '{ printf "%.3f %.3f %.0f\n", $1 + $2, $3, memory / 1024 }' clocks >>runs
        awk '$3 > 20 { exit 1 }' clocks || break
    done
    read -r seconds elapsed megabytes < <(sort -g runs)
}

ratio() {
    awk -v over="$1" -v under="$2" 'BEGIN { printf((over >= 20 * under ? "%.0f" : over >= 2 * under ? "%.1f" : "%.2f"), over / under) }'
}

# Each job is a function. Those named in the arguments are run, or else all.
run_jobs() {
    local job jobs=("${@:2}")
    ((${#jobs[@]} > 0)) || read -ra jobs <<<"$1"
    for job in "${jobs[@]}"; do "job_$job"; done
}

#!/bin/sh
# Train a map on each data file, and keep its report, its model and each row's cluster.
#
#     sh scripts/batch.sh results datasets/iris.arff datasets/glass.arff
#
# A file that is refused does not stop the others; the script then exits with 2.
set -u

if [ $# -lt 2 ]; then
    echo "usage: $0 FOLDER DATA..." >&2
    exit 2
fi
results=$1
shift
mkdir -p "$results" || exit 2

status=0
for data in "$@"; do
    name=$results/$(basename "$data")
    complearn som --width 3 --height 2 \
        --output "$name.report.json" --save "$name.model.json" --assignments "$name.rows.csv" \
        -- "$data"
    code=$?
    case $code in
        0) echo "$data: $name.report.json" ;;
        2) status=2 ;;     # Bad input, and complearn has said what is wrong.
        *) exit "$code" ;; # Interrupted, or a bug.
    esac
done
exit "$status"

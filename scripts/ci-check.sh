#!/bin/sh
# A CI step: fail if a saved result has moved, and leave JUnit XML for the CI server to show.
#
#     sh scripts/ci-check.sh BASELINES [JUNIT_FILE]
#
# BASELINES is a folder of reports, committed beside the data. Run this from the folder in which
# they were made.
set -u

baselines=${1:?usage: $0 BASELINES [JUNIT_FILE]}
junit=${2:-complearn-check.xml}

complearn check "$baselines" --junit "$junit"
code=$?
if [ "$code" -eq 1 ]; then
    echo "If these changes are meant, accept them with: complearn check --update $baselines" >&2
fi
exit "$code"

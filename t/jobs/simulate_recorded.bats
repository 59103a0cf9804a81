#!/usr/bin/env bats
# A replay beside what a real Slurm did with 300 jobs. One job that starts a second later changes
# the rest of a crowded schedule, so the bounds are about those between two runs of Slurm itself.
# shellcheck disable=SC2154  # the loaded file sets the variables

load ../support/helpers

# compare OPTION...: leaves report.json, and the waits job by job in waits.json.
compare() {
    local site=$fixtures/recorded-schedule
    rsimulate --cluster "$site/slurm.conf" --site="$site"/{events,assoc,qos,reservations}.txt "$@" \
        --agreement-file report.json -o replayed.json "$site/sacct.txt" 2>said
    rconvert -o recorded.json "$site/sacct.txt"
    python3 "$top/t/support/wait_agreement.py" recorded.json replayed.json | tee waits.json
}

@test "the site's rules give back Slurm's waits by job, partition and account, and its use" {
    need python3
    compare
    run -1 grep warning said
    jq -e '.jobs == 300 and .correlation > 0.75' waits.json
    jq -e '.waits.all | .[0] == 163.2 and (.[1] / .[0] - 1 | fabs) < 0.1' waits.json
    jq -e '[.waits[] | .[1] / .[0]] | length == 7 and min > 0.7 and max < 1.3' waits.json
    jq -es '[.[0].utilisation - .[1].utilisation, .[0].gpu_utilisation - .[1].gpu_utilisation | fabs] | max < 0.05' report.json
}

@test "EASY in order of arrival misses what fair share does to the accounts" {
    need python3
    compare --policy easy --order arrival
    jq -e '.jobs == 300 and .correlation < 0.7' waits.json
    jq -e '.waits | .physics[1] > 2 * .physics[0] and .biology[1] < 0.6 * .biology[0]' waits.json
}

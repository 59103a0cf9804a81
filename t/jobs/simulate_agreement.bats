#!/usr/bin/env bats
# The report that sets a replay beside the recorded schedule.
# shellcheck disable=SC2154  # run sets stderr

load ../support/helpers

# job ID PARTITION SUBMIT START RUNTIME CORES [MEMBERS]
job() {
    printf '{"rjob":1,"id":"%s","partition":"%s","submit":%s,"start":%s,"runtime":%s,"cores":%s%s}\n' "${@:1:6}" "${7-}"
}

# On 4 cores the replay starts these at 0, 100, 100 and 200.
four_jobs() {
    {
        job 1 big 0 50 100 4
        job 2 small 10 150 50 2
        job 3 small 20 210 50 1
        job 4 big 200 260 10 4
    } >jobs.json
}

one_node() {
    printf '%s\n' 'NodeName=n1 CPUs=4 Sockets=1 CoresPerSocket=4 RealMemory=1000' \
        'PartitionName=big Nodes=n1 Default=YES' 'PartitionName=small Nodes=n1' >slurm.conf
}

@test "the report has the recorded and replayed waits of each partition, and the use until the last arrival" {
    four_jobs
    rsimulate --procs 4 --agreement-file report.csv jobs.json >replay.json 2>said
    diff - report.csv <<END
partition,schedule,jobs,wait_mean,wait_p50,wait_p90,utilisation,gpu_utilisation
,recorded,4,110,100,175,0.625,
,replayed,4,42.5,40,87,0.6875,
big,recorded,2,55,55,59,,
big,replayed,2,0,0,0,,
small,recorded,2,165,165,185,,
small,replayed,2,85,85,89,,
END
    [ ! -s said ]
    same replay.json <(rsimulate --procs 4 jobs.json)
}

@test "a slurm.conf brings the report unasked, and so does --agreement" {
    four_jobs
    one_node
    run -0 --separate-stderr rsimulate --cluster slurm.conf jobs.json
    [[ $stderr == *'with policy=slurm order=priority predictor=requested:'*'(all)'*recorded*62.5%*small*replayed* ]]
    run -0 --separate-stderr rsimulate --procs 4 --agreement jobs.json
    [[ $stderr == *'policy=easy'*'(all)'*recorded*62.5%*replayed*68.8%* ]]
}

@test "whatever is changed, the record is compared with the unchanged machine and trace" {
    four_jobs
    job 5 big 1300000 1300000 10 1 >>jobs.json
    one_node
    echo 'NodeName=later CPUs=4 State=FUTURE' >>slurm.conf
    rsimulate --cluster slurm.conf --agreement-file plain.json jobs.json >/dev/null 2>&1
    is 5 "jq -s '.[1].jobs' plain.json"
    for change in '--add 3*n1' '--add n1 --remove n1' '--load 2' '--load 1,2' '--repeat 2' '--policy slurm,fcfs'; do
        read -ra words <<<"$change"
        rsimulate --cluster slurm.conf "${words[@]}" --agreement-file changed.json jobs.json >/dev/null 2>&1
        same plain.json changed.json
        rm changed.json
    done
}

@test "a hold is no wait, and a job that the replay rejects is in neither schedule" {
    {
        job 1 big 0 530 10 1 ',"eligible":500'
        job 2 big 0 9000 10 64
    } >jobs.json
    run -0 --separate-stderr rsimulate --procs 4 --agreement --agreement-file report.json jobs.json
    [[ $stderr == *'less 1 that the replay rejects'* ]]
    is '[[1,30],[1,0]]' "jq -cs '.[:2] | map([.jobs, .wait_mean])' report.json"
}

@test "the use of GPUs is compared too" {
    one_node
    sed -i '1s/$/ Gres=gpu:2/' slurm.conf
    {
        job 1 big 0 50 100 1 ',"gpus":1'
        job 2 big 100 100 1 1
    } >jobs.json
    rsimulate --cluster slurm.conf --agreement-file report.json jobs.json >/dev/null 2>&1
    is '[0.25,0.5]' "jq -cs '.[:2] | map(.gpu_utilisation)' report.json"
}

@test "a job uses no cores while it is suspended, and all that it had before it is cut off" {
    {
        job 1 big 0 0 10 1 ',"end":90'
        job 2 big 0 0 50 1 ',"limit":20'
        job 3 big 100 100 1 1
    } >jobs.json
    is '[0.3,0.15]' "rsimulate --procs 2 --agreement-file - -o replay.json jobs.json 2>/dev/null |
        jq -cs '.[:2] | map(.utilisation)'"
    run -2 rsimulate --procs 2 --agreement-file - jobs.json
    [[ $output == *'--agreement-file - needs -o'* ]]
}

@test "the percentiles of long waits are within 0.2% of those of rmetrics" {
    awk 'BEGIN { for (i = 1; i <= 999; i++) print i, i * 10, (i * i * 7919) % 3000017, 600, 1 + i % 4 }' |
        while read -r id submit wait runtime cores; do
            job "$id" big "$submit" $((submit + wait)) "$runtime" "$cores"
        done >jobs.json
    rsimulate --procs 4 --agreement-file report.json -o replay.json jobs.json
    { rmetrics --json jobs.json && rmetrics --json replay.json; } >exact.json
    jq -en --slurpfile ours report.json --slurpfile exact exact.json '
        [(0, 1) as $row | ("wait_mean", "wait_p50", "wait_p90") as $key | $ours[$row][$key] / $exact[$row][$key]] |
        min > 0.998 and max < 1.002'
}

@test "a trace without start times has no report" {
    one_node
    echo '{"rjob":1,"id":"1","submit":0,"runtime":5,"cores":1}' >jobs.json
    run -0 --separate-stderr rsimulate --cluster slurm.conf jobs.json
    [[ $output == *'"start":0'* && $stderr != *recorded* ]]
    run -2 rsimulate --procs 4 --agreement jobs.json
    [ "$output" = 'rsimulate: jobs.json: has no start times to compare the replay with' ]
}

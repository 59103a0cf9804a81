#!/usr/bin/env bats
# What Slurm up to 26.05 says of jobs: SLUIDs, states, TRES, steps with limits and resized jobs.
# shellcheck disable=SC2016  # pipelines expand their own variables
# shellcheck disable=SC2030,SC2031  # each test exports for itself
# shellcheck disable=SC2154  # helpers.bash sets the variables

load ../support/helpers

new=$data/slurm/26.05

# listing NAME STATE [LINE...]: a job as scontrol -d prints it, with the lines after its name.
listing() {
    local line
    echo "JobId=7 JobName=$1"
    for line in "${@:3}" 'UserId=ann(1000) GroupId=lab(1000)' "JobState=$2 Reason=None" \
        'SubmitTime=2026-03-01T10:00:00' 'NodeList=n1' 'NumNodes=1 NumCPUs=2' \
        '  Nodes=n1 CPU_IDs=0-1 Mem=100 GRES=gpu:1(IDX:3)' 'MinCPUsNode=1' 'Features=ib|opa DelayBoot=00:00:00'; do
        echo "   $line"
    done
    echo
}

rows() {
    printf '%s\n' "$@" >in
}

# within FILE: the job as a process with that environment sees it.
within() {
    local variables
    mapfile -t variables < <(grep -v ^SLURM_CONF= "$1")
    env -i "${variables[@]}" "$(command -v rdiscover)" --job
}
export -f within

@test "a job's name ends at the next field, known or not" {
    listing 'run N=4' RUNNING SLUID=s0123456789ABC HetJobIdSet=7-8 >in
    is 'run N=4' 'rconvert in | jq -r .attrs.name'
    is 'run N=4' '{ tr -s " \n" " " <in; echo; } | rconvert | jq -r .attrs.name'
    listing 'a SLUID=b' RUNNING Novel=1 >in
    is 'a SLUID=b' 'rconvert in | jq -r .attrs.name'
}

@test "an unknown key among a node's details does not hide its GPUs" {
    listing x RUNNING | sed 's/ GRES=/ Novel=1&/' >in
    is 3 'rls --ids gpu in'
}

@test "a job in an unknown state is refused by name, and one that is expedited holds nothing" {
    listing x MIGRATING >in
    fails 2 'job 7: *"MIGRATING"' 'rls in'
    echo '{"jobs":[{"job_id":7,"job_state":["COMPLETED","MIGRATING"]}]}' >in
    fails 2 'job 7: *"MIGRATING"' 'rls in'
    echo '{"jobs":[{"job_id":7,"state":{"current":["MIGRATING"]},"time":{"start":5,"elapsed":5}}]}' >in
    fails 2 '"MIGRATING"' 'rconvert in'
    listing x EXPEDITING >in
    is 0 'rls --count node in'
}

@test "a job in JSON that has GPUs or shares of them, and does not say where, is refused" {
    local tres
    for tres in gpu:a100=1 shard=1 mps=50; do
        echo '{"jobs":[{"job_id":7,"job_state":"RUNNING","tres_alloc_str":"cpu=1,gres/'$tres'",
            "job_resources":{"nodes":"n1","allocated_nodes":{"0":{"cpus":1}}}}]}' >in
        fails 2 'gres_detail does not cover' 'rls in'
    done
}

@test "GPUs for each task are read in every spelling of SLURM_TRES_PER_TASK" {
    export SLURM_JOB_ID=7 SLURM_JOB_NODELIST='n[1-2]' SLURM_JOB_CPUS_PER_NODE='8(x2)'
    export SLURM_NTASKS=6 SLURM_NTASKS_PER_NODE=3 SLURM_TRES_PER_TASK
    for SLURM_TRES_PER_TASK in gres/gpu=2 cpu=4,gres/gpu:a100=2 cpu:4,gres/gpu:2 gres:gpu:a100:2 \
        gres/gpu=2,gres/gpu:a100=2 gres/gpu:a100=1,gres/gpu:v100=1 gres/gpu=2,gres/gpumem=9,license/gpu=5; do
        is 12 'rdiscover --job | rls --count gpu'
    done
    SLURM_TRES_PER_TASK=cpu=2
    is 0 'rdiscover --job | rls --count gpu'
}

@test "the epilogue on nodes that a job gives up has those nodes, and never too many CPUs" {
    export SLURM_JOB_ID=7 SLURM_JOB_NODELIST='n[3-4]' SLURM_JOB_CPUS_PER_NODE='8,6(x3)'
    fails 2 'covers 4 nodes' 'rdiscover --job'
    export SLURM_SCRIPT_CONTEXT=epilog_slurmd
    is 'n[3-4]' 'rdiscover --job | rls --hosts'
    is 12 'rdiscover --job | rls --count pu'
    SLURM_JOB_CPUS_PER_NODE='8(x2),6,2'
    fails 0 '2 to 8 of its CPUs' 'rdiscover --job -o set.json'
    is 4 'rls --count pu set.json'
}

@test "a step with a time limit is no job, whichever column shows that it is a step" {
    local column
    for column in User Partition Group QOS; do
        rows "$column|JobName|State|Start|End|Timelimit|NCPUS" 'a|first|COMPLETED|100|200|00:05:00|2' \
            '|solve|COMPLETED|110|190|00:02:00|2' 'b|second|COMPLETED|100|200|00:05:00|2'
        is $'first\nsecond' 'rconvert --from sacct in | jq -r .name'
    done
}

@test "a job has its GPUs' types, its billing and its other TRES, and no GPU counts twice" {
    rows 'JobID|State|Start|End|ReqTRES|AllocTRES' \
        '1|COMPLETED|100|200||billing=40,cpu=8,license/x=1,gres/gpu:a100=2,gres/gpu=2' \
        '2|COMPLETED|100|200||cpu=8,gres/gpu:v100=1,gres/gpu:a100=2' \
        '3|COMPLETED|100|200||cpu=8,gres/gpu:a100=2,gres/gpu=4' \
        '4|COMPLETED|100|200|billing=1,cpu=1|' '5|PENDING|Unknown|Unknown|billing=3,cpu=3|'
    is '[2,"a100",40,"gres/gpu:a100=2,license/x=1"]
[3,"a100,v100",null,"gres/gpu:a100=2,gres/gpu:v100=1"]
[4,null,null,"gres/gpu:a100=2"]
[0,null,null,null]
[0,null,3,null]' 'rconvert in | jq -c "[.gpus, .gpu_type, .billing, .tres]"'
    same <(rconvert in) <(rconvert --to csv in | rconvert)
}

@test "stored jobs keep their TRES, and values of their own under the same keys" {
    same "$top/t/samples/rjob-1-tres.json" <(rconvert "$top/t/samples/rjob-1-tres.json")
    rows '{"rjob":1,"id":"1","billing":"physics","tres":{"cpu":4},"constraints":["ib"]}' '{"rjob":1,"id":"2","billing":-5}'
    same in <(rconvert in)
}

@test "another program's column called billing is read only if it is mapped" {
    rows job_id,start_time,end_time,cpus,billing,cost 1,100,200,4,physics,7
    is null 'rconvert in | jq .billing'
    is 7 'rconvert --map billing=,cost=billing in | jq .billing'
}

@test "constraints may hold sacct's delimiter, and are unknown where a comment could have it" {
    rows 'JobID|Constraints|State|Start|End|NCPUS|JobName' '1|ib|opa|COMPLETED|100|200|2|a|b'
    is '["ib|opa","a|b"]' 'rconvert in | jq -c "[.constraints, .name]"'
    rows 'JobID|Comment|Constraints|State|Start|End|NCPUS' '1|x|y|ib|COMPLETED|100|200|2' '2|x|ib|COMPLETED|100|200|2'
    is $'null\n"ib"' 'rconvert in | jq .constraints'
}

@test "the documented sacct commands give the size of a job that never started" {
    local columns name header row
    rows 'JobID|State|Start|End|NCPUS' '1|COMPLETED|100|200|2'
    run -2 rmetrics --by user in
    for columns in "${output##* -o }" "$(grep -oP '^ +-o \K[A-Za-z,]+' "$top/doc/slurm.md" | paste -sd,)"; do
        header='' row=''
        for name in ${columns//,/ }; do
            header+="|$name"
            case $name in
            JobID) row+='|1' ;;
            State) row+='|PENDING' ;;
            NCPUS) row+='|0' ;;
            ReqTRES) row+='|cpu=4,gres/gpu=2' ;;
            *) row+='|' ;;
            esac
        done
        rows "${header#|}" "${row#|}"
        is '[4,2]' 'rconvert in | jq -c "[.cores, .gpus]"'
    done
}

@test "the completion log counts each stretch of a resized job once, at its size" {
    stretch() {
        echo "JobId=7 UserId=ann(1) GroupId=lab(1) Name=x JobState=$1 Partition=p TimeLimit=30 StartTime=$2 EndTime=$3" \
            "NodeList=n1 NodeCnt=1 ProcCnt=$4 WorkDir=/ ReservationName= SubmitTime=1000 EligibleTime=1000 ExitCode=0:0"
    }
    { stretch RESIZING 1100 1100 8 && stretch RESIZING 1300 1300 4 && stretch COMPLETED 1300 1350 2; } >in
    fails 0 'job 7 was resized*sacct -D' 'cat in in | rconvert -o jobs.json'
    is $'[1000,null,null,8]\n[1100,1100,200,4]\n[1300,1300,50,2]' 'jq -c "[.submit, .start, .runtime, .cores]" jobs.json'
}

@test "slurmstepd's timed messages are warnings, wherever they fall in a gather" {
    local message set
    set=$(echo n1 | rconvert | jq -c --arg note "$(printf %01500d 0)" '.attrs.note = $note')
    for message in '[2026-03-01T10:00:00.477] error: task "a" failed' '[Mar 01 10:00:00] error: no folder' \
        '[2026-03-01T10:00:00] done with job'; do
        rows "0: $message" "0: ${set:0:1024}" "0: $message" "0: ${set:1024}" "1: $message"
        is n1 'runion in 2>said | rls --hosts'
        [ "$(grep -cF "$message" said)" = 3 ]
        rows "$message" "$set" "$message"
        is n1 'runion in 2>said | rls --hosts'
        rows "0: $message"
        fails 2 'no task wrote a set; 0 said: ' 'runion in'
    done
}

@test "Slurm 26.05's listings agree on the running jobs, their names and their GPUs" {
    need_data
    local file
    for file in "$new"/03-busy/{job-d.txt,job-do.txt,job.json.zst,squeue.json.zst,squeue-v42.json.zst,squeue-v45.json.zst}; do
        rconvert "$file" >jobs.json
        is 17 'wc -l <jobs.json'
        is $'plain\ntwo words' 'jq -rs "sort_by(.job | tonumber)[:2][].attrs.name" jobs.json'
        is $'12\n13' 'jq -r "select(.attrs.het_job == \"12\").job" jobs.json | sort'
        is $'1\n1\n1\n1' 'jq -c "select(.job == \"14\" or .job == \"16\")" jobs.json | rsplit --by node | rls --count gpu'
    done
}

@test "Slurm 26.05's suspended, requeued and shrunk jobs hold what they have left" {
    need_data
    local file
    for file in "$new"/04-states/{job-d.txt,job.json.zst,squeue.json.zst}; do
        rconvert "$file" >jobs.json
        is '["suspended",null,["memory"]]' 'jq -c "select(.job == \"7\") | [.attrs.job_state, (.nodes[] | .holds, (.counts | keys))]" jobs.json'
        is c1 'jq -r "select(.job == \"1\" or .job == \"17\" or .job == \"18\").nodes[].hosts" jobs.json'
    done
    is c2 "within $new/04-states/1.c2.epilog_slurmd.env | rls --hosts"
    is 2 "within $new/04-states/1.c2.epilog_slurmd.env | rls --count pu"
}

@test "Slurm 26.05's scripts and steps know the GPUs that were asked for each task" {
    need_data
    local file
    for file in "$new"/03-busy/env/{14,16}.{batch,step.g4,step.g5}.env; do
        is $'1\n1' "within $file | rsplit --by node | rls --count gpu"
    done
}

@test "Slurm 26.05's accounting gives the same 28 attempts as a table and as JSON" {
    need_data
    local file
    local figures='jq -c "[.id, .start, .runtime, .cores, .gpus, .gpu_type, .billing, .tres]" | sort'
    for file in "$new"/05-accounting/sacct-{all.txt,v42.json.zst,v45.json.zst}; do
        is 28 "rconvert $file | wc -l"
        is "$(bash -c "rconvert $new/05-accounting/sacct-all.txt | $figures")" "rconvert $file | $figures"
    done
    for file in "$new"/05-accounting/sacct-{all.txt,doc.txt,v45.json.zst}; do
        rconvert "$file" >jobs.json
        is $'3\n137' 'jq "select(.id == \"25\" or .id == \"26\").exit_code" jobs.json'
        is $'[6,84]\n[4,4]' 'jq -c "select(.id == \"1\") | [.cores, .runtime]" jobs.json'
        is '[1,"a100",2]' 'jq -c "select(.id == \"5\") | [.gpus, .gpu_type, .billing]" jobs.json'
    done
    for file in "$new"/05-accounting/step-limit-*.txt; do
        is steplim "rconvert $file | jq -r .name"
    done
    is $'[8,0]\n[4,2]' "rconvert $new/06-waiting/sacct.json.zst | jq -c 'select(.id == \"37\" or .id == \"39\") | [.cores, .gpus]'"
}

@test "Slurm 26.05's srun gives the sets of the tasks that wrote one" {
    need_data
    is "$(grep -c '"rset":1' "$new/07-srun/chdir.txt")" "rconvert $new/07-srun/chdir.txt 2>said | wc -l"
    grep -q "0 said: .*couldn't chdir" said
    run -2 runion "$new/07-srun/noexec.txt"
    [[ $output = *'no task wrote a set; 0 said: '*execve* ]]
}

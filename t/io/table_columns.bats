#!/usr/bin/env bats
# Which tables are of jobs and of nodes, and what their columns are called. See rsets-formats(7).

load ../support/helpers

table() {
    printf '%s\n' "$@" >table
}

# gives EXPECTED FILTER [OPTION...]: what jq makes of each job of the table, on one line.
gives() {
    is "$1" "rconvert ${*:3} table 2>warnings | jq -c '$2' | paste -sd' '"
}

# counts EXPECTED TYPE [OPTION...]
counts() {
    is "$1" "rls --count $2 ${*:3} table"
}

@test "a trace with the usual names for times and sizes needs no map" {
    table job_id,user,node_num,gpu_num,cpu_num,state,submit_time,start_time,end_time,duration,queue,gpu_time \
        'a7,u1,2,16,128,FAILED,1970-01-02 08:00:00+08:00,1970-01-02 08:00:30+08:00,1970-01-02 08:02:10+08:00,130,30,2080.0'
    is '{"rjob":1,"id":"a7","user":"u1","state":"failed","submit":86400,"start":86430,"end":86530,"runtime":100,"cores":128,"nodes":2,"gpus":16}' \
        'rconvert table'
}

@test "a table is sacct's or Batsim's only if their reader would lose nothing by it" {
    table job_id,job_name,user,state,submit_time,elapsed,ncpus,ngpus 1,x,u1,FAILED,10,00:01:00,4,2
    gives '["x",10,60,4,2]' '[.name, .submit, .runtime, .cores, .gpus]'
    table job_id,submission_time,waiting_time,execution_time,num_gpus 1,10,5,60,2
    gives '[15,75,2]' '[.start, .end, .gpus]'
    table JobID,Submit,Start,End,gpus 1,10,20,30,2 1.batch,20,20,30,2
    gives '["1",2]' '[.id, .gpus]'
}

@test "a table of jobs whose times are not found names --map" {
    local header
    for header in job_id,user,state,t0,t1 JobID,User,State,t0,t1; do
        table "$header" 1,u1,FAILED,10,70
        fails 2 "table:1:1: no column is known to hold a job's times*--map" 'rconvert table'
        gives '["u1","failed",60]' '[.user, .state, .runtime]' --map t0=start,t1=end
    done
}

@test "a column that seems to hold a missing time or size is named in a warning" {
    table id,submit,runtime,cores,gpu,wall_limit,colour 1,0,5,4,2,60,red
    fails 0 'table: not read: gpu, wall_limit; name a column with --map' 'rconvert table'
    is '[2,null]' "rconvert --map gpu=gpus,wall_limit= table | jq -c '[.gpus, .limit]'"
}

@test "pods are jobs, in the units that their headings give" {
    table name,cpu_milli,memory_mib,num_gpu,pod_phase,creation_time,deletion_time,scheduled_time \
        p1,1500,1024,1,Succeeded,0,100,40 p2,4000,2,0,Pending,50,70,
    fails 2 "no column is known to hold a job's times*--map" 'rconvert table'
    gives '["p1",1.5,1073741824,1,"completed",60] ["p2",4,2097152,0,"pending",null]' \
        '[.id, .cores, .memory, .gpus, .state, .runtime]' \
        --map name=id,creation_time=submit,scheduled_time=start,deletion_time=end,pod_phase=state
}

@test "--map gives units, and an unknown status is unknown" {
    table job_name,status,start_time,end_time,plan_cpu,plan_mem,plan_gpu j1,Terminated,100.0,160.0,600.0,0.5,50.0
    gives '[6,536870912,0.5,60,null]' '[.cores, .memory, .gpus, .runtime, .state]' \
        --map plan_cpu=cores:percent,plan_mem=memory:GiB,plan_gpu=gpus:percent
    [[ $(<warnings) = *'status "Terminated" is no state'* ]]
}

@test "an export of Slurm's database has placeholders, minutes and lists" {
    table id_job,nodelist,cpus_req,state,timelimit,time_submit,time_start,time_end \
        "1,\"['a1', 'b2']\",8,3,90,1600000000,1600000010,1600000070" '2,[],4,4,4294967295,1600000000,0,1600000005'
    fails 2 '"3" is no state*--map state=' 'rconvert --map timelimit= table'
    gives '["a1,b2",8,5400,60] [null,4,null,null]' '[.hosts, .cores, .limit, .runtime]' --map state=,timelimit=limit:min
}

@test "a queue's expected times are not taken for what happened" {
    table 'JOBID|STATE|SUBMIT_TIME|START_TIME|END_TIME|CPUS' '1|PENDING|10|500|900|4' '2|RUNNING|10|20|900|4'
    gives '[null,null] [20,null]' '[.start, .end]'
}

@test "--map holds for every part of a long table, and under a repeated header" {
    { echo 'Report;;' && echo 'Nr;Von;Dauer, s' && seq 9000 | sed 's/$/;0;2/'; } >one
    cat one one >table
    is 36000 "rconvert --map 'nr=id,von=start,Dauer, s=runtime' table 2>/dev/null | jq -s 'map(.runtime) | add'"
}

@test "a faulty map is an error that says how to mend it" {
    table id,submit,runtime,procs 1,0,5,4
    fails 2 'no column "prosc"; did you mean procs?' 'rconvert --map prosc=cores table'
    fails 2 'no column "x"; the header has id, submit, runtime, procs' 'rconvert --map x=cores table'
    fails 2 'unknown name "coers"; did you mean cores?' 'rconvert --map procs=coers table'
    fails 2 'cores is in milli or percent, not "MiB"' 'rconvert --map procs=cores:MiB table'
    fails 2 'two columns are given the name cores' 'rconvert --map procs=cores,id=cores table'
    fails 2 '"procs" is not THEIRS=OURS' 'rconvert --map procs table'
    table sn,accel n1,4
    fails 2 'no column "snn"; did you mean sn?' 'rls --map snn=host table'
    fails 2 'unknown name "gpu"; did you mean gpus?' 'rls --map sn=host,accel=gpu table'
    fails 2 '--map: no input is a table' 'echo n1 | rls --map sn=host'
}

@test "rows that are no jobs are passed over, and a job may be called sum" {
    table '| name | submit | runtime |' '|---|---|---|' '| sum | 0 | 5 |' '# later' '| - | n/a | - |' '| b | 1 | 6 |' '| Total: | | 11 |' 'Exported by hand'
    gives '["sum",5] ["b",6]' '[.name, .runtime]'
    is 2 "grep -c 'is no job' warnings"
}

@test "a table of nodes gives hosts, counts and attributes" {
    table 'Our nodes' '' 'Name,CPUs,Cores,GPUs,GPU type,Memory (GiB),Rack,State' 'n[1-2],64,32,8,a100,512,r1,idle' \
        n3,16,16,0,,64,r2,drain
    is 'n[1-3]' 'rls --hosts table'
    counts 144 pu
    counts 80 core
    counts 16 gpu
    counts $((1088 << 30)) memory
    is 'n[1-2]' "rfilter model=a100 table | rls --hosts"
    is n3 'rfilter rack=r2 table | rfilter available=false | rls --hosts'
}

@test "--map names the columns of a table of nodes" {
    table sn,cpu_milli,memory_mib,gpu,model a1,32000,1024,0, a2,96000,2048,8,T4
    fails 2 --map 'rls table'
    counts 8 gpu --map sn=host,gpu=gpus
    counts 128 pu --map sn=host,gpu=gpus
    counts $((3 << 30)) memory --map sn=host,gpu=gpus
    is a2 'rfilter card=T4 --map sn=host,model=attrs.card table | rls --hosts'
}

@test "what a table of nodes has no figure for is unknown, not none" {
    table host,cpus,gpus n1,4,2 n2,4,'#N/A'
    fails 2 'n2*gpu is unknown' 'rls --count gpu table'
    table host,cpus n1,4
    fails 2 'n1*gpu is unknown' 'rls --count gpu table'
    table host,gpus n1,4
    fails 2 'n1*core' 'rls --count core table'
    table host,rack n1,r1
    is n1 'rfilter rack=r1 table | rls --hosts'
    fails 2 'only its name is known' 'rls --count gpu table'
}

@test "a doubtful figure of a node is refused" {
    table 'NODELIST|CPUS|MEMORY|GRES' 'n[1-2]|4|1024|gpu:t4:2'
    fails 2 'table:2:10: MEMORY "1024" has no unit*MEMORY=memory:MiB' 'rls --from node-table table'
    counts 4 gpu --map MEMORY=memory:MiB
    table host,gpus n1,1.5
    fails 2 'gpus "1.5" is not a whole number' 'rls table'
    table host,gpus n1,2 'n[1-2],4'
    fails 2 'table:3:1: n1: an earlier row gives it other resources' 'rls table'
}

@test "a table of nodes can be allocated from, and replayed on beside a mapped trace" {
    table host,cpus,gpus 'n[1-2],4,2'
    is 2 'ralloc gpu=2 table | rls --count gpu'
    printf '%s\n' nr,submit,runtime,cores,gpus 1,0,10,1,2 2,0,10,1,2 3,0,10,1,2 >trace
    is '0 0 10' "rsimulate --cluster table --map nr=id trace | jq .start | paste -sd' '"
}

@test "--map serves rannotate --table" {
    table Gerät,Standort n1,Keller
    is n1 'echo n1 | rannotate --table table --map Gerät=host,Standort=site | rfilter site=Keller | rls --hosts'
    fails 2 'no header row*--map THEIRS=host' 'echo n1 | rannotate --table table'
    fails 2 'did you mean Standort?' 'echo n1 | rannotate --table table --map Gerät=host,Standrot=site'
}

@test "a row that holds the word node is no header" {
    table host,kind,cpus n1,node,4 n2,host,4
    counts 8 pu
}

@test "a table with semicolons whose first column is empty is no trace of comments" {
    table ';id;submit;runtime' ';1;2026-03-17 10:00;5'
    gives 5 .runtime
}

@test "the tables of squeue and qstat are not taken for sacct's" {
    table 'JOBID|USER|STATE' '1|u1|RUNNING'
    fails 2 'squeue --json' 'rconvert table'
    table 'Job id   Name User Time Use S Queue' '-------- ---- ---- -------- - -----' '1.head   a    u1   00:00:01 R work'
    fails 2 'accounting log' 'rconvert table'
}

@test "a table that only mentions hosts or names is not one of nodes" {
    table 'JOBID|USER|STATE|NODELIST' '7|u1|RUNNING|n1'
    fails 2 'squeue --json' 'rls table'
    table name,gpus 'NVIDIA A100,8'
    fails 2 'no known format' 'rls table'
    table partition,nodes,cpus batch,12,768
    fails 2 'no known format' 'rls table'
}

@test "Slurm's columns beside a NODELIST are not taken for each node's own" {
    table 'NODELIST|CPUS|USER' 'n[1-2]|8|u1'
    fails 2 'squeue --json' 'rls table'
    table 'USER|STATE|NODELIST' 'u1|RUNNING|n1'
    fails 2 'squeue --json' 'rls table'
    table 'REASON|USER|TIMESTAMP|NODELIST' 'fan|root|2026-03-02T10:00:00|n1'
    fails 2 'sinfo -N --json' 'rls table'
    table 'NODELIST|CPUS' 'n[1-2]|8'
    fails 2 'sinfo -N --json' 'rls table'
    counts 16 pu --from node-table
}

@test "squeue's expected times need a state, which may be a short one" {
    table 'JOBID|ST|SUBMIT_TIME|START_TIME|END_TIME' '1|PD|10|500|900' '2|R|10|20|900'
    gives '[null,null] [20,null]' '[.start, .end]'
    table 'JOBID|SUBMIT_TIME|START_TIME|END_TIME' '1|10|500|900'
    fails 2 'only expected*--map JOBID=id' 'rconvert table'
    gives 400 .runtime --map JOBID=id
}

@test "a node is unavailable if its state says so" {
    table host,cpus,state n1,4,idle n2,4,mix- n3,4,drng n4,4,unk n5,4,boot n6,4,futr n7,4,failg n8,4,N/A
    is 'n[1-2,8]' 'rfilter available=true table | rls --hosts'
    is 'n[1-2]' 'rfilter "available=true state" table | rls --hosts'
    is 'n[3-7]' 'rfilter available=false table | rls --hosts'
    table host,cpus,State n1,4,idle n2,4,retired
    fails 2 'table:3:6: State "retired"*State=attrs.status' 'rls table'
    is n2 'rfilter --map State=attrs.status status=retired table | rls --hosts'
}

@test "a remark in the column of hosts adds no node" {
    for row in 'n2 (old),4' 'spare node,4' 'Total (1 node),4' 'N/A,4' '-,4' 'n2;4'; do
        table host,cpus n1,4 "$row"
        fails 2 "table:3:1: host*is not a host's name" 'rls table'
    done
    table host,cpus 'n1 n2,4' '"n3, login",4' Summe,16
    is 16 'rls --count pu table 2>/dev/null'
}

@test "a number with an exponent has no thousands" {
    table 'host;bought' 'n1;2.023E+03' 'n2;1.024E+03'
    is n1 'rfilter bought=2023 table | rls --hosts'
}

@test "comments after semicolons are a trace only if they are its header" {
    table '; settings' '; note: none yet'
    fails 2 'no known format' 'rconvert table'
    table '; Version: 2.2' '; MaxProcs: 64'
    is 0 'rmetrics --json table | jq .jobs'
}

@test "the CSV of a set's resources is refused as what it is" {
    rdiscover -i 'core:2 pu:1' --hosts n1 --to csv >exported
    fails 2 'CSV that rsets writes of resources' 'rls exported'
}

#!/usr/bin/env bats
# rsets-limits(7): at each limit things work, and past it the refusal is quick and clear.
# shellcheck disable=SC2154  # helpers.bash sets these variables
load ../support/helpers

setup() {
    common_setup
    cp -r "$top"/doc/examples/. .
    export HUGE='n[0-99999999999]' PRODUCT='a[0-9999]b[0-9999]c[0-9999]' IDS=0-99999999999
    export -f repeat node shape
    # Processor time, unlike time on the clock, does not depend on the load.
    bounds='ulimit -t 20 -v 500000'
    [ -z "${RSETS_TEST_SANITIZED:-}" ] || bounds='ulimit -t 100'
}

# repeat TEXT COUNT
repeat() {
    awk -v text="$1" -v count="$2" 'BEGIN { while (count-- > 0) printf "%s", text }'
}

# node KEYS: a set of one group.
node() {
    echo "{\"rset\":1,\"nodes\":[{$1}]}"
}

# shape ENTRIES [KEYS]: a set of one node.
shape() {
    node "\"hosts\":\"n1\",\"ranks\":\"0\",\"shape\":{\"children\":[$1]${2:+,$2}}"
}

# each CHECK...: for each line "FIRST :: PIPELINE" of standard input, CHECK FIRST PIPELINE passes
# within the bounds.
each() {
    local line status=0
    while IFS= read -r line; do
        LINE=${line#* :: } "$@" "${line%% :: *}" \
            "$bounds; timeout $long_patience bash -o pipefail -c \"\$LINE\" </dev/null" || {
            echo "      in: $line"
            status=1
        }
    done
    return $status
}

@test "16,777,216 hosts go through every command" {
    rdiscover -i 'pack:2 core:4 pu:2' --hosts 'n[1-16777216]' | rconvert --rerank >all
    each is <<'END'
268435456 :: rls --count pu all
16777216 :: rconvert --to yaml all | rls --hosts | rls --count node
0-16777215 :: rconvert --to flux all | rls --ranks
134217728 :: rconvert --to treepool all | rls --count core
134217728 :: rconvert --to slurm.conf all | rls --count core
16777216 :: rconvert --to clustercockpit all 2>err | rls --count node 2>err
16777216 :: rconvert --to hostlist all | rls --count node
16777214 :: rfilter 'not host:n[5,70000]' all | rls --count node
134217727 :: rfilter 'host:n9 core:0' all | rsubtract all - | rls --count core
16777216 :: rintersect all all | runion - all | rls --count node
4194304 :: rsplit --parts 4 --index 3 all | rls --count node
n16777216 :: rsplit --by node --index 16777215 all | rls --hosts
16777216 :: rannotate --set a=1 --add gpu=1 all | rls --count gpu
100000 :: ralloc node=100000 all | rls --count node
yes :: rvalidate --within all all && rvalidate --expect all all && echo yes
yes :: rcompare all all && rcompare --outliers all && echo yes
yes :: rls all >out && rls --tree all >out && rmetrics --cluster all all >out && echo yes
END
}

@test "16 million hosts may come in 100,000 pieces" {
    awk 'BEGIN { for (i = 0; i < 100000; i++) print "n[" i * 200 "-" i * 200 + 159 "]" }' >pieces
    each is <<'END'
16000000 :: rconvert pieces | rls --hosts | rls --count node
3999960 :: echo 'n[0-9999999]' >a; echo 'n[10000000-19999959]' >b; rsubtract a pieces | runion - <(rsubtract b pieces) | rls --count node
END
}

@test "a piece costs what it holds, however many racks and edges the set has" {
    awk 'BEGIN { printf "{\"rset\":1,\"nodes\":["
                 for (i = 0; i < 20000; i++)
                     printf "%s{\"hosts\":\"n%d\",\"in\":\"rack:r%d\"}", i ? "," : "", i, i
                 printf "],\"edges\":["
                 for (i = 1; i < 20000; i++)
                     printf "%s{\"type\":\"e\",\"ends\":[\"node:n%d\",\"rack:r%d\"]}", (i > 1 ? "," : ""), i, i - 1
                 print "]}" }' | rconvert >racks
    each is <<<'same :: rsplit --by node racks | runion | same - racks && echo same'
}

@test "65,536 resources of a type on a node go through every command" {
    shape '{"type":"core","count":65536,"children":[{"type":"pu"}]},{"type":"gpu","count":65536}' \
        '"os":{"pu":"0-65535"}' >wide
    each is <<'END'
65536 :: rconvert --to yaml wide | rls --count gpu
65536 :: rconvert --to flux wide | rls --count gpu
65536 :: rfilter type:gpu wide | rconvert --to jgf | rls --count gpu
65536 :: rfilter type:gpu wide | rconvert --to sys-sage | rls --count gpu
65536 :: rls --json --type gpu wide | wc -l
65536 :: rconvert --to csv wide | grep -c ,gpu,
1-65535 :: rfilter core:0 wide | rsubtract wide - | rls --ids core
65536 :: rsplit --by core wide | wc -l
65536 :: rsplit --parts 64 wide | runion | rls --count core
49152-65535 :: rsplit --each core=16384,gpu=16384 --index 3 wide | rls --ids gpu
65535 :: rsplit --parts 65536 --index 65535 wide | rls --ids core
65535 :: rsplit --per gpu --index 65535 wide | rls --ids core
65536 :: rannotate --where type:gpu --set a=1 wide | rfilter a=1 | rls --count gpu
65535 :: ralloc core=65535 wide | rls --count core
yes :: rvalidate --expect wide wide && rcompare wide wide && echo yes
yes :: rls --tree wide >out && rls --svg wide >out && rmetrics wide >out && echo yes
END
}

@test "64 levels of resources and of attribute values go through every writer and back" {
    shape "$(repeat '{"type":"group","children":[' 62){\"type\":\"core\",\"children\":[{\"type\":\"pu\"}]}$(repeat ']}' 62)" \
        '"os":{"pu":"0"}' | rannotate --set "deep=$(repeat '[' 64)1$(repeat ']' 64)" >deep
    for format in $(rconvert --list | awk '$3 == "out" && $4 ~ /sets/ { print $1 }'); do
        rconvert --to "$format" deep >"as.$format" 2>err || ! grep -iE 'nest|deep|limit' err
    done
    for format in rset yaml jgf flux-jgf sys-sage; do
        is 62 "rls --count group as.$format"
    done
    for format in flux treepool hwloc slurm.conf; do
        is 1 "rls --count core as.$format"
    done
    is "$(cat deep)" 'rconvert as.yaml'
    is 1 "rfilter '$(repeat '(' 64)type:core$(repeat ')' 64)' deep | rls --count core"
}

@test "what is accepted at the greatest depth can be read back" {
    local depth
    for depth in 256 257 508; do
        rannotate --where type:gpu --set "deep=$(repeat '[' "$depth")$(repeat ']' "$depth")" \
            cluster.yaml >deep 2>err || { ((depth > 256)) && grep 'limit of 256' err && continue; }
        silent 'rvalidate deep && rconvert --to yaml deep | rvalidate'
    done
    for depth in {98..101}; do
        shape "$(repeat '{"type":"group","children":[' "$depth"){\"type\":\"core\"}$(repeat ']}' "$depth")" |
            rconvert >deep 2>err || { grep limit err && continue; }
        for format in rset yaml; do
            is "$depth" "rconvert --to $format deep | rls --count group"
        done
    done
}

@test "--max-size moves the limit for reading and for writing" {
    node "\"hosts\":\"n1\",\"attrs\":{\"a\":\"$(repeat 0123456789 200000)\"}" >large
    each fails 2 <<'END'
--max-size :: rls --max-size 1M large
--max-size :: rconvert -z large | rls --max-size 1M
--max-size :: rconvert --to yaml large | rls --max-size 1M
--max-size :: rdiscover -i 'core:64 pu:2' --hosts 'n[1-100000]' | rconvert --to hostfile --max-size 1M
--max-size :: rdiscover -i 'core:64 pu:2' --hosts 'n[1-16000000]' | rconvert --to prometheus --max-size 1M
--max-size :: rdiscover -i 'core:64 pu:2' --hosts 'n[1-16000000]' | rconvert --to csv --max-size 1M
--max-size :: rdiscover -i 'core:64 pu:2' --hosts 'n[1-100000]' | rconvert --to jgf --max-size 1M
--max-size :: rdiscover -i 'core:64 pu:2' --hosts 'n[1-100000]' | rconvert --to sys-sage --max-size 1M
END
    is n1 'rconvert --max-size 2M large | rls --hosts --max-size 16G'
}

@test "zstd bombs are refused" {
    need zstd
    # bomb NAME START TEXT: 64 GiB in all.
    bomb() {
        local i
        printf %b "$3" | zstd -q >"$1"
        head -c 16M /dev/zero | tr '\0' "$2" | zstd -q >frame
        for i in 1 2 3; do
            cat frame{,,,}{,,,} >frames && mv frames frame
        done
        cat frame >>"$1"
    }
    bomb zeros '\0' ''
    bomb spaces ' ' ''
    bomb newlines '\n' ''
    bomb line x ''
    bomb string x '{"rset":1,"job":"'
    bomb after '\n' '{"rset":1}'
    bomb label x '0: {"rset":1,"job":"'
    bomb row x 'JobID|State|NCPUS|Elapsed\n'
    bomb ldms 1 '#Time,ProducerName,MemTotal\n'
    for name in zeros spaces newlines line string after label row ldms; do
        each fails 2 <<END
limit of 8388608 bytes*--max-size :: rconvert --max-size 8M $name
limit of 8388608 bytes*--max-size :: rvalidate --max-size 8M $name
END
    done
    each fails 2 <<'END'
--max-size :: rannotate --max-size 8M --table line cluster.yaml
--max-size :: ralloc --max-size 8M --jobspec line cluster.yaml
window :: printf '\x28\xb5\x2f\xfd\x00\xf8\x01\x00\x00' | rls
END
    [ -n "${RSETS_TEST_SANITIZED:-}" ] || each fails 2 <<<'out of memory :: rls string'
}

@test "YAML aliases and XML entities cannot multiply" {
    local i
    {
        printf 'rset: 1\nattrs:\n  a0: &a0 [x, x, x, x, x, x, x, x]\n'
        for i in {1..30}; do
            echo "  a$i: &a$i [$(repeat "*a$((i - 1)), " 8)x]"
        done
    } >aliases.yaml
    for root in topology sys-sage; do
        {
            echo "<!DOCTYPE $root [<!ENTITY a0 'x'>"
            for i in {1..30}; do
                echo "<!ENTITY a$i '$(repeat "&a$((i - 1));" 8)'>"
            done
            echo "]><$root>&a30;</$root>"
        } >"$root.xml"
    done
    each fails 2 <<'END'
aliases expand :: rls aliases.yaml
aliases expand :: ralloc --jobspec aliases.yaml cluster.yaml
aliases expand :: rconvert --to clustercockpit --template aliases.yaml cluster.yaml
alias has no anchor :: printf 'rset: 1\nattrs: &a {a: *a}\n' | rls
entity declarations :: rls topology.xml
entity declarations :: rdiscover -i topology.xml
entity declarations :: rls sys-sage.xml
END
}

@test "a huge host list is refused wherever one is taken" {
    for LIST in "$HUGE" "$PRODUCT"; do
        export LIST
        each fails 2 <<'END'
limit of 16777216 :: echo "$LIST" | rls
limit of 16777216 :: echo "$LIST slots=2" | rls
limit of 16777216 :: node "\"hosts\":\"$LIST\"" | rls
limit of 16777216 :: sed "s/n\[1-4]/$LIST/" treepool.json | rls
limit of 16777216 :: sed "s/n\[1-2]/$LIST/" scontrol-jobs.txt | rls
limit of 16777216 :: echo "NodeName=$LIST CPUs=1" | rls
limit of 16777216 :: echo "NodeName=$LIST Name=gpu File=/dev/nvidia0" | rls
limit of 16777216 :: echo "SwitchName=s Nodes=$LIST" | rls
limit of 16777216 :: echo "SwitchName=s Switches=$LIST" | rls
limit of 16777216 :: printf 'NodeName=n1\nPartitionName=p Nodes=%s\n' "$LIST" | rls
limit of 16777216 :: sed "s/n\[1-4]/$LIST/" clustercockpit.yaml >t; rconvert --to clustercockpit --template t cluster.yaml
limit of 16777216 :: sed "s/\"cpu01\"/\"$LIST\"/" sampled-jobs.json >j; rmetrics samples.json --jobs j
limit of 16777216 :: rdiscover -i 'core:1 pu:1' --hosts "$LIST"
limit of 16777216 :: SLURM_JOB_ID=1 SLURM_JOB_NODELIST=$LIST SLURM_JOB_CPUS_PER_NODE=1 rdiscover --job
limit of 16777216 :: rfilter "host:$LIST" cluster.yaml
limit of 16777216 :: rfilter --constraint "{\"hostlist\":[\"$LIST\"]}" cluster.yaml
limit of 16777216 :: runion --hosts "$LIST" cluster.yaml
limit of 16777216 :: rconvert --rerank="$LIST" cluster.yaml
limit of 16777216 :: printf 'host,a\n%s,1\n' "$LIST" >t; rannotate --table t cluster.yaml
END
    done
}

@test "many lists that are each within the limit do not add up past it" {
    each fails 2 <<'END'
limit of 16777216 :: seq -f 'r%gn[1-16000000]' 1000 | rls
limit of 16777216 :: seq -f 'r%gn[1-16000000] slots=1' 1000 | rls
limit of 16777216 :: seq -f 'NodeName=r%gn[1-16000000]' 1000 | rls
limit of 16777216 :: seq -f '{"rset":1,"nodes":[{"hosts":"r%gn[1-16000000]"}]}' 1000 | runion
limit of 16777216 :: node "\"hosts\":[$(seq -s, -f '"r%gn[1-16000000]"' 1000)]" | rls
limit of 16777216 :: node '"ranks":"0-2000000000"' | rls
END
}

@test "a count of hosts does not wrap around at 32 bits" {
    for ((i = 0; i < 512; i++)); do
        echo "n[$((10 ** 10 + (i << 23)))-$((10 ** 10 + ((i + 1) << 23) - 1))]"
    done >lists
    echo "n$((10 ** 10 + (1 << 32)))" >>lists
    each fails 2 <<'END'
limit of 16777216 :: rls lists
limit of 16777216 :: sed 's/$/ slots=1/' lists | rls
limit of 16777216 :: sed 's/^/NodeName=/' lists | rls
END
}

@test "many lists of scattered hosts are refused before they fill the memory" {
    [ -z "${RSETS_TEST_SANITIZED:-}" ] || skip "the sanitizers need address space"
    bounds='ulimit -t 60 -v 2500000'
    each fails 2 <<'END'
limit of 16777216 :: seq -f 'r%gn[1-2000000/2]' 1000 | rls
limit of 16777216 :: seq -f 'NodeName=r%gn[1-2000000/2]' 1000 | rls
END
}

@test "slots of one byte of memory stop at the limit, and none is given out" {
    shape '{"type":"core"},{"type":"memory","size":"1T"}' >node.json
    each fails 2 <<'END'
limit of 65536 slots :: ralloc 'slot=1+/memory=1' node.json
limit of 65536 slots :: ralloc 'slot=65537/memory=1' node.json
limit of 65536 slots :: ralloc 'node/slot=1+/memory=1' node.json
limit of 65536 slots :: ralloc 'slot{a}/slot=1+{b}/memory=1' node.json
limit of 65536 slots :: rsplit --each 'slot=1+/memory=1' node.json
END
    is 65536 "ralloc 'slot=65536/memory=1' node.json | jq '.nodes[0].slots | length'"
}

@test "repeats in a regular expression cannot multiply without end" {
    node '"hosts":"n1","attrs":{"os":"aaa"}' >node.json
    echo "{\"pattern\":\"a$(repeat + 40)\"}" >schema.json
    each fails 2 <<'END'
limit of 10000 characters :: rfilter "os~'a$(repeat + 40)'" node.json
limit of 10000 characters :: rfilter "os~'$(repeat '(' 40)a$(repeat ')+' 40)'" node.json
limit of 10000 characters :: rfilter "os~'(a{1,200}){1,200}'" node.json
limit of 10000 characters :: rvalidate --schema schema.json node.json
END
    is n1 "rfilter \"os~'^([[:alpha:]+]+){1,200}\\\$'\" node.json | rls --hosts"
}

@test "a schema's pattern may repeat a class of characters a thousand times" {
    node '"hosts":"n1"' >node.json
    for pattern in '^.{1,1024}$' '^[^,]{1,1024}$' '^\\S{1,1024}$'; do
        echo "{\"propertyNames\":{\"pattern\":\"$pattern\"}}" >schema.json
        silent 'rvalidate --schema schema.json node.json'
        fails 1 'does not match' "echo '{\"\":1}' | rvalidate --schema schema.json"
    done
}

@test "deep nesting is refused in every syntax" {
    repeat '[' 100000 >arrays
    each fails 2 <<'END'
limit of 512 :: { printf '{"rset":1,"attrs":{"a":'; cat arrays; } >f; rls f
limit of 512 :: { printf '{"rjob":1,"x":'; cat arrays; } >f; rconvert f
limit of 512 :: { printf '{"rsample":1,"x":'; cat arrays; } >f; rconvert f
limit of 512 :: { printf '{"version":1,"execution":{"x":'; cat arrays; } >f; rls f
limit of 512 :: { printf 'rset: 1\nattrs: '; cat arrays; } >f; rls f
limit of 512 :: { printf 'rset: 1\nattrs:\n'; repeat '- ' 100000; } >f; rls f
limit of 512 :: { echo '<topology>'; repeat '<object>' 100000; } >f; rls f
limit of 512 :: { echo '<sys-sage>'; repeat '<a>' 100000; } >f; rls f
limit of 512 :: { repeat '{"not":' 100000; } >f; rvalidate --schema f cluster.yaml
limit of 100 :: shape "$(repeat '{"type":"a","children":[' 200){\"type\":\"b\"}$(repeat ']}' 200)" | rls
limit of 512 :: rfilter "$(repeat '(' 100000)" cluster.yaml
limit of 512 :: rfilter "$(repeat 'not ' 30000)a" cluster.yaml
limit of 512 :: rfilter "a~'$(repeat '(' 60000)a$(repeat ')' 60000)'" cluster.yaml
limit of 512 :: rfilter --constraint "$(repeat '{"not":[' 10000)" cluster.yaml
limit of :: ralloc "$(repeat 'node/' 20000)core" cluster.yaml
limit of :: ralloc "$(repeat 'slot/[' 20000)" cluster.yaml
limit of 256 :: rannotate --set "a=$(repeat '[' 300)$(repeat ']' 300)" cluster.yaml
limit of 256 :: node "\"hosts\":\"n1\",\"attrs\":{\"a\":$(repeat '[' 300)$(repeat ']' 300)}" | rls
--jq :: rfilter --jq "$(cat arrays)" cluster.yaml
limit of :: awk 'BEGIN { for (; i < 100000; i++) print "SwitchName=s" i + 0 " Switches=s" i + 1; print "SwitchName=s" i " Nodes=n1" }' | rls
nclude :: echo 'Include loop.conf' >loop.conf; rls --from slurm.conf loop.conf
END
}

@test "a long query is not a deep one" {
    each is <<'END'
0 :: rfilter "$(repeat 'a|' 60000)a" cluster.yaml | rls --count node
0 :: rfilter "$(repeat 'a ' 60000)a" cluster.yaml | rls --count node
END
}

@test "huge ids and counts are refused in every format" {
    each fails 2 <<'END'
too large :: node "\"hosts\":\"n1\",\"holds\":{\"core\":\"$IDS\"}" | rls
104857[56] :: shape '{"type":"core","count":99999999999}' | rls
104857[56] :: shape '{"type":"socket","count":60000,"children":[{"type":"core","count":60000}]}' | rls
ids :: shape '{"type":"core"}' '"ids":{"core":"0-2000000000"}' | rls
os :: shape '{"type":"core"}' '"os":{"core":"0-2000000000"}' | rls
core :: shape '{"type":"core"}' '"attrs":{"core:0-2000000000":{"a":1}}' | rls
edge :: shape '{"type":"core"}' '"edges":[{"type":"e","ends":["core:0","core:0-2000000000"]}]' | rls
104857[56] :: node '"hosts":"n1","holds":{"core":"0-2000000000"}' | rls --json --type core
104857[56] :: node '"hosts":"n1","ranks":"0","holds":{"core":"0-2000000000"}' | rconvert --to jgf
too large :: sed "s/0-15/$IDS/" treepool.json | rls
104857[56] :: sed 's/0-15/0-2000000000/; s/8-15/8-2000000000/' treepool.json | rls
99999999999 :: echo 'n1 slots=99999999999' | rls
16777216 :: echo 'n[1-16000000] slots=1000' | rconvert --to machinefile
99999999999 :: echo 'NodeName=n1 CPUs=99999999999' | rls
104857[56] :: echo 'NodeName=n1 Sockets=60000 CoresPerSocket=60000' | rls
104857[56] :: echo 'NodeName=n1 Gres=gpu:2000000000' | rls
104857[56] :: echo 'NodeName=n1 Name=gpu File=/dev/nvidia[0-16000000]' | rls
104857[56] :: sed 's/CPUTot=16/CPUTot=2000000000/; s/Sockets=2/Sockets=250000000/' scontrol-nodes.txt | rls
too large :: sed "s/CPU_IDs=4-7/CPU_IDs=$IDS/" scontrol-jobs.txt | rls
2000000000 :: sed 's/np = 8/np = 2000000000/' pbsnodes.txt | rls
SLURM_JOB_CPUS_PER_NODE :: SLURM_JOB_ID=1 SLURM_JOB_NODELIST=n1 SLURM_JOB_CPUS_PER_NODE='1(x99999999999)' rdiscover --job
LSB_MCPU_HOSTS :: LSB_JOBID=1 LSB_MCPU_HOSTS='n1 99999999999' rdiscover --job
END
}

@test "huge ids and counts are refused in every option" {
    each fails 2 <<'END'
limit of :: rdiscover -i 'pack:1000 core:1000 pu:1000'
limit of :: rdiscover -i 'pack:0x7fff core:0x7fff pu:1'
limit of :: rdiscover -i 'pack:+30000 core:+30000 pu:1'
limit of :: rannotate --add gpu=2000000000 cluster.yaml
too large :: rfilter "core:$IDS" cluster.yaml
--parts :: rsplit --parts 99999999999999999999 cluster.yaml
limit of 65536 :: rsplit --each memory=1 cluster.yaml
days :: echo '{"rjob":1,"submit":0,"start":0,"runtime":9e17,"cores":1}' | rmetrics --procs 1 --by day
END
    each fails 1 <<'END'
 :: rsplit --parts 2000000000 cluster.yaml
 :: ralloc core=2000000000 cluster.yaml
 :: ralloc node=2000000000/core=2000000000 cluster.yaml
 :: ralloc slot=2000000000/memory=1G cluster.yaml
END
}

@test "huge figures in a job cost nothing" {
    echo '{"rjob":1,"id":"1","submit":0,"start":9e16,"runtime":9e16,"limit":9e16,"cores":2000000000}' >job
    sed s/9e16/4e15/g job >within
    each is <<'END'
yes :: rmetrics --procs 2000000000 --html job >out && echo yes
yes :: rsimulate --procs 2000000000 --predictor last2 --correction steps within >out && echo yes
yes :: rpredict --backtest job >out && echo yes
1 :: printf 'JobID|State|NCPUS|Elapsed\n1_[0-2000000000]|CANCELLED|1|00:00:00\n' | rconvert 2>err | wc -l
END
}

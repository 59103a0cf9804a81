# The operating system's counters, on recorded trees and on this machine. See rsets-counters(7).
# shellcheck disable=SC2154  # helpers.bash sets $data

load ../support/helpers

setup() {
    common_setup
    need jq python3
}

# put PATH [LINE...]: a file of the recorded tree, from the lines or else from standard input.
put() {
    local path=root/$1
    shift
    mkdir -p "${path%/*}"
    if (($#)); then printf '%s\n' "$@"; else cat; fi >"$path"
}

# gives METRIC VALUES [OPTION...]. jq would round, so the values are cut from the text.
gives() {
    is "$2" "rsample --root root ${*:3} | grep -oP '\"$1\":\\{[^{]*\\{\\K[^}]*' | tr -d '\"' | tr , ' '"
}

# interface NAME RECEIVED: a row of /proc/net/dev.
interface() {
    printf '%6s:%s 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n' "$@"
}

# disk NAME READS: a row of /proc/diskstats.
disk() {
    printf '   8 0 %s %s 0 0 0 0 0 0 0 0 0 0\n' "$@"
}

# nfs_mount SOURCE POINT READ [OPTIONS]: a part of mountstats.
nfs_mount() {
    printf 'device %s mounted on %s with fstype nfs4 statvers=1.1\n' "$1" "$2"
    printf '\topts:\t%s\n\tage:\t99\n\tevents:\t1 2 3\n' "${4:-rw,vers=4.2}"
    printf '\tbytes:\t1 2 3 4 %s 600 7 8 \n' "$3"
    printf '\tRPC iostats version: 1.1  p/v: 100003/4 (nfs)\n\txprt:\ttcp 800 1 2\n'
    printf '\tper-op statistics\n\t        NULL: 1 1 0 44 24 0 0 0 0\n'
    printf '\t        READ: 20 21 0 9 9 0 0 0 0\n\tOPEN_DOWNGRADE: 300 300 0 9 9 0 0 0 0\n\n'
}

# follow PATH METRIC CONTENT...: prints a sample of the tree, and then, in the same run, one for each
# new content of the file. Each content must change the metric.
follow() {
    python3 - "$@" <<'PYTHON'
import json, os, subprocess, sys
path, metric, *contents = sys.argv[1:]
command = ["rsample", "--root", "root", "--interval", "0.01", "--count", "6000"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as sampler:
    values = lambda line: json.loads(line)["metrics"][metric]
    last = sampler.stdout.readline()
    print(last, end="")
    for content in contents:
        with open("new", "w") as file:
            print(content, file=file)
        os.replace("new", "root/" + path)
        last = next(line for line in sampler.stdout if values(line) != values(last))
        print(last, end="")
    sampler.terminate()
    sampler.stdout.read()
PYTHON
}

@test "CPU time is in seconds for each online thread, with guests counted once" {
    put proc/stat 'cpu  9 9 9 9 9 9 9 9 9 9' 'cpu0 1000 50 200 90000 7 30 4 11 400 20' \
        'cpu10 1 0 0 2 0 0 0 0 0 0' 'intr 5 0 0' 'ctxt 9'
    gives cpu_user 'pu@0:10.5 pu@10:0.01'
    gives cpu_system 'pu@0:2.34 pu@10:0'
    gives cpu_idle 'pu@0:900 pu@10:0.02'
    gives cpu_iowait 'pu@0:0.07 pu@10:0'
    gives cpu_steal 'pu@0:0.11 pu@10:0'
}

@test "a column that an old kernel lacks, or a faulty one, spoils nothing else" {
    put proc/stat 'cpu0 100 0 200 300' 'cpu1 100 0 200 300 400 100 100' 'cpu2 1x 0 200 -3 400 0 0 0' \
        'cpu3 100 0 200 18446744073709551616 0 0 0 0' 'cpu0 9 9 9 9' 'cpu99999999999 1 1 1 1'
    gives cpu_user 'pu@0:1 pu@1:1 pu@2:null pu@3:1'
    gives cpu_system 'pu@0:2 pu@1:4 pu@2:2 pu@3:2'
    gives cpu_idle 'pu@0:3 pu@1:3 pu@2:null pu@3:null'
    gives cpu_iowait 'pu@0:null pu@1:4 pu@2:4 pu@3:0'
    gives cpu_steal 'pu@0:null pu@1:null pu@2:0 pu@3:0'
}

@test "time that the kernel moves from iowait to idle is no reset" {
    put proc/stat 'cpu0 100 0 0 1000 50 0 0 0'
    follow proc/stat cpu_user 'cpu0 200 0 0 1110 40 0 0 0' 'cpu0 1 0 0 5 2 0 0 0' >samples
    is $'[10,0.5]\n[11.1,0.5]\n[0.05,0.02]' \
        "jq -c '.metrics | [.cpu_idle, .cpu_iowait | .values[]]' samples"
}

@test "the three load averages" {
    put proc/loadavg '0.50 128.25 oops 2/900 4242'
    gives load node:0.5
    gives load5 node:128.25
    gives load15 node:null
}

@test "memory is in bytes, and the page cache is not used memory" {
    put proc/meminfo 'MemTotal: 1000 kB' 'MemFree: 100 kB' 'MemAvailable: 600 kB' 'Buffers: 20 kB' \
        'SwapCached: 7 kB' 'Cached: 500 kB' 'SwapTotal: 50 kB' 'SwapFree: 40 kB' 'Shmem: 30 kB' \
        'SReclaimable: 10 kB'
    put sys/devices/system/node/node8/meminfo '' 'Node 8 MemTotal: 1000 kB' 'Node 8 MemFree: 100 kB' \
        'Node 8 MemUsed: 900 kB' 'Node 8 FilePages: 520 kB' 'Node 8 Shmem: 30 kB' 'Node 8 SReclaimable: 10 kB'
    gives memory_total 'node:1024000 numa@8:1024000'
    gives memory_free 'node:102400 numa@8:102400'
    gives memory_used 'node:409600 numa@8:409600'
    gives memory_available node:614400
    gives memory_cached node:542720
    gives swap_used node:10240

    sed -i /MemAvailable/d root/proc/meminfo
    gives memory_used 'node:409600 numa@8:409600'
    gives memory_available node:null
    sed -i 's/^Cached: 500/Cached: 5000/' root/proc/meminfo
    gives memory_used 'node:null numa@8:409600'
}

@test "frequency is in hertz, for the threads that are online" {
    local n khz=(2400000 '<unknown>' 0 800000)
    for n in 0 1 2 3; do put "sys/devices/system/cpu/cpu$n/cpufreq/scaling_cur_freq" "${khz[n]}"; done
    put sys/devices/system/cpu/cpu3/online 0
    gives cpu_frequency 'pu@0:2400000000 pu@1:null pu@2:null'
}

@test "interfaces are exact to 64 bits, however the row is spaced" {
    put proc/net/dev 'Inter-|   Receive   |  Transmit' ' face |bytes    packets|bytes' \
        'enp175s0f1np1:18446744073709551615 2 3 4 5 6 7 8 9007199254740993 10 11 12 13 14 15 16' \
        '  eth0: 1 x 3 4'
    gives net_received 'nic@enp175s0f1np1:18446744073709551615 nic@eth0:1'
    gives net_sent 'nic@enp175s0f1np1:9007199254740993 nic@eth0:null'
    gives net_packets_received 'nic@enp175s0f1np1:2 nic@eth0:null'
    gives net_packets_sent 'nic@enp175s0f1np1:10 nic@eth0:null'
    gives net_errors 'nic@enp175s0f1np1:14 nic@eth0:null'
    gives net_drops 'nic@enp175s0f1np1:16 nic@eth0:null'
}

@test "without sysfs, names tell which interfaces would count traffic twice" {
    interface lo 1 eth0 2 eth1 3 bond0 5 bond0.100 4 br0 4 veth1a2b 1 docker0 1 ib0 6 ib0.8001 7 |
        put proc/net/dev
    gives net_received 'nic@eth0:2 nic@eth1:3 nic@ib0:6 nic@ib0.8001:7'
}

@test "sysfs tells what an interface is, whatever it is called" {
    interface bridge0 1 uplink 2 overlay 3 | put proc/net/dev
    mkdir -p root/sys/class/net/{bridge0/device,uplink/lower_bridge0} root/sys/devices/virtual/net/overlay
    ln -s ../../devices/virtual/net/overlay root/sys/class/net/
    gives net_received nic@bridge0:1
}

@test "a host with only virtual interfaces gives them" {
    interface lo 1 tunl0 0 eth0 2 | put proc/net/dev
    mkdir -p root/sys/class/net root/sys/devices/virtual/net/eth0
    ln -s ../../devices/virtual/net/eth0 root/sys/class/net/
    gives net_received nic@eth0:2
    interface lo 1 veth0 3 br0 3 | put proc/net/dev
    gives net_received nic@veth0:3
    interface lo 1 bond0 4 | put proc/net/dev
    gives net_received nic@bond0:4
}

@test "interfaces come and go while it runs" {
    interface eth0 1 eth1 2 | put proc/net/dev
    follow proc/net/dev net_received "$(interface veth9 9 eth1 3 eth2 4)" "$(interface eth0 5)" >samples
    is '{"nic@eth0":1,"nic@eth1":2} {"nic@eth1":3,"nic@eth2":4} {"nic@eth0":5}' \
        "jq -c .metrics.net_received.values samples | paste -sd' '"
}

@test "disks count sectors of 512 bytes" {
    put proc/diskstats ' 259 0 nvme0n1 11 1 1000 2 22 3 4000 4 0 1500 9 1 1 1 1 1 1' '8 17 sdb1 1 2 3 4'
    gives disk_read 'disk@nvme0n1:512000 disk@sdb1:null'
    gives disk_written 'disk@nvme0n1:2048000 disk@sdb1:null'
    gives disk_reads 'disk@nvme0n1:11 disk@sdb1:null'
    gives disk_writes 'disk@nvme0n1:22 disk@sdb1:null'
    gives disk_busy 'disk@nvme0n1:1.5 disk@sdb1:null'
}

@test "only whole disks at the bottom are reported" {
    disk loop0 9 ram0 9 zram0 9 sda 1 sda1 9 sdaa 2 sdp 3 sdp1 9 nvme0n1 4 nvme0n1p2 9 nvme0n10 5 \
        dm-0 9 md127 9 md127p1 9 xvda1 6 cciss/c0d0 7 cciss/c0d0p1 9 cache0 9 | put proc/diskstats
    mkdir -p root/sys/block/cache0/slaves/sda
    gives disk_reads \
        'disk@sda:1 disk@sdaa:2 disk@sdp:3 disk@nvme0n1:4 disk@nvme0n10:5 disk@xvda1:6 disk@cciss/c0d0:7'
    disk loop0 9 dm-3 8 | put proc/diskstats
    gives disk_reads disk@dm-3:8
}

@test "an NVMe disk with several paths counts once, wherever the kernel counts it" {
    disk nvme0c0n1 3 nvme0n1 0 nvme0c1n1 4 nvme1c2n1 5 nvme1n1 5 | put proc/diskstats
    gives disk_reads 'disk@nvme0n1:7 disk@nvme1n1:5'
}

@test "cgroup version 2: our own, our Slurm job's, or a named one" {
    local job=system.slice/slurmstepd.scope/job_12
    put proc/self/cgroup 0::/user.slice
    put sys/fs/cgroup/user.slice/cpu.stat 'usage_usec 1500001' 'user_usec 9'
    put sys/fs/cgroup/user.slice/memory.current 4096
    put sys/fs/cgroup/user.slice/memory.max max
    put "sys/fs/cgroup/$job/memory.current" 8192
    put "sys/fs/cgroup/$job/memory.peak" 9000
    put "sys/fs/cgroup/$job/memory.max" 1073741824
    put "sys/fs/cgroup/$job/step_0/user/task_0/memory.current" 1
    gives cgroup_cpu node:1.500001
    gives cgroup_memory node:4096
    gives cgroup_memory_peak node:null
    gives cgroup_memory_limit node:null
    gives cgroup_memory_peak node:9000 --cgroup "$job"
    gives cgroup_memory_limit node:1073741824 --cgroup "/sys/fs/cgroup/$job/"

    put proc/self/cgroup "0::/$job/step_0/user/task_0"
    gives cgroup_memory node:8192
    gives cgroup_memory node:1 --cgroup "/$job/step_0/user/task_0"
}

@test "cgroup version 1, where each controller has its own path" {
    put proc/self/cgroup 7:cpu,cpuacct:/slurm/uid_7/job_12/step_batch/task_0 4:memory:/other 0::/
    put sys/fs/cgroup/cpu,cpuacct/slurm/uid_7/job_12/cpuacct.usage 2500000000
    put sys/fs/cgroup/unified/cpu.stat 'usage_usec 99000000'
    put sys/fs/cgroup/memory/other/memory.usage_in_bytes 100
    put sys/fs/cgroup/memory/other/memory.max_usage_in_bytes 200
    put sys/fs/cgroup/memory/other/memory.limit_in_bytes 9223372036854771712
    gives cgroup_cpu node:2.5
    gives cgroup_memory node:100
    gives cgroup_memory_peak node:200
    gives cgroup_memory_limit node:null
}

@test "a cgroup is found through the mount table, and another never stands in for it" {
    put proc/self/cgroup 4:memory:/docker/abc
    put proc/self/mountinfo '40 36 0:36 /docker/abc /cg\040mem rw - cgroup cgroup rw,memory'
    put 'cg mem/memory.usage_in_bytes' 300
    gives cgroup_memory node:300
    put proc/self/cgroup 4:memory:/docker/abcd
    fails 2 'cgroup is absent' 'rsample --root root --sources cgroup'
}

@test "NFS gives the bytes to and from the server, by mount point" {
    {
        echo 'device /dev/sda1 mounted on / with fstype ext4'
        echo 'device nfsd mounted on /proc/fs/nfsd with fstype nfsd'
        echo 'device auto.home mounted on /home with fstype autofs'
        nfs_mount server:/home /home 18446744073709551615
        echo 'no device mounted on /x with fstype tmpfs'
        nfs_mount server:/data '/my\040data' junk
        echo 'device server:/bare mounted on /bare with fstype nfs'
    } | put proc/self/mountstats
    gives nfs_read 'filesystem@/home:18446744073709551615 filesystem@/my data:null'
    gives nfs_written 'filesystem@/home:600 filesystem@/my data:600'
    gives nfs_operations 'filesystem@/home:321 filesystem@/my data:321'
}

@test "NFS mounts that share their counters count once" {
    {
        nfs_mount server:/export /a 1
        nfs_mount server:/export /b 1
        nfs_mount server:/export /c 2 ro,vers=3
        nfs_mount server:/export/sub /d 1
        nfs_mount server:/hidden /e 3
        nfs_mount server:/shown /e 4
    } | put proc/self/mountstats
    gives nfs_read 'filesystem@/a:1 filesystem@/c:2 filesystem@/d:1 filesystem@/e:4'
    printf '9 1 0:%s / %s rw shared:1 - nfs4 server:/x rw\n' 50 /a 50 /b 51 /c 50 /d 52 /e 53 /e |
        put proc/self/mountinfo
    gives nfs_read 'filesystem@/a:1 filesystem@/c:2 filesystem@/e:4'
}

@test "Lustre rows that are not there yet are zero, in either folder" {
    local folder
    for folder in proc/fs/lustre/llite sys/kernel/debug/lustre/llite; do
        rm -rf root
        mkdir -p root/proc/fs/lustre/llite/big-fs-ffff8801
        put "$folder/big-fs-ffff8801/stats" 'snapshot_time 1700000000.1 secs.nsecs' \
            'read_bytes 17 samples [bytes] 0 4194304 9007199254740993 -31938310788' \
            'read 17 samples [usecs] 1 90 400 9000' 'open 5 samples [regs]' 'close 4 samples [usecs] 1 2 3 4' \
            'getattr ? samples [regs]' 'opencount 70 samples [reqs] 1 1 1'
        gives lustre_read filesystem@big-fs:9007199254740993
        gives lustre_reads filesystem@big-fs:17
        gives lustre_written filesystem@big-fs:0
        gives lustre_opens filesystem@big-fs:5
        gives lustre_closes filesystem@big-fs:4
        gives lustre_getattrs filesystem@big-fs:null
    done
}

@test "Lustre clients go by their file system's first mount point" {
    put proc/fs/lustre/llite/wide-ffff01/stats 'snapshot_time 1' 'open 1 samples [regs]'
    put proc/fs/lustre/llite/wide-ffff02/stats 'snapshot_time 1' 'open 2 samples [regs]'
    put proc/fs/lustre/llite/wide2-ffff03/stats </dev/null
    put proc/mounts '10.0.0.1@o2ib:/wide2 /w\040x lustre rw 0 0' \
        '10.0.0.1@o2ib:10.0.0.2@o2ib:/wide /wide lustre rw 0 0' '10.0.0.1@o2ib:/wide/sub /sub lustre rw 0 0'
    gives lustre_opens 'filesystem@/w x:null filesystem@/wide:3'
}

@test "damaged files give a valid stream, with no negative value" {
    put proc/stat 'cpu0 1 2 3 4 5 6 7 8' 'cpu1 1 2 3 4'
    put proc/loadavg '1.5 2 3'
    put proc/meminfo 'MemTotal: 9 kB' 'MemFree: 1 kB' 'Cached: 2 kB' 'SwapTotal: 1 kB' 'SwapFree: 1 kB'
    put sys/devices/system/node/node0/meminfo 'Node 0 MemTotal: 9 kB' 'Node 0 MemFree: 1 kB'
    put sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq 800000
    interface eth0 1 eth1 2 | put proc/net/dev
    disk sda 1 sda1 1 nvme0c0n1 2 nvme0n1 0 nvme0n1p1 0 | put proc/diskstats
    put proc/self/cgroup 4:memory:/slurm/step_0 0::/
    put proc/self/mountinfo '1 1 0:1 / /cg rw - cgroup2 none rw' '2 1 0:2 / /a\040b rw - nfs s:/a rw' \
        '3 1 0:3 / /w rw - lustre s@tcp:/wide rw'
    put cg/cpu.stat 'usage_usec 5'
    nfs_mount s:/a '/a\040b' 1 s:/b | put proc/self/mountstats
    put proc/fs/lustre/llite/wide-1/stats 'snapshot_time 1' 'read_bytes 1 samples [bytes] 1 1 1'
    python3 - >samples <<'PYTHON'
import os, pathlib, random, subprocess
dice = random.Random(1)
files = {p: p.read_bytes() for p in sorted(pathlib.Path("root").rglob("*")) if p.is_file()}
junk = [b"", b"\0", b"\xff", b"\n", b" ", b":", b"-", b'"', b"\\0", b"9" * 19, b"9" * 40, b"e999"]
for _ in range(int(os.environ.get("DAMAGE_ROUNDS", 60))):
    for path, content in files.items():
        for _ in range(dice.randrange(6)):
            at = dice.randrange(len(content) + 1)
            content = content[:at] + dice.choice(junk) + content[at + dice.choice([0, 1, 3, 999]):]
        path.write_bytes(content)
    subprocess.run(["rsample", "--root", "root"], check=True)
PYTHON
    is 0 "jq -s '[.[].metrics[].values[] | numbers | select(. < 0)] | length' samples"
    is "${DAMAGE_ROUNDS:-60}" 'rconvert samples | wc -l'
}

@test "real machines' CPU time and memory are what awk reads" {
    need_data
    need bzip2
    local dump
    for dump in "$data"/hwloc/fsroot/*.tar.bz2; do
        rm -rf root && mkdir root
        tar -xjf "$dump" -C root --strip-components 1 --wildcards '*/proc/stat' '*/meminfo'
        rsample --root root >sample
        is "$(awk '/^cpu[0-9]/ { print "pu@" substr($1, 4), $2 + $3, $4 + $7 + $8 }' root/proc/stat)" \
            "jq -r '.metrics | .cpu_system.values as \$s | .cpu_user.values | to_entries[] |
                \"\(.key) \(.value * 100 | round) \(\$s[.key] * 100 | round)\"' sample"
        is "$(awk '/MemFree/ { print $(NF - 1) }' root/proc/meminfo root/sys/devices/system/node/*/meminfo | sort)" \
            "jq '.metrics.memory_free.values[] / 1024' sample | sort"
    done
}

@test "this machine's CPU time lies between two readings by awk" {
    [ -r /proc/stat ] || skip "there is no /proc/stat"
    # shellcheck disable=SC2016  # awk's fields
    local ticks='/^cpu[0-9]/ { print $4 + $7 + $8; exit }' before now after
    before=$(awk -v OFMT=%.0f "$ticks" /proc/stat)
    now=$(rsample --sources cpu | jq 'first(.metrics.cpu_system.values[]) * 100 | round')
    after=$(awk -v OFMT=%.0f "$ticks" /proc/stat)
    ((before <= now && now <= after))
}

# What release 0.1.0 wrote for a healthy machine passes against today's discovery, and shows no drift.
# shellcheck disable=SC2154  # helpers.bash and made_machines.bash set these
load ../support/helpers
load ../support/hwloc
load ../support/made_machines

release=85f4bc1
stored=$top/t/samples/rset-1-machines-0.1.0.json

# Prints the names of the made-up machines.
machines() {
    compgen -A function machine_ | cut -d _ -f 2-
}

# upgraded NAME: makes the machine in m, and puts what the release wrote for it in old.json.
upgraded() {
    "machine_$1" m
    name=${1//_/-}
    grep -F "\"hosts\":\"$name\"" "$stored" >old.json
}

discover() {
    rdiscover --all -i m --hosts "$name" -o new.json
}

# agree OLD NEW
agree() {
    is 1 "rls --count node $2"
    silent "rvalidate --expect $1 $2 && rcompare $1 $2 && rcompare $2 $1"
}

# drains REASON
drains() {
    discover
    fails 1 "$1" 'rvalidate --expect old.json new.json'
}

# quiet_night OLD NEW: the nightly hook finds nothing, and takes its snapshot.
quiet_night() {
    mkdir snapshots
    runion "$1" -o snapshots/20200101T000000Z.json.zst
    RSETS_HOOKS_CONF=/dev/null RSETS_BINDIR=/nonexistent RSETS_SNAPSHOTS=snapshots RSETS_GATHER="cat $2" \
        silent "$top/doc/examples/hooks/nightly"
    is 2 'ls snapshots | wc -l'
}

# Sets $released to the release's rdiscover, which is built once, beside the commands.
need_release() {
    local folder work
    need git autoreconf make
    [ -z "$hollow" ] || skip "there is no build folder"
    git --git-dir "$top/.git" cat-file -e "$release^{commit}" 2>/dev/null || skip "the released commit is not there"
    folder=$(dirname "$(command -v rdiscover)")/..
    [ -e "$folder/config.status" ] || folder=$BATS_FILE_TMPDIR
    released=$folder/t/rdiscover-$release
    [ ! -x "$released" ] || return 0
    work=$(mktemp -d "$BATS_TEST_TMPDIR/release.XXXXXX")
    git -C "$top" archive "$release" | tar -x -C "$work"
    (
        unset MAKEFLAGS MAKELEVEL CC CFLAGS LDFLAGS
        cd "$work" && autoreconf -i && ./configure CFLAGS=-O0 --disable-dependency-tracking &&
            make -j "$(nproc)" cmd/rdiscover
    ) >"$work.log" 2>&1 || { tail "$work.log" && return 1; }
    install -D "$work/cmd/rdiscover" "$released.$$"
    mv "$released.$$" "$released"
}

@test "each made-up machine passes against the release's file, and does not drift" {
    local machine
    for machine in $(machines); do
        echo "$machine"
        upgraded "$machine"
        discover
        agree old.json new.json
        cat new.json >>fleet.json
    done
    quiet_night "$stored" fleet.json
}

@test "what the release listed may go, if it is virtual or automounted" {
    upgraded virtual_functions
    unplug 17:00.4 && unplug 98:00.2 && unplug 98:01.0 && unplug b2:10.0
    discover
    agree old.json new.json
    upgraded virtual_media
    sed -i '/"sd[ab]"\|usb0/d' m
    discover
    agree old.json new.json
    upgraded mounts
    sed -i '\,/proj/a\|/sw/mpi\|beeond,d' m/proc/mounts
    discover
    agree old.json new.json
}

@test "MIG may be turned on or off after the release's file was written" {
    upgraded grace_hopper
    machine_grace_hopper_mig m
    discover
    agree old.json new.json
    upgraded grace_hopper_mig
    machine_grace_hopper m
    discover
    agree old.json new.json
}

@test "a lost card fails against the release's file, whatever that took for GPUs" {
    local machine
    for machine in plain console mig amd_partitions; do
        upgraded "$machine" && unplug 65:00.0
        drains 'gpu missing: 1 found, 2 expected (0000:65:00.0)'
        run -1 rcompare old.json new.json
        [ "$output" = "gpu missing: 1 found, 2 expected (0000:65:00.0) on $name" ]
    done
    for machine in opencl_twice flat_tiles; do
        upgraded "$machine" && sed -i '/0000:65:00.0/,+1d' m
        drains 'gpu missing: 1 found, 2 expected (0000:65:00.0)'
    done
    upgraded fpga && unplug 12:00.0
    drains 'missing*(0000:12:00.0)'
}

@test "so does a lost port or disk beside virtual ones, and a lost file system beside automounts" {
    upgraded virtual_functions && unplug 98:00.1
    drains 'nic missing: 2 found, 3 expected (0000:98:00.1)'
    upgraded guest && unplug 00:06.0
    drains 'nic missing: 1 found, 2 expected (0000:00:06.0)'
    upgraded virtual_media && sed -i 's/<object type="OSDev" name="nvme0n1".*<\/object></</' m
    drains 'disk missing: 0 found, 1 expected (0000:3d:00.0)'
    upgraded mounts && sed -i '\, /sw,d' m/proc/mounts
    drains 'filesystem missing: not mounted (/sw)'
}

@test "so does a part that is driverless, down or slower" {
    upgraded plain && unplug 65:00.0 && function_at 65:00.0 0302 10de:2330
    drains 'gpu driverless'
    function_at 65:00.0 0302 10de:2330 nouveau
    drains 'unknown to its driver'
    nvidia 65 1 && lanes 8 32
    drains 'gpu slower: pci_speed 31508 MB/s found, 63015 MB/s expected'
    upgraded plain && adapter 98 mlx5_0 400 '1: DOWN'
    drains 'nic down'
    adapter 98 mlx5_0 400 '2: INIT'
    drains 'nic down'
    adapter 98 mlx5_0 200 '4: ACTIVE'
    drains 'nic slower: rate'
    upgraded slow_slot && behind_switch 8 8 4
    drains 'gpu slower'
}

@test "the stored files are what the release writes" {
    local machine
    need_release
    for machine in $(machines); do
        upgraded "$machine"
        "$released" --all -i m --hosts "$name" >again.json
        agree old.json again.json
    done
}

@test "this machine, the examples and every recorded machine pass against the release's file" {
    local machine machines=("$top/doc/examples/site/node.xml" "$fixtures/gpu-node.xml") count=0
    need_release
    # Releases of hwloc differ in the dies and caches that they find in one dump.
    local version='.nodes[0].attrs.hwloc_version'
    [ "$("$released" --stamp | jq "$version")" = "$(rdiscover --stamp | jq "$version")" ] ||
        skip "the release was built with another hwloc"
    if [ -d "$data" ]; then
        mkdir dumps
        for machine in "$data"/hwloc/fsroot/*.tar.bz2; do
            tar -xjf "$machine" -C dumps
        done
        machines+=("$data"/{hwloc,hwloc/{cases,handmade,v3},gpus/made-up,mpibind}/*.xml dumps/*/)
    fi
    for machine in '' "${machines[@]}"; do
        echo "${machine:-this machine}"
        count=$((count + 1))
        # The release leaves each version of XML to hwloc, and none reads both 1 and 3.
        "$released" --all ${machine:+-i "$machine"} --hosts "n$count" >old.json || {
            [[ $machine = */v3/* ]] || ! hwloc_reads "$machine" || return
            continue
        }
        rdiscover --all ${machine:+-i "$machine"} --hosts "n$count" >new.json
        agree old.json new.json
        cat old.json >>old-fleet.json
        cat new.json >>new-fleet.json
    done
    quiet_night old-fleet.json new-fleet.json
}

rsets-hooks(7)

# NAME

rsets-hooks - scripts that check nodes, record jobs and take snapshots, for
Slurm and cron

# DESCRIPTION

Six POSIX shell scripts are installed in share/doc/rsets/examples/hooks.
_hooks.md_, in share/doc/rsets, shows how to set them up. They need coreutils,
sed, awk and logger, and some need flock and setsid from util-linux. None needs
PATH, HOME or /tmp, because *make install* writes the commands' folder into
each.

Slurm discards the output of a hook that exits 0, so the hooks also send each
line to syslog, with the tag *rsets*.

# SETTINGS

The defaults are given in parentheses. The environment overrides them, and the settings
file overrides both. That file is /etc/rsets/hooks.conf, or the one that
*RSETS_HOOKS_CONF* names.

A broken settings file must not drain nodes. If the shell complains of it, or one of its
variables looks like a mistyped setting, the health check and the prologue say so and
only report.

*RSETS_BINDIR* (*PREFIX/bin*, as configured)
	The folder that has the commands.

*RSETS_EXPECTED* (*/etc/rsets/expected.json*)
	The node as it should be. This may also be one node that stands for any host,
	or an inventory of the whole cluster. The file may be absent only if this
	setting has its default.

*RSETS_RULES* (*/etc/rsets/rules.yaml*)
	The site's rules of health; see *rvalidate*(1). The file may be absent only if
	this setting has its default.

*RSETS_TOLERANCE* (*memory=1%*)
	The differences that count neither as a fault nor as drift.

*RSETS_REPORT_ONLY* (*no*)
	With *yes*, the prologue and the health check print a fault, change nothing,
	and exit 0.

*RSETS_SOUND_RUNS* (*3*)
	How many health checks in a row must find a node sound before it is resumed.

*RSETS_MOST_RESUMES* (*2*)
	How often a node may be resumed in 24 hours. If it then fails again, it stays
	drained.

*RSETS_STATE* (*/run/rsets*)
	The folder in which the health check keeps those counts.

*RSETS_INPUT*
	A recorded machine that the hooks discover in place of this one. The checks
	also take a set, named *\*.json*, from *rdiscover --all --health*.

*RSETS_TIMEOUT* (*10*; *20* in *prologue* and *healthcheck*)
	How many seconds each command may take. A mount or a NIC's driver has a quarter
	of it to answer, and a GPU's driver all of it. Above 22, the health check may
	end before it can name a GPU that hangs.

*RSETS_SYSLOG* (*daemon.warning*)
	The priority with which the hooks' lines, and the news of a night without a
	snapshot, go to syslog. With *no*, nothing is sent.

*RSETS_LOG*
	A file that gets the hooks' lines too.

*RSETS_HISTORY* (*/var/lib/rsets/history.json.zst*)
	The history; its folder must exist. If the settings file makes it empty,
	nothing is recorded.

*RSETS_SCONTROL*
	The path of scontrol. If it is set, the history has each job's CPU ids and
	memory.

*RSETS_SAMPLES* (*/var/lib/rsets/samples*)
	The folder for jobs' samples and footprints.

*RSETS_INTERVAL* (*30*)
	The seconds between samples.

*RSETS_MOST_SAMPLES* (*100000*)
	The number of samples after which a sampler ends if its epilogue never comes.
	The default lasts 34 days at 30 seconds.

*RSETS_ROOT*
	A recorded */proc* and */sys* to sample in place of this machine's.

*RSETS_SNAPSHOTS* (*/var/lib/rsets/snapshots*)
	The nightly script's folder.

*RSETS_GATHER* (*rdiscover --all*)
	A shell command that prints the nodes.

*RSETS_FABRIC*
	A shell command that prints the fabric, such as *ibnetdiscover*.

*RSETS_GATHER_TIMEOUT* (*600*)
	How many seconds each of those two commands may take.

*RSETS_HOSTS*
	The hosts that should answer.

*RSETS_KEEP* (*30*)
	How many snapshots to keep.

# THE PROLOGUE

The prologue applies the built-in rules of health and the site's. Where there is
an expected set, it also runs *rvalidate --expect*. *rvalidate*(1) says what is
a fault. If a file is missing, a driver is stuck or the settings file is broken,
the prologue prints a note and exits 0, because Slurm drains a node on any other
status.

A failed Prolog costs the starting job its turn. So the prologue passes over
these findings, which it leaves to the health check:

- All warnings.
- Findings on how jobs use the node: *load*, *load_per_cpu*, *memory_available*,
  *swap_free* and *stray_processes*.
- *memory_errors_uncorrected*, since those errors may be months old.
- The rule "mount not answering", since one slow file server would fail it on
  every node.

With *PrologFlags=RunInJob*, the job's cgroup hides the other GPUs from the
prologue. They still count as present, and their drivers and PCIe links are
checked. The rest of their health is unknown, and the prologue prints a note
that says so. A health check runs outside any job, and sees them all.

The prologue ignores HWLOC_XMLFILE and hwloc's similar variables in its
environment. In the settings file, they act as *RSETS_INPUT* does.

The script never drains a node itself. After a failed Prolog, Slurm's reason is
"Prolog error", until the next health check replaces it with the fault.

# THE HEALTH CHECK

The health check acts on its verdict by the node's present state. Jobs that are
running go on.

The node is in service
	A fault drains it, with the reason "rsets: FAULT (resumes when sound)".

The health check has drained it
	A fault keeps the reason up to date. After *RSETS_SOUND_RUNS* sound runs in a row,
	the node is resumed.

This prologue drained it, and the reason is "Prolog error"
	The check replaces that reason with one of its own. If the node is sound by then,
	the reason names the fault that the prologue found.

Another Prolog script drained it
	The check adds any fault to "Prolog error", and leaves a sound node as it is.

It is drained with any other reason, or is down or failing
	Nothing is changed.

A node that waits for a reboot or is powering down is not resumed. Slurm cannot
make an update conditional, so a reason that is given in the instant between the
script's question and its update is lost.

A node that fails again after *RSETS_MOST_RESUMES* resumes in 24 hours gets the
reason "rsets: FAULT (resume it by hand)", and stays drained. A reboot clears
the counts, but not that reason.

A run that could not check everything does not drain the node for that, and does
not count as sound either. If a rule can never be checked on some hosts, switch
it off for them in the site's rules. If the controller does not answer, nothing
changes, and the next run tries again. A warning goes to syslog when it appears
or changes.

On a sound node the check asks the controller once after each boot, and not again until
there has been a fault. It exits at once if another run is still at work. Each step has
a deadline, so the script ends in under a minute, which is Slurm's limit.

# THE HISTORY

For each job and node, the prologue appends a set when the job starts, and the
epilogue appends another when it ends. Every command reads the two as one set.

By default the set has the job's GPUs and a count of its CPUs, but no memory.
Its start is SLURM_JOB_START_TIME, or else the time at which the prologue ran.
Its time limit comes from SLURM_JOB_END_TIME, which Slurm 22.05 does not set.
The controller is not called.

With *RSETS_SCONTROL*, each node of each job calls the controller once. The set
then has Slurm's CPU ids, the amount of memory, and the controller's start and
time limit. If the call fails, the default record is written. A job that may
have shards is always recorded in this way, with the scontrol in *RSETS_BINDIR*,
/usr/bin or the settings file's PATH.

Slurm's GPU index follows gres.conf, and need not be the card's id. So the record of a
job with GPUs describes the machine too, which adds about a kilobyte. The query *gpu:1*
then finds the inventory's gpu 1, and *type:gpu uuid=GPU-...* finds a card wherever it
was. If the cards cannot be identified, the record keeps Slurm's ids. The epilogue says
so, unless discovery cannot see the machine's device files.

Slurm does not tell an epilogue reliably which GPUs a job had, so the record of the end
repeats what the prologue found. If no prologue ran, the epilogue takes the GPUs from
its variables, which can be wrong in two ways. They name a whole GPU for a share of one.
On a node that a shrinking job gives up, they name the GPUs of the job's first node.

The prologue records nothing if it is run as a health check, if a fault turns
the job away, or if the history's folder does not exist. If a record cannot be
written, the hook says so, and the node is not drained.

## Jobs without an end

The attribute *job_state* says what the history knows of a run. A requeued job
has a set for each run.

*ended*
	The epilogue recorded its end, which is the set's expiration.

*started*
	No end is recorded, and it may be running. The expiration is its time limit, if
	that is known.

*end_unknown*
	No end is recorded, and it is over or past its time limit. The expiration is
	the earliest time by which it must have ended, if there is one.

The attribute *end_bound* says where that time comes from:

*boot*
	It is the node's next boot. The first job to start after that boot records it.

*requeue*
	It is the start of a later run of the same job, on any node.

The query terms *at:*, *since:* and *until:* find such a run up to that bound. Without a
bound, they find it at any time after its start. It is no proof of an end that another
job took its GPU, because jobs can share a GPU. Nor is the time limit that it started
with, because a limit can be raised.

The attribute *limit* has that limit, in seconds. *rmetrics --jobs* gives the run the
samples up to its bound or its limit, whichever comes first. The run has no run time, so
*rmetrics* does not score it.

Give a history's rotated files together, in any order: a job's start may be in
one, and its end in another. Ended jobs pass through a command as they are read,
and those without an end follow when the input ends. A command keeps in memory
only the records that wait for their partner, and a few numbers for each boot
and each requeued job.

Other programs, such as zstdcat, see both records, which share the attribute
*run_id*. The prologue passes that id and the job's set to the epilogue in two
files in the folder *$RSETS_HISTORY.started*, and the epilogue removes them.
Where Slurm gives no start for the job, the time of the file with the id serves.
If no prologue ran either, the job is found only at its end.

## Crashes and full disks

Records are appended under *flock*, each as a zstd frame of its own, and synced.
An append takes the same time however long the history is, and never removes
what is there. On a full disk it adds nothing, and the hook says so.

A power cut or a bad disk can damage a record. Later appends go on after it. A
command that reads the history names each damaged place on standard error,
prints its answer from all sound records, and exits 2, since a job may be
missing from that answer. A file named by *-o* then keeps its old content. To
have exit 0 again, rotate the history by renaming it, and copy its sound records
with *rconvert --zstd damaged.json.zst >sound.json.zst*. Keep the damaged file.

Nodes can share one history only on a file system whose locks work across hosts.
Otherwise keep one on each node: the commands take several files, or their
concatenation.

# SAMPLING EACH JOB

*sample-prologue* starts *rsample*(1) for the job, and returns once the first
sample is written. *sample-epilogue* stops it, which adds a last sample, and
joins the samples to the job. Each node leaves three files for a job in
*RSETS_SAMPLES*. A requeued job's files replace those of its last run.

JOB.NODE.json.zst
	The samples of the whole node.

JOB.NODE.set.json
	What the job held of the node, and when. *RSETS_SCONTROL* and shards affect it
	as they do the history.

JOB.NODE.footprint.json
	The job's energy, traffic and efficiency on the node, as *rmetrics --json*
	gives them.

The sampler has a session of its own, and holds a lock for as long as it lives.
The epilogue signals it only while that lock is held, and kills it if it has not
ended in *RSETS_TIMEOUT*. It runs in slurmd's cgroup, so a service manager may
end it along with slurmd; the footprint's coverage then shows the gap.

While the disk is full, the sampler keeps its samples in memory, and writes them
when there is room; see *rsample*(1). A job that starts on a full disk is not
sampled, and one that ends on it has no footprint. If a sample is torn, as when
a stuck sampler is killed, the epilogue names it and makes the footprint from
the others.

# THE NIGHTLY SCRIPT

*nightly* takes a snapshot, and prints what *rcompare*(1) finds between the last
one and the new one. A change that does no harm, such as new firmware, is named
once. A fault is a lost node, or anything that fails *rvalidate --expect*. It is
named each night until it is mended, or accepted with *nightly --accept HOSTS*.
A repair is reported as "mended: HOSTS", and is not drift.

While there are faults, *before-faults.json.zst* in the snapshots' folder holds
those hosts as they were before.

If the gather command has *rdiscover --all --health*, the report also names each
failed rule, each warning and each rule that could not be checked, every night.
To accept one, switch the rule off for those hosts.

A host is absent if its line is cut, the launcher fails for it, or it has not
answered when the gather command runs out of time. The snapshot is still taken,
and the exit status is 1. An absent host is named each night. It keeps its last
description, and is compared with that when it returns.

With *RSETS_HOSTS*, any host of that list that does not answer is absent.
Without it, a missing host is absent if the gather command failed or wrote to
standard error, or a line was cut. After a gather with no such trouble, it is
reported as lost. Set *RSETS_HOSTS* if your launcher always writes to standard
error, or a retired host stays absent for good.

The script exits 2 and leaves the hosts' snapshots as they were if no host
answers, or if the gather command fails with no message and no absent host to
explain it.

With *RSETS_FABRIC=ibnetdiscover*, the script first compares the fabric with
*fabric.json.zst* in the snapshots' folder. It normally replaces that file, so a change
is named once. While a cable or switch is missing, slower or in doubt, it keeps the old
file. Every change is then named each night, until the fault is mended or you run
*nightly --accept-fabric*.

A discovery of the fabric that fails, is cut off or writes to standard error is neither
compared nor stored. The hosts are still checked, and the exit status is 2 unless they
have a finding.

# EXIT STATUS

*healthcheck*, *prologue*
	1 for a fault, and otherwise 0.

*epilogue*, *sample-prologue*, *sample-epilogue*
	Always 0.

*nightly*
	1 for drift, faults or absent hosts, 2 if it could not tell, and otherwise 0.

No script exits 0 after SIGTERM, so a check that Slurm cuts short does not pass.

# SEE ALSO

*rvalidate*(1), *rcompare*(1), *rsample*(1), *rmetrics*(1)

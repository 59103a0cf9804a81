rsets-formats(7)

# NAME

rsets-formats - the formats that rsets reads and writes, and files as people save them

# DESCRIPTION

Every command recognises the format of its input by the content. *--from* overrides
that, *--to* chooses the format to write, and *rconvert --list* prints the names.
*--verbose* says what a write leaves out. If a format cannot express something
correctly, the command refuses to write it, with exit status 2.

This page begins with a catalogue of all formats. The rules for any file and for tables
follow, and then those of single formats. *rset*(5) describes the native formats. The
formats of the schedulers and of monitoring systems have pages of their own:
*rsets-slurm*(7), *rsets-pbs*(7), *rsets-flux*(7), *rsets-kubernetes*(7) and
*rsets-monitoring*(7).

# FORMATS OF SETS

## Read and written

*rset*, *yaml*
	The native form as JSON, or as YAML with one document for each set. Nothing is lost.
	YAML is known by a line that starts with "rset:".

*hostlist*
	Host names. A write loses everything else. See HOST LISTS.

*hostfile*
	Hosts with numbers of slots. A write loses everything else. See FILES FOR LAUNCHERS.

*hwloc*
	hwloc's XML, for one node. See HWLOC.

*slurm.conf*, *gres.conf*, *topology.conf*, *topology.yaml*
	Slurm's configuration. A write loses what the one file has no key for: domains, caches,
	devices other than GPUs, edges, ranks and most attributes.

*flux*
	Flux's R.

*treepool*
	An R with a TreePool.

*jgf*, *flux-jgf*
	Fluxion's JSON graph, bare or in an R.

*nccl*
	NCCL's topology XML, for one node. A write loses all but where the GPUs and NICs are.
	See NVIDIA'S TOOLS.

*clustercockpit*
	ClusterCockpit's cluster.json, with a subcluster for each kind of node. A write loses
	which parts of a node are held, memory, caches, devices other than GPUs, the place of
	GPUs, edges, ranks, times, what is above the nodes, and most attributes.

*sys-sage*
	Sys-sage's XML. See SYS-SAGE.

## Only read

*node-table*
	A table with a row for each node. See TABLES.

*slurm-nodes*, *slurm-nodes-json*
	*scontrol show node*, with or without *-o* and *-d*; and *sinfo -N --json*,
	*scontrol --json show node* or slurmrestd's nodes.

*slurm-jobs*, *slurm-jobs-json*
	*scontrol -d show job*, with or without *-o*; and *squeue --json* or slurmrestd's jobs.

*slurm-reservations*, *slurm-reservations-json*
	*scontrol show reservation*, also with *-o* or *--json*; and slurmrestd's reservations.

*slurm-partitions*, *slurm-partitions-json*
	*scontrol show partition*, also with *-o* or *--json*.

*slurm-licenses*, *slurm-licenses-json*
	*scontrol show licenses*, also with *-o* or *--json*.

*slurm-topology*
	*scontrol show topology*.

*qstat*, *qstat-json*
	*qstat -f* of PBS Pro or OpenPBS, as text or with *-F json*. They are also read as jobs.

*pbsnodes*, *pbsnodes-json*
	*pbsnodes -a* of PBS Pro or Torque, and *pbsnodes -av -F json*.

*pbsnodes-assigned*
	The same text, read as what is in use. It is never guessed, so name it with *--from*.

*kubernetes*, *kubernetes-yaml*
	*kubectl get -o json* or *-o yaml*. Pods are also read as jobs.

*ibnetdiscover*, *iblinkinfo*
	An InfiniBand fabric, from *ibnetdiscover* (also with *-p*, *-f*, *-s* or *-g*) or
	*iblinkinfo* (also with *-l*). The whole text is one set, which may have several
	subnets. See A FABRIC in *rset*(5).

*nvidia-smi*, *nvidia-query*, *nvidia-topo*
	A node's GPUs, its NVLink domain, and its matrix of links. See NVIDIA'S TOOLS.

*mt4g*, *mt4g-csv*, *caps-numa-benchmark*, *cccbench*, *iqm*
	The results of benchmarks. See MEASUREMENTS.

## Only written

*machinefile*, *sshloginfile*, *taskmap*, *rankfile*, *mask_cpu*, *map_gpu*, *taskset*
	Where a launcher is to run its tasks. See FILES FOR LAUNCHERS.

*env*
	The variables that *rbind*(1) would set, quoted for the shell's *eval*.

*dot*
	The tree and the edges, for Graphviz. See DOT AND CSV.

*csv*
	A row for each resource. See DOT AND CSV.

*prometheus*
	One set as an inventory, in gauges. It loses ids, the tree, edges, slots, times and most
	attributes.

# FORMATS OF JOBS

A set with times also serves as a job; see SETS AS JOBS.

## Read and written

*rjob*
	The native form. Nothing is lost.

*swf*
	The Standard Workload Format of the Parallel Workloads Archive. See SWF.

*csv*
	A row for each job. It is the easy way in from any other scheduler; see TABLES. A write
	loses the job's set, the machine and unknown keys. A control character in a name is
	written as *\\x0a* and its like, and stays so when it is read back.

## Only read

*sacct*, *sacct-json*
	sacct's table, with any columns; and *sacct --json* or slurmrestd's accounting.

*jobcomp*, *jobcomp-json*
	Slurm's job completion log, and what its Elasticsearch and Kafka plugins send.

*pbs-log*
	The accounting log of PBS Pro, OpenPBS or Torque.

*batsim*
	The jobs.csv of a Batsim run. See BATSIM.

*flux-jobs*
	*flux jobs --json* and *flux job list*. They lack GPUs, memory and CPU time.

*clustercockpit-job*
	ClusterCockpit's meta.json, and its REST API's list of jobs. See JOBS IN JSON.

# FORMATS OF SAMPLES

## Read and written

*rsample*
	The native form. Nothing is lost.

*ldms*
	The CSV files of LDMS's store_csv. A write loses the unknown keys of a sample.

## Only read

*ibqueryerrors*, *perfquery*
	The counters of InfiniBand ports. See INFINIBAND'S COUNTERS.

## Only written

*prometheus*
	Each host's latest sample, for node_exporter's textfile collector.

*influx*
	InfluxDB's line protocol, for ClusterCockpit's metric store. It loses the job, fractions
	of a second, and counters' totals.

# FILES AS PEOPLE SAVE THEM

These rules hold for all formats, and for tables, jobspecs and templates. A file may
have:

- zstd or gzip compression. For bzip2, xz, lz4, zip, tar, xlsx and Parquet, the error
  names the format. Unpack such a file into a pipe, as in *xzcat trace.swf.xz | rmetrics*.
- A byte order mark of UTF-8, UTF-16 or UTF-32, and the further marks of files that were
  joined with *cat*.
- Lines that end in LF, CRLF or CR, and a last Ctrl-Z.
- A shell prompt, a scheduler's command line or a Markdown fence as its first line. All
  such lines are then skipped. A bare prompt at the end is always skipped.
- A terminal's colours from its first byte on, as *jq -C* writes them.
- JSON objects one after another, on one line each or pretty-printed, or in a list, as
  *jq -s* writes them.

## A launcher's labels

Commands read the output of *srun -l*, *pdsh*, *clush* and *flux exec -l* as it is. That
covers lines of the form "LABEL: TEXT", and the blocks of *clush -b* and *dshbak*. The
label only keeps the tasks apart; each node's name comes from its set.

srun cuts lines at 1,024 bytes, and interleaves the pieces. rsets needs the labels to
rejoin them, so without *-l* the error says to add it.

A message of the launcher, such as "srun: error: ...", becomes a warning that quotes it.
A task's own error message, or just "Killed", becomes a warning with its label. If no
task gave a set, the exit status is 2. *runion*(1) says what becomes of a task that
stopped in the middle of its set.

## Encodings

Text is UTF-8, unless a byte order mark or *--encoding* declares another encoding. rsets
never guesses, since a wrong guess would garble names in silence. *--encoding* takes the
names that *iconv -l* lists. It applies to all of a command's inputs, except those with
a mark and the JSON that rsets writes.

A byte that is not valid in the encoding is exit 2, except in free text. A scheduler
copies whatever bytes a user gave as a job's name, and one such job should not stop a
report. So the byte becomes U+FFFD in the free text of Slurm, PBS and Flux, and in the
comments of an SWF trace. In the name of a user, account, partition or host it is still
an error, since two names could become one.

## Damaged histories

A history is a file of native records that *--append* adds to. An append never removes
anything, so a record that a crash tore stays in the file, and later ones follow it.
Filters and reports name each damaged place, go on at the next sound record, print their
result, and exit 2. A file named by *-o* keeps its old content.

Keep a history compressed: each record then has a checksum, and a flipped bit costs just
that record. In plain JSON a flipped bit can give another sound record. *zstd -d* stops
at the first damage, so read a history with *rconvert*.

Where a missing record would make the answer wrong, damage ends the command with no
result. That is so for sets that are subtracted, compared or allocated from. It is also
so for YAML and the other text formats.

## Files that are cut off

A file that is cut off is exit 2 wherever the cut shows. It shows in:

- compressed data, JSON and XML;
- a row that lacks fields;
- a state, date or duration of sacct;
- a PBS end record, before its exit status.

A value that is cut short can still look sound. So a last line without a line end gets a
warning in files of sacct, scontrol, pbsnodes, jobcomp, PBS, Batsim and LDMS.

If the last line of a Slurm topology has no line end, it is exit 2 where that line stops
in half a switch or block, or names a host that *slurm.conf* lacks. If the file is
whole, end the line.

Some cuts cannot be seen: one between two records, or between two lines of YAML,
*slurm.conf* or a file of hosts. Compress a file before you copy it, and any cut is
found.

## Checks on a file that may be cut off

Some texts have no end mark: the output of *pbsnodes* and *scontrol*, Slurm's
configuration files, YAML, tables of nodes and files of hosts. rsets suspects a cut in
them if the last line has no line end. It also does if the blank line is missing that
*pbsnodes* and *scontrol* print after each record. A list of hosts on one line is
exempt, since *printf* and *echo -n* leave no line end.

*rcompare* and *rvalidate* must not report as lost what was only cut from the file. So
they report these findings as doubts, with exit status 2:

- one about a host that the text lacks, or a host of its last record;
- a fault in the last line;
- one about any host, in a host file or *gres.conf* where one host's lines lie apart.

Findings on earlier records stand. The commands mention the cut only if a finding
depends on it.

# TABLES

rsets reads tables as programs and spreadsheets save them. That covers tables of jobs,
nodes and attributes, Batsim's jobs, and the results of benchmarks. The rules for
numbers below also hold for LDMS, and those for times also hold for sacct. A table may
have:

- Commas, semicolons, tabs or bars between its cells. A cell that holds one of them is in
  quotes.
- Its columns in any order. Letter case, spaces, dots, hyphens and underscores in a
  heading do not count.
- Up to 19 rows of title above the header.
- Blank rows, rules of dashes, and comments that start with *#*. They are skipped.
- A row of totals, or a note. It is left out, with a warning.
- The headers of several files that were joined with *cat*. Each may have other columns.
- Missing values, written as an empty cell, NA, N/A, #N/A, NaN, NULL, None, \\N, a hyphen
  or a question mark.

## Naming columns

*--map THEIRS=OURS,...* says what the columns of a table of jobs, of nodes or of
attributes hold. *THEIRS=OURS:UNIT* also gives the unit, and *THEIRS=* leaves a column
out.

```
rconvert --map task=id,queued=submit,minutes=runtime:min,accel=gpus jobs.csv
```

Times and durations may be in *s*, *ms*, *us*, *ns*, *min*, *h* or *days*. Memory may be
in *B*, *MiB*, *GB* and the other units of size. Cores, nodes and GPUs may be in *milli*
or *percent*.

A unit at the end of a heading needs no map, as in *memory_mib*, *cpu_milli* or
*Run time (min)*. Only a map can give the unit *percent*, or say that a point in time is
counted in minutes, hours or days.

It is an error if the map names a column that the table lacks, if one of our names is
unknown, or if no input is a table. An option can name a table of nodes, as
*rsimulate --cluster* does. The map applies to that table only if it has all of the
map's columns.

## Tables of jobs

rsets takes a table for jobs if it has a column of ids and a column of times. Without
ids it needs two columns of times, and also a submission, a run time or a size. A table
with job ids but no time that rsets knows is refused until *--map* names one.

Each entry gives our name for a column, what it holds, and other headings that are
recognised.

*id*
	Text. Also *job_id*, *id_job* and *job_number*.

*user*
	Text. Also *user_name*, *user_id* and *id_user*.

*name*, *hosts*
	Text. Also *job_name* and *nodelist*.

*raw_id*, *cluster*, *group*, *account*, *partition*, *qos*
	Text.

*submit*
	A time. Also *submit_time*, *submitted_time*, *submission_time*, *time_submit*,
	*submitted_at* and *arrival_time*.

*eligible*
	A time. Also *eligible_time* and *time_eligible*.

*start*
	A time. Also *start_time*, *starting_time*, *time_start* and *started_at*.

*end*
	A time. Also *end_time*, *finish_time*, *time_end*, *ended_at* and *finished_at*.

*runtime*
	A duration: seconds, 1:30:00 or 2-01:30:00. Also *elapsed*, *elapsed_raw*,
	*elapsed_time* and *execution_time*; and *duration*, unless there are a start and an
	end.

*wait*
	A duration, which gives a missing start. Also *wait_time* and *waiting_time*.

*limit*
	A duration, or UNLIMITED. Also *time_limit* with a unit.

*cpu_time*, *predicted*
	Durations.

*cores*
	A number. Also *cpus*, *ncpus*, *alloc_cpus*, *num_cpus*, *cpu_num*, *cpu_count* and
	their like, and *cpu_milli*.

*requested_cores*
	A number. Also *req_cpus* and *cpus_req*.

*nodes*
	A number. Also *nnodes*, *num_nodes*, *node_num* and *nodes_alloc*.

*gpus*
	A number. Also *ngpus*, *num_gpus*, *gpu_num* and their like.

*memory*, *memory_used*
	Bytes, or a size such as 16G. The first is also *mem* with a unit.

*energy*, *exit_code*
	Numbers.

*billing*, *repeat*, *replay_index*, *constraints*, *gpu_type*, *tres*, *reservation*, *scenario*, *requested_gpu_type*
	The first three are numbers, and the rest text. They are read only from a table that rsets
	wrote, or if *--map* names them.

*task*
	The number of an array's task, where tasks share an id. It is read only if *--map* names it.
	Task 3 of job 7 then has the id *7_3*.

*state*
	One of the job stream's states or of Slurm's, or Succeeded, Success, Pass, Killed,
	Waiting or Queued. Also *status*, *job_state* and *st*.

Other columns are not read, unless *rsimulate --order* names them. A warning names any
that seems to hold a time or a size that the jobs lack.

An unknown word for a state is an error if the heading is *state*. Under the other
headings it gets a warning, and the state is unknown.

A row with an empty start, an end and a run time of 0 is a job that never started. Rows may share an
id; see RUNS THAT ARE LISTED TWICE.

Two rules serve tables from Slurm. Under the heading *JobID*, a step such as *7.batch*
below job 7 is left out. *squeue* also prints times that it only expects, so its
*START_TIME* and *END_TIME* are read only beside a column with the state.

## Public GPU traces

Helios; Acme's Seren and Kalos
	They need no map. Kalos gives memory for each pod, which is not read.

Alibaba's openb pods
	Map *name=id*, *creation_time=submit*, *scheduled_time=start* and *deletion_time=end*. A
	pod that shares a GPU counts as one GPU, since *gpu_milli* is not read.

Alibaba's openb nodes
	Give *--map sn=host,gpu=gpus,model=gpu_model*.

Alibaba's PAI tasks
	Map *plan_cpu=cores:percent*, *plan_gpu=gpus:percent* and *plan_mem=memory:GiB*. Put the
	_.header_ file first with *cat*. The sizes are those of one instance, so multiply them by
	*inst_num* beforehand.

Alibaba's PAI machines
	Give *--map cap_mem=memory:GiB*. The _.header_ file must come first here too.

MIT Supercloud
	Give *--map state=,timelimit=limit:min*. Its states, GPUs and memory are codes of
	Slurm's database, and are not read.

Philly
	Its log is nested JSON, and has to be made a table first.

## Tables of nodes

The format *node-table* has a row for each host, or for each list of like hosts.

*host*
	The hosts. Also *hostname*, *node*, *nodename* and *nodelist*. If the table has a
	column of counts, *name*, *hosts*, *nodes*, *machine* and *server* serve too.

*cpus*
	Hardware threads. Without *cores*, each is a core too. Also *ncpus*, *num_cpus*,
	*cpu_num*, *cap_cpu* and their like, and *cpu_milli*.

*cores*
	All of a node's cores. Also *ncores*, *num_cores* and *core_count*. If the table has
	a column *sockets*, the figure might be for one socket, so it is read only with
	*--map cores=cores*.

*gpus*
	GPUs, which are numbered from 0. Also *ngpus*, *num_gpus*, *gpu_num*, *cap_gpu* and
	their like.

*gpu_model*
	The *model* of the GPUs. Also *gpu_type*.

*gres*
	GPUs as Slurm lists them, such as gpu:a100:4.

*memory*
	A node's memory. A number below 2^32 needs a unit. Also *mem*, *ram* and *cap_mem*.

*state*
	It gives the attributes *state* and *available*, as for Slurm's nodes. A word that
	neither Slurm nor PBS uses is an error, except up, online, ready, active and ok.

A figure that the table lacks is unknown, and not zero. Every other column is an
attribute, and *--map THEIRS=attrs.KEY* renames one.

*sinfo* and *squeue* both print a *NODELIST*, and the *CPUS* beside it may be those of a
whole job. Such a table is read only with *--from node-table* or *--map*.

## Tables of attributes

*rannotate --table* sets each column of a table as an attribute of the row's hosts. The
header is the first row with a column named host, hostname, node, nodename or name. A
host may be a host list, be in capitals, or have its domain.

An attribute's key is the heading in lower case, with underscores for spaces, unless
*--map* renames it. An empty cell or #N/A sets nothing.

If every cell of a column is a number or a missing value, the cells are read as numbers,
and the missing ones set nothing. In any other column, only a plain decimal such as 12.5
is a number, and NA is text. These stay text:

- a number with leading zeros, such as *007*, and an IP address;
- a column of pairs such as *"2,3"*, in a table that is separated by commas;
- every cell under *--map THEIRS=KEY:text*.

## Numbers

A number may be *1234.5*, *1234,5*, *1,234.5*, *1.234,5*, *1 234,5* or *1'234.5*. Only
forms like *1.234* and *1,234* are ambiguous, since the mark may be a decimal sign or
may group thousands. rsets settles that by the first of these that applies:

. *--decimal point* or *--decimal comma* decides for all columns.
. Another cell of the same column, above or below, shows the decimal sign.
. In a column of counts, the number is refused.
. The mark is a decimal sign if it is the usual one: a comma in a table with semicolons,
  and otherwise a point. No other column may show the other sign.

Any other case is refused. In step 4, a point always counts as usual for LDMS, Batsim
and the benchmarks. A long table is read as it comes, so it is an error if a late cell
contradicts that step.

## Times

A time is seconds, or a date with a time of day: *2026-03-17T14:30:00*,
*17.03.2026 14:30*, *3/17/2026 2:30 PM* or *17 Mar 2026 14:30*. It may have a fraction,
and a zone such as *Z*, *UTC* or *+08:00*. Without a zone it is local, so set *TZ*. A
start or an end of -1 means that the job never started or ended. So does 0, where other
times are dates.

Some times can be read in two ways.

04/03/2026 14:30
	It is read if a day above 12 in the same column shows the order. Otherwise give
	*--date-order* dmy or mdy.

3/17/26 14:30
	It always needs *--date-order*, since the year might come first.

46098.375, or any number from 34,700 to 54,790
	It may be a spreadsheet's count of days. It is read as seconds if another time of the
	table is seconds outside that range. Otherwise give *--map submit=submit:days* or *:s*,
	and likewise for each column of times.

20260317
	It may be a date. It is read as seconds if another time of the table is seconds.
	Otherwise write the date as 2026-03-17T00:00, or give *--map submit=submit:s*.

1773705600250
	It is read if its heading has a unit. Otherwise give *--map submit=submit:ms*.

Beside times in days, a duration with a fraction needs its unit too, as in
*--map runtime=runtime:days*.

While rsets waits for a later row to settle such a question, it holds up to 1 GiB of the
table in memory.

# RUNS THAT ARE LISTED TWICE

Dumps of periods that touch or overlap list some runs of jobs twice. *rmetrics*, *rpredict*,
*rsimulate* and *rls* count such a run once. *rusage*(1) has stricter rules of its own.

- A finished run is left out if one has come before with the same cluster, id, times, user and
  cores. For a job of one node the host must be the same too, since each node's history has
  its own part of a job. Between dumps with different columns, the id, start and end decide,
  and the cluster if both name one.
- Except in *rpredict*, a job that is not over yields to a later record of it.
- A record without a date, or with an id that sacct has cut short, is never a repeat. Nor is a
  job of a replay, nor a run without a start in a stream, in a table or in *rpredict*.

When *rconvert* or *rfilter* is given several files, it leaves out a finished run that an earlier
dump had. Of a stream or a table, it leaves out only the records that an earlier file had with
the very same values.

Take dumps for these commands without sacct's *-T*, which moves starts and ends into its window.
If a window has cut off the end of a run, the time that another dump adds is one more run.

## Tasks that share an id

In a table, and in a stream that was made from one, the tasks of an array may share an id. If a
column numbers them, name it with *--map* _COLUMN_*=task*, and each task gets an id of its own.

Otherwise finished tasks all count if they differ in their times, user, cores or single host. Two kinds
of record could be a task as well as a repeat. They count as tasks, with a warning, and *rusage*
refuses them:

- A record is like an earlier one, and no record of another id lies between the two. Sorting
  joined files, or picking lines from them, can bring a repeat there, so join and filter with
  *rconvert* and *rfilter*.
- A row differs from an earlier one only in a column that is not read. Its id gets a mark, as in
  *7~3fa9c21b05e4?*. A column that is headed *index*, or has no heading, is not compared.

A record in a stream that has *billing*, *tres* or *set* comes from a scheduler, and shares its id
with no other job.

# HOST LISTS

A host list has names one to a line, or folded as Flux, Slurm, pdsh and ClusterShell
fold them. A comment starts with #. The whole input becomes one set of bare hosts,
without repeats.

Each set is written as one line of names. *--dialect* folds it for flux, slurm,
clustershell or clustercockpit, and refuses a name that the tool would misread.

A header above the names, such as NODELIST, HOSTNAMES, Host or name, is skipped.
*--from hostlist* skips only Slurm's headers, and takes any other word for a host.

## How a host list is recognised

Almost any word could be a host's name, and an error message must not pass for a set. So
without *--from hostlist*, a text is a host list only if it passes all of these tests:

- Names have only letters, digits, hyphens, underscores and dots.
- No name is a number, a size, a date or a file name such as job.out. An IPv4 address is
  allowed.
- No name is a state or a message, such as idle or Error.
- No name looks like a heading, as described below.
- If a line has several words, each has a digit or a comma.
- If there are several lines, each with several names, one of them has a series such as
  n1,n2. Otherwise they are taken for the rows of a table.
- The file's name does not end in .json, .R, .yaml or .xml, compressed or not.

A word looks like a heading if it has no digit, and is all in capitals or has an
underscore. On the first line, so does a word such as rack or server, and a capitalised
word above names that are not. A word in one list with a folded name is never a heading.

# HWLOC

hwloc's XML is known by its root element. It gives one node, described as by
*rdiscover*(1). It is an error if the installed hwloc cannot read the XML's version.

Only a set of one node can be written. Threads and NUMA domains that the set does not
hold are marked as disallowed, and devices that it does not hold are left out. GPU
tiles, file systems, and the types, edges and attributes that hwloc lacks are lost.
hwloc orders sibling objects by their first online threads.

# FILES FOR LAUNCHERS

These formats tell a launcher where to run its tasks, in the numbering that it expects.
Each slot is a task; *rsplit --each* and *ralloc* make slots. A node without slots, such
as *rsplit --by* gives, has a task for each core. A node without cores is left out.
Tasks are numbered node by node in the set's order, and on a node by slot or core.

Each set of a stream is written as a launch of its own. mpirun and srun refuse the
output for several sets, so join pieces with *runion* first.

*hostfile*
	Lines such as "n1 slots=4", for Open MPI's *mpirun --hostfile*.

*machinefile*
	The host's name once for each task, for *mpiexec -f* of MPICH and its kin.

*sshloginfile*
	Lines such as "4/n1", for GNU parallel's *--slf*.

*taskmap*
	Flux's task map (RFC 34), such as [[0,2,4,1]]. The nodes count from 0, and need no
	names.

*rankfile*
	Lines such as "rank 0=n1 slot=0-3", with logical core ids. Open MPI 5 takes it as
	*--map-by rankfile:file=FILE*, and version 4 as *--rankfile FILE*. The ids count
	over the whole machine, but inside a cgroup Open MPI may count only the cores left
	to it. So check with *mpirun --report-bindings*, or use *rbind*. This format and
	*hostfile* were run with Open MPI 4.1.4 and 5.0.11.

*mask_cpu*
	A mask of the OS's CPUs for each task, such as "mask_cpu:0xf,0xf0", for
	*srun --cpu-bind*. srun honours masks only with the task/affinity plugin, in a step that
	has all of the node's CPUs.

*map_gpu*
	Each task's GPU, such as "map_gpu:1,0", for *srun --gpu-bind*. It is mask_gpu if a task
	has several. The numbers are Slurm's indexes, which do not count GPUs that a device
	cgroup hides.

*taskset*
	The OS's numbers of all of one node's CPUs, whatever its slots, for *taskset -c*.

## What is refused

Each of these is exit 2.

- In any of the formats, a set with no core, since a launcher would fall back on its own
  default.
- In any of the formats, a bare host name, or threads whose cores are not known. Intersect
  the set with an inventory.
- In *rankfile*, *mask_cpu* and *taskset*, a count of cores without ids.
- In *mask_cpu* and *taskset*, a set without the OS's numbers, such as a Flux R. Intersect
  it with an inventory.
- In *rankfile* and *mask_cpu*, a slot without a core.
- In *map_gpu*, a slot without a GPU, or several GPUs and no slots.
- In *map_gpu*, GPUs that Slurm could count in several orders. Unite the set with
  gres.conf.
- In *rankfile*, only some threads of a core. Give *--partial-cores* keep or drop.
- In *mask_cpu* and *map_gpu*, nodes whose lists differ, or a host with several ranks,
  since srun applies one list to every node. Use *rbind* in each task.
- In *taskset*, several nodes.
- In the formats with names, a host name that is all digits, or has other characters than
  letters, digits, and inner hyphens, underscores and dots.
- In *hostfile* and *rankfile*, a host that is named as a keyword of Open MPI, such as
  slots or cpu.
- In *machinefile* and *rankfile*, more than 16,777,216 tasks.

## Reading host files

*hostfile* reads four forms of line:

```
n1           once for each slot: PBS_NODEFILE, LSB_DJOB_HOSTFILE
n1 slots=4   Open MPI, whose max_slots is ignored
n1:4         MPICH and Intel MPI
4/n1         GNU parallel
```

Lines for one host add up, and *#* starts a comment. The slots become a count of *pu*
without ids. When such a node is written for a launcher, it has a task for each of them.

A script should say *--from hostfile*, because the format is not always recognised. A
job with one slot on each node has a file with neither repeats nor numbers. That is read
as a *hostlist*, whose names stand for whole hosts. And unless its lines say *slots=*, a
file's names must pass the tests under HOST LISTS.

# NVIDIA'S TOOLS

The output of nvidia-smi may carry the labels of pdsh, clush or srun.

## nvidia-smi

This format is the output of *nvidia-smi -q*, *-q -x* or *-L*. Each capture gives a node
that has only GPUs, with the attributes that *rdiscover* gives them: addresses, UUIDs,
model, memory, firmware, driver version, PCIe link and health. A MIG slice is a GPU that
names its card. *-L* has only models, UUIDs and the slices' profiles. The GPUs join an
inventory by PCI address, or else by UUID. The list of processes is not kept.

- nvidia-smi does not name its host. A label from pdsh or clush names it, and a label
  from *srun -l* gives it a rank. Captures without a label get ranks from 0 in each
  file. Two captures of the same GPU get the same rank.
- An idle GPU lowers its PCIe generation. So *pci_speed* is computed from the link's
  present width and its highest generation.
- "N/A" and "Unknown Error" are unknown (null), unless the record shows that the card
  lacks the feature.
- If nvidia-smi cannot determine a GPU's handle, the GPU has *answering* false.
- If nvidia-smi cannot reach the driver or finds no device, the node has
  *gpus_answering* false, and *gpu_error* holds the message. *gpus_answering* is null if
  only some GPUs were listed.
- A capture that is cut off is exit 2. *-L* has no count of GPUs, so a cut between its
  lines cannot be seen.
- A capture of a single GPU among several, as with *-i*, is read with a warning. The
  other GPUs count as unknown.

## nvidia-query

This format is the CSV of *nvidia-smi --query-gpu* for the fields *fabric.clusterUuid*
and *fabric.cliqueId*. It gives one node, held alone, within its NVLink domain. Other
fields need the header, and add nothing.

## nvidia-topo and nccl

These are the matrix of *nvidia-smi topo -m*, and NCCL's topology XML. Each gives one
node with GPUs, NICs and threads, and the edges between them. They tell nothing of cores
or memory.

Such a node only says how parts are wired, and its shape has the key *wiring*. When it
is laid over an inventory, devices are matched by PCI address or by name, and CPUs by
their OS numbers. A matrix names its GPUs only by their place in PCI order, so it must
list as many cards as the machine has.

The wiring may put a device elsewhere in the tree than discovery did. The inventory's
shape then gets the key *rewired*, and a later comparison with a discovery ignores where
its devices are.

*rconvert --to nccl* writes a file for *NCCL_TOPO_FILE*. It describes the whole machine,
and leaves NVLinks for NCCL to find. Its *version* is 1, which is NCCL's; RCCL asks for
2.

# MEASUREMENTS

These are the benchmarks that sys-sage reads. *rannotate --attach* puts their results
into the nodes of a set. The files name no host, so the results go to every node of the
set, or to what *--where* selects. Like nodes still share one shape. Attaching again
replaces the earlier results. A node needs a description of its hardware: intersect a
host list or a Flux R with an inventory first.

## Memory and cores

*caps-numa-benchmark* measures memory. Each row gives a *transfer* edge from *src_numa*,
or from the thread *src_cpu*, to *target_numa*. Its *latency* in ns comes from the
column *ldlat(ns)*, and its *bandwidth* in MB/s from *bw(MB/s)*.

*cccbench* measures the latency between cores. Each row gives a *c2c* edge from *xcore*
to *ycore*, with *latency*, *latency_min* and *latency_max* in ns from *xylat*.

Columns are found by name, and others are ignored. Each edge is directed, and has the
format's name. Rows with the same ends are averaged. The numbers in a file are OS
indexes, as *rls --ids TYPE --os* shows them. A number that a node lacks is an error,
with its line and column.

As in sys-sage, *xcore* and *ycore* are the OS's core numbers, not its thread numbers.
cccbench itself pins by thread number, so its file is right only where the two agree.

The OS's core numbers often start again on each socket. A number that could mean two
cores is an error, so select one socket, as with *--where socket:1*. Only the edges
within the selection are then replaced.

## GPUs

*mt4g* is the JSON of mt4g 1.x, and *mt4g-csv* the output of 0.1. As far as mt4g
measured them, each selected GPU gets *gpu.memory* (a pool of bytes), *gpu.l3*, *gpu.l2*
and *gpu.sm*. Each *gpu.sm* gets *gpu.pu*, *gpu.l1*, *gpu.scalar_l1*, *gpu.texture*,
*gpu.read_only*, *gpu.constant_l1*, *gpu.constant_l1_5* and *gpu.shared*. These come and
go with their GPU, and never count as the host's threads, caches or memory. Nothing
checks that the GPU is of the measured model, so on a mixed cluster use *--where*.

A latency is the same from every *gpu.pu*, so it is an attribute of the cache or memory,
not an edge. These are the attributes.

Of the GPU
	*measured_model*, *measured_vendor*, *measured_at*, *compute_capability*, *clock* (MHz),
	*warp_size*, *constant_memory*, *registers_per_block*, *registers_per_sm*,
	*max_threads_per_block*, *max_threads_per_sm*, *max_blocks_per_sm*.

Of a cache or memory, in bytes
	*size*, *line_size*, *segment_size*, *fetch_granularity*, *size_per_block*.

Of a cache or memory, with units
	*latency* (cycles), *latency_p50*, *latency_p95*, *latency_stdev*, *latency_ns*,
	*miss_penalty*, *read_bandwidth*, *write_bandwidth*, *clock*, *bus_width*.

Others of a cache or memory
	*shared_with* (the types that are the same physical cache), *size_confidence* (0 to 1),
	*size_at_least* (true if the size is a lower bound).

A *gpu.memory* that discovery found as a NUMA domain keeps its id and size, and gains
the rest.

## Quantum computers

The format *iqm* is the calibration of an IQM computer. It gives each selected node a
*qpu* named for its *backend_name*, or renews the one of that name. It is held whole,
like a GPU. Each *qpu.qubit* inside has *t1*, *t2*, *q1_fidelity* and
*readout_fidelity*; these are plain numbers, since the file states no unit. Each pair in
*two_q_fidelity* is a directed *coupling* edge with a *fidelity*.

## A file by itself

Any command reads these files as a partial description of the host that it runs on. So
*rdiscover | runion - numa-benchmark.csv* works, within limits that *--attach* does not
have:

- The GPU is *gpu:0*, and an OS index is taken for the id. Where the topology says
  otherwise, as is usual for cores, the union is refused.
- The union holds the domains and cores that were measured, even those that a cgroup
  hides.
- It merges with earlier results and does not replace them.

# DOT AND CSV

## dot

Containment is a solid line. An edge is dashed, and is drawn only if all of its ends are
in the set. An edge with more than two ends meets in a diamond. If it is directed, it
leads from the first end to the others.

Like nodes in one place are drawn once, except those at the end of an edge between
nodes. Every core and thread is a vertex, so filter a large machine first. The format
loses slots, times, what is not held, and attributes other than name, model and size.

## csv

The first nine columns are host, rank, type, id, os, name, size, unit and parent. Each
attribute has a further column, in order of name. Each set has its own header, so
*runion* a stream first.

- Lists and objects are written as JSON.
- An attribute that is named like a fixed column gets *attrs.* in front.
- A pool's *size* is the amount held.
- A count without ids is a row with no *id*, and the count in *size*.
- Text that a spreadsheet would take for a formula gets an apostrophe in front.

The format loses edges, slots, what is not held, and the set's job, times and
attributes.

# SYS-SAGE

sys-sage's XML is read in the dialects of versions 0.4 to 0.5 and 1.x. *--to sys-sage*
writes 1.x, valid against sys-sage's schema. The components' addresses are serial numbers, so one set always
gives the same bytes. The mapping follows sys-sage's exporter; the output has not been
tried on its importer.

## Components

Each component of sys-sage becomes a resource of this type:

```
Node              node
Chip              socket, gpu or chip, by its type
Cache             l1d, l2, l3 and so on, or else cache
NUMA              numa, with a memory pool of its size
Memory            memory, or memory_domain if it has children
Core, HW_Thread   core, pu
Subdivision       group, or sm for type 2
Storage           disk
QuantumBackend    qpu
AtomSite, Qubit   atom_site, qubit
GenericComponent  component
```

- The Topology is the set itself. It becomes a resource of the type *topology* only if
  it has its own name or id, a sibling or a relation.
- A Chip without a type is a GPU if it is named *GPU* or has an SM, and otherwise a
  socket. A type code other than 1, 3 and 4 is kept as *chip_type*.
- A cache has *size*, *ways* and *line_size*. A *memory_domain* contains the memory's
  pool.
- What lies in a GPU is *gpu.sm*, *gpu.pu*, *gpu.memory*, *gpu.cache* and so on, and is
  not counted as the host's.
- An id becomes the OS index, and logical ids follow the order of the document.
- A Node is named by its id, as *node1*, if its own name is *Node*, is taken, or is no
  host name. A second Node with that id is *node1-2*.
- Components outside any Node are shared resources, called by name, or else by id.
- *count* is kept as an attribute, and does not repeat the component. Outside a GPU that
  gets a warning.
- An AtomSite's fields are read from it or from its SiteProperties, and are written on
  the AtomSite.

## Relations

A DataPath of the types 0 to 6 becomes an edge of the type *datapath*, *logical*,
*physical*, *transfer*, *l3cat*, *mig* or *c2c*. A Relation, a QuantumGate and a
CouplingMap become a *relation*, a *gate* and a *coupling*.

*bw* and *latency* become *bandwidth* and *latency*, as plain numbers: the format has no
units. 0 and -1 mean unknown, and are left out. A gate's name is *gate_name*, and an id
other than 0 is *sys_sage_id*. Parallel relations get the edge names *#2*, *#3* and so
on. A relation with fewer than two components becomes a loop, and its attribute
*sys_sage_ends* says how many it had.

## Attributes

A value that is spelled as a JSON number is a number; any other is a string. Child
elements become an array of objects, with *#name*, *#text* and *#children* beside their
own attributes:

```
{"freq_history": [{"#name": "freq_history", "frequency": 2100.5, "timestamp": 10, "unit": "MHz"}]}
```

An Attribute that has the name of a field gets a prefix, as in *attribute.latency*. If
two Attributes have one name, the first is kept.

## Writing

Only what the set holds is written, and a pool's size is the amount held. A node that is
partly held reads back as a part of a machine, with its ids. A type of resource that
sys-sage lacks becomes a GenericComponent. A type of edge that it lacks becomes a
DataPath, or a Relation if it has more than two ends.

Attributes whose names start with *rsets.* keep what sys-sage has no field for.

*rsets.type*, *rsets.name*, *rsets.host*, *rsets.id*
	The type, name, host and id, where the rules for reading would give others.

*rsets.pool*
	The id of a domain's memory.

*rsets.logical*
	The types of a Node whose ids are not OS indexes.

*rsets.rank*, *rsets.multirank*, *rsets.counts*
	Ranks, and counts without ids.

*rsets.detail*, *rsets.unseen*
	How much of the machine is described.

*rsets.in*, *rsets.unheld*
	Further parents, and the mark of a shared pool that is only a container.

*rsets.job*, *rsets.starttime*, *rsets.expiration*
	The set's job and times.

An Attribute has the child *<rsets unit="MB/s"/>*, *<rsets type="string"/>* or
*<rsets type="json"/>* where its value alone would be misread.

A write loses slots, what is not held, which units of a pool are held, edges with an end
outside the set, and unknown keys. A container that is held alone reads back as a leaf.

# SWF

## Reading

A row has 18 fields, and any other count is an error. A negative number is unknown. The
keys of a job come from these fields.

*submit*, *start*, *end*, *runtime*
	Fields 2 to 4. With a wait of -1 the job can be simulated, but has no wait to score.

*cores*, *requested_cores*
	Fields 5 and 8; field 8 stands in for an unknown field 5.

*cpu_time*, *memory_used*, *memory*
	Fields 6, 7 and 10, times the processors.

*limit*
	Field 9.

*state*
	Field 11: 0 failed, 1 completed, 5 cancelled.

*user*, *name*, *qos*, *partition*
	The user, executable, queue and partition.

*group* and *account*
	The group.

These lines of the header are read.

*MaxProcs*
	The machine's cores; sizes of partitions in brackets are ignored.

*MaxNodes*
	The machine's nodes. Without *MaxProcs* it gives the cores too, unless a job ran on more.

*UnixStartTime*
	It is added to every time.

*TimeZoneString*
	The machine's time zone.

*Preemption: Double*
	Rows of status 2 to 4 are left out, since the whole job has a row too.

*Computer: Pyss Simulator*
	predictsim's output: field 18 is *predicted*, and field 16 is no partition.

A cancelled job counts as never started if its run time is -1. So does one with a run
time of 0 and no processors allocated. That job gets the member *"swf_run":0*, so that
the 0 is written back.

Rows of status 2 to 4 are parts of a preempted job. If a row for the whole job comes
directly before them or anywhere after, rsets uses that row. Otherwise it joins the
parts into one job, whose run time is their sum.

## Writing

Rows are in order of submission, so all jobs are held until the input ends. Times count
from the trace's epoch, or else from the first submission if they are dates. They are
exact to a microsecond.

- An id that is a number is kept. Names, and job ids that repeat, get numbers above the
  largest. The header lists the names of queues and partitions, and not those of users.
- The group field holds the account, or else the group.
- Rejected jobs are written as cancelled, and every other bad end as failed. A job that
  still waits or runs has status -1 and run time -1.
- A job without a submit time has its start there, and wait -1. A start before the
  submission is a wait of 0.
- Nodes, GPUs, hosts, eligible times, time spent suspended and fields 17 and 18 are lost.

# BATSIM

Columns are found by name, old (*jobID*, *requested_number_of_processors*) or new. A
spreadsheet may have saved the file. It is read whole, so *--max-size* applies.

A resource counts as a core. The workload is the job's *account*, and the profile its
*name*. A killed job is *cancelled*, and a rejected one never started. Without
*final_state*, a job that did not succeed is *timeout* if it reached its limit, and else
*failed*.

The file does not say how large the machine was, since some resources may never have
been used. Give *--procs* the *nb_computing_machines* of the run's *schedule.csv*. That
summary lists no jobs, and is refused as input.

# JOBS IN JSON

*sacct-json*, *flux-jobs* and *clustercockpit-job* take *{"jobs":[...]}*, single jobs,
and any number of those in a row. Dumps may overlap: a job with the cluster, id, times
and state of an earlier one in the file is counted as a repeat and left out. A job that
a signal ended has the exit code 128 plus the signal.

One reply is held in memory as text, up to 1 GiB unless *--max-size* raises that. Dump a
long period in pieces, into one file.

## ClusterCockpit

*cores* counts hardware threads, *gpus* accelerators, and *project* is the account.
*energy* is turned from kWh into joules. If a job ran for more than twice its *walltime*
plus an hour, rsets takes that figure for a placeholder, and the limit is unknown.

The job has a *set* if each of its hosts lists *hwthreads*, or if it did not share its
nodes. ClusterCockpit names threads by the OS's numbers and accelerators by address, and
rsets cannot turn those into logical ids without the machine's description. So each node
holds counts, and keeps the names in its attributes *hwthreads* and *accelerators*.

These records lack memory and CPU time, and old ones lack the time of submission. To
read a whole archive, join its files:

```
find job-archive/emmy -name meta.json -exec cat {} + | rmetrics --resource nodes
```

# SETS AS JOBS

A command that needs jobs also takes sets with times, such as the hooks' history. The
keys of a job come from these parts of the set.

*id*
	It is the set's *job*. A Flux R has none.

*start*, *end*
	They are *starttime* and *expiration*. While the job runs, the expiration gives its
	limit instead.

*cores*
	This counts threads if the node is described with threads, as Slurm does. Otherwise
	it counts cores, as Flux does.

*nodes*, *gpus*, *memory*, *hosts*, *set*
	These are what the set holds. If it names no CPU or no memory, that figure is unknown.

*state*
	It is the attribute *job_state*. *ended* and *completing* mean that the job is over,
	without saying how it went.

*cluster*, *user*, *group*, *account*, *partition*, *qos*, *name*, *submit*, *eligible*,
*limit*, *cpu_time*, *memory_used*, *energy*, *exit_code*
	These are the attributes of the same names.

A job is still running if its set has no expiration, is a lease of *ralloc --pool*, or
has the *job_state* running, suspended or started. With *end_unknown*, as after a crash,
its end and state are unknown. A job with an end and no start counts as never started. A
set with neither time is exit 2, and an empty set is left out.

## Several sets of one job

An epilogue writes a set for each node of a job. rsets unites the sets of one job,
wherever they are in the file, and the job lasts from their first start to their last
end. A requeued job keeps its id, so these rules tell its attempts apart:

- Sets whose attribute *restarts* differs are different attempts.
- A set that starts after the others have ended begins a new attempt. The exception is a
  further host that starts within 5 s of the others.
- A set with no start joins an attempt that lacks its host, and that ended at most 300 s
  before the set did.
- A host's second set in one attempt is left out as a repeat, unless it has the same
  times and other resources.

## Jobs that lose nodes

If some nodes left a job more than five minutes before the others, the job shrank. Each
of its sizes is then a job of its own, as in *sacct -D*. All but the last have the state
*resizing*.

Sometimes a node has recorded only a start, while others have recorded an end. The job
may have shrunk and still run there, or that node may have crashed, so the job's end and
state are unknown. rsets does use the recorded end if that node rebooted, or the job was
requeued, no more than five minutes after it.

## Whether rmetrics takes sets or jobs

*rmetrics* measures both sets and jobs, and chooses by the first set of a file. It reads
jobs if that set is a prologue's or an epilogue's record, or has *job*, *starttime* and
*expiration*. It reads sets in these cases:

- The first set lacks a job or times.
- It is still running or completing, as all from *scontrol show job* and
  *rdiscover --job* are.
- It has no *job_state*, and its time includes the present, as with a fresh set from
  *ralloc --duration*.

*--as jobs* and *--as sets* override that.

# INFINIBAND'S COUNTERS

The output of *ibqueryerrors* and *perfquery* is read as samples of the host "fabric",
with the metrics of the source *fabric* in *rsets-counters*(7). Put a line from
*date +%s* before each run, to give its time. A text without such a line can hold only
one reading of each counter. Its time is that of the file, or the present if it comes
from a pipe.

*ibqueryerrors* lists only the counters that are above their thresholds. The others are
absent from the sample, and *rmetrics*(1) takes each to be at most its threshold. A
counter's growth is therefore a lower bound if the run before did not list it, and also
if it reached its maximum. The options *--counters*, *--data* and *-r* of
*ibqueryerrors* add traffic and peers. Its sums over a switch's ports are left out.

*perfquery* gives no GUID, so its ports have names such as port@lid21/3. They are never
found in a set, and get no peers and no jobs.

# SEE ALSO

*rconvert*(1), *rset*(5), *rsets*(7), *rsets-limits*(7)

rusage(1)

# NAME

rusage - say what jobs used in a period, and what that costs

# SYNOPSIS

*rusage* [_OPTION_...] [_FILE_...]

# DESCRIPTION

rusage adds up the hours for which jobs held CPUs, GPUs, memory, nodes and billing
units within a period, as *sreport* does. The input is any format of jobs; see
*rsets-formats*(7). Without a period, all of each job counts. Dumps may overlap, and may
be taken with or without sacct's *-T*. _accounting.md_, in _share/doc/rsets_, shows
how to take one.

## What counts

- Each job is clipped to the period, so adjacent periods add up to the whole.
- Steps, and jobs that never started, add nothing.
- Each run of a requeued or resized job counts with what that run held.
- A job that shares a node has the hours of a whole node.
- A suspended job gives up its CPUs and keeps the rest, as in Slurm's accounting. No
  record says when it was suspended, so it is taken to have run first.
- If a job does not say how much it held of something, its group's hours of that are
  unknown. Billing is the exception, since Slurm leaves out a billing of 0. A job
  without it has 0 if other jobs in its file have it.
- A pod's replica of a time-sliced GPU counts as a fraction of the card; see PODS AS
  JOBS in *rsets-kubernetes*(7).

## Runs that several files list

Such a run counts once. Two records can be of one run only if they have the same id, and
the same cluster if both name one. They are of one run if they also have the same start.
They are too if they overlap in time, unless their submit times or users differ.

Of records in different files, rusage uses the most complete, whatever the order of the
files. Of equally complete ones, it uses the first.

It is an error if two records may or may not be of one run:

- They have the same id and start, and different users. A name and a uid are not compared.
- They may be tasks that share an id: they overlap in one stream, or in any tables that rsets
  did not write, and differ in their times or cores. So may records that are alike; see RUNS THAT
  ARE LISTED TWICE in *rsets-formats*(7).

If dumps were joined, give them as separate files. If a table has a column that numbers the
tasks, give *--map* _COLUMN_*=task*.

Tasks that nothing tells apart can be billed without their ids. Leave those out with *--map*
_COLUMN_*=* for a table, or with *jq -c 'del(.id)'* for a stream. Every record then counts, so bill
each period from its own export alone.

## Jobs that have not ended

A running job counts for the run time and the suspended time that its record gives, and
never up to the present. The record may lack the run time, or a suspended job's
suspended time. The job then counts up to *--at*. Without *--at*, it counts up to the
last time that its file mentions, if that is after its start.

A running pod has no run time, and without *--at* its hours are unknown. Any other job
that has neither an end nor a run time leaves its group's hours unknown, unless its
limit had passed before the period.

## Differences from sreport

- sacct does not say when a job was suspended. Because the job is taken to have
  run first, a later dump moves no hours into a month that is closed. If such a
  job crosses an end of the period, its CPU-hours may fall in another period
  than sreport's, and a note says so. Their sum is the same.
- If the dump lacks the column Suspended, a running job that was suspended
  earlier holds its other resources only for its run time, until a dump has its
  end.
- sreport knows only the hours that slurmdbd has rolled up, and it shares out a
  reservation's idle time among the accounts that may use it. rusage counts jobs
  alone.

## Rates

The rates are a table, as a spreadsheet saves it. It has the columns *resource*
and *rate*, or else a column for each resource. The resources are *cpu*, *gpu*,
*gpu:*_TYPE_, *memory*, *node* and *billing*. A rate is the price of an hour, for
memory of a GiB-hour. It is from 0 to 1000000, with at most nine decimals, and
may have a currency's sign. A table has at most 10000 rates.

The columns *cluster*, *partition*, *qos*, *account*, *group*, *user* and
*gpu_type* are conditions, in any letter case. An empty cell or \* fits every
job. A rate overrides another if it has that one's conditions and more. Two
different rates that apply, where neither overrides the other, are an error.
The table may also have the columns *note*, *currency* and *unit*, and no others.

A resource that the table mentions needs a rate for every use. One that it does
not mention is free, except for GPUs. Unless nodes or billing have a rate, GPUs
that were used need one, which may be 0. A cost is unknown if it rests on
unknown hours, or on a condition that a job does not give.

Slurm records only the GPU types that its AccountingStorageTRES lists at the time. A GPU
of no recorded type has the rate of *gpu:untyped*. Without that, it has the rate of *gpu*
only if no rate for a type fits its job. Otherwise its cost is unknown, and a warning
names the type in doubt.

A condition that fits no job gets a warning. It is an error if it looks like a
mistyping of a value that the jobs have, and that value has no rate of its own.

A group's cost is worked out exactly and rounded once, to the nearest cent, with
half a cent going up. Subtotals and the total are sums of those cents.

## Output

JSON has an object a line for each group, and CSV a row. What is unknown is null
or empty. Prometheus has the figures as gauges whose names start with
*rsets_usage\_*, in seconds and byte-seconds, and the key *job* as the label
*job_id*.

The keys of *--by*
	The group's values; null where its jobs have none.

*level*
	With *--totals*: group, subtotal or total.

*jobs*, *running_jobs*
	The runs in the period, and those of them that had not ended.

*cpu_hours*, *gpu_hours*, *memory_gib_hours*, *node_hours*, *billing_hours*
	The hours, unrounded. A CPU is whatever the scheduler counts as one.

*gpu_hours_by_type*
	The part of *gpu_hours* whose type is recorded. CSV has a column
	*gpu_hours:*_TYPE_ for each type.

*cost*
	With *--rates*.

# OPTIONS

*--month* _MONTH_
	Count this month: 2026-11, *this* or *last*.

*--since* _TIME_, *--until* _TIME_
	Start and end the period then. A time is 2026-11, 2026-11-17, 2026-11-17T14:30,
	the same with Z or +01:00, or seconds since 1970. *--until* includes a day or a
	month that is given without a time. *sreport* stops before that day. To prevent
	a bill with a day too many, the first of a month therefore needs a time, such
	as T00:00, unless the period is that day alone.

*--zone* _ZONE_
	The period's time zone, such as Europe/Berlin. The default is *TZ*, which is
	also the zone of the times in the files. A day on which the clocks change has
	its true length.

*--at* _TIME_
	The time at which the last dump was taken. That is the last file that has jobs,
	or is an empty list of pods. Its running pods, and other jobs without a run
	time, count up to then.

*--by* _LIST_
	Give a row for each cluster, partition, qos, account, group, user, job,
	name, state or gpu_type, or for several of these, with commas between.
	A pod's account is its namespace, and the key namespace gives it that heading.
	The rates may head that column so too.
	A key that no job has is an error, except for gpu_type.

*--rates* _FILE_
	Add the cost, by this table.

*--totals*
	Add subtotals and the total to JSON or CSV. A table and a page have them
	unless they are sorted or cut.

*--sort* _COLUMNS_
	Sort the groups by these keys of the JSON. A - before one sorts downwards.

*--top* _N_
	Give only the first N groups.

*--to* _FORMAT_
	Write a *table* (the default), *json*, *csv*, *prometheus* or *html*.

*--json*, *--csv*, *--html*
	The same as *--to* with that format.

*--from* _FORMAT_
	Read this format, whatever the content looks like.

*--fields* _LIST_
	The columns of sacct output that has no header.

*--map* _LIST_, *--date-order* _ORDER_, *--decimal* _SIGN_
	Say how to read a table's columns, dates and numbers; see *rsets-formats*(7).

*--encoding* _NAME_
	Read text in this encoding, as *iconv -l* names it. The default is UTF-8.

*--max-size* _SIZE_
	The most bytes that one record may take (1G).

*-o*, *--output* _FILE_
	Replace FILE, atomically; a name in .zst or .gz compresses.

*--append*
	Add to the -o file, under a lock.

*-z*, *--zstd*
	Compress the output.

*-h*, *--help*
	Print this help.

*-V*, *--version*
	Print the version.

# EXIT STATUS

0 on success, also if nothing was used. 2 on bad usage, an unknown zone,
unreadable or damaged input, a use that has no rate, or a failed write.

# EXAMPLES

```
rusage --month 2026-11 --by account,user --rates rates.csv sacct.txt
rusage --month last --zone Europe/Berlin --by account --csv dumps/*.txt
rusage --since 2026-10-01 --by user --sort -gpu_hours --top 10 sacct.txt
```

# SEE ALSO

*rmetrics*(1) for waits and efficiency; *rfilter*(1) to choose the jobs;
*rset*(5) and *rsets-formats*(7) for the formats.

rsets-limits(7)

# NAME

rsets-limits - the limits on input, what costs time and memory, and what happens after a
fault

# DESCRIPTION

Input beyond a limit is refused with exit status 2 and a message that names the limit.
It is never cut short. A stream may have any number of sets, jobs or samples.

Only the size of one record can be changed, with *--max-size*. That option holds for
writing too, so that what is written can be read back. Give it to both sides of a pipe.

# LIMITS

Each entry names a thing, and then the most that is taken.

## Any input

One set, job or sample as text, after decompression
	1 GiB, unless *--max-size* sets another size.

Nesting of JSON, YAML, XML and queries; groups in a regular expression
	512 levels.

Nesting of an attribute's value
	256 levels.

Characters that a regular expression's repeats add, as *x{5}* adds five
	10,000.

What YAML aliases expand to
	100 times the document, and 4 MiB more.

Entities that an XML document declares
	None.

The window of a zstd frame
	128 MiB, as for *zstd -d*.

A compressed frame that is checked before any of it is read
	8 MiB of text. A longer one is read as it comes, and its checksum is checked at its end.

Faulty records in a row that a reader steps over
	1,000.

## Sets

Nodes in one set, or names in one host list
	16,777,216 (2^24).

A host name
	255 bytes.

An id, a rank or a slot
	2,147,483,647 (2^31 - 1), as in Flux.

The units of one pool, such as bytes of memory
	2^63 - 1.

Resources in one node, of all types together
	1,048,576 (2^20).

A type's name
	64 characters.

Resources within resources
	100 levels. In JGF and sys-sage, the node and those above it count too.

Edges in one shape or set
	4,194,304 (2^22).

Parts of a GPU in a requested share
	10,000.

Tiles of a GPU
	64.

Slots that *ralloc* or *rsplit --each* makes in one node
	65,536.

Ranks that *rbind --auto* lays out on one node
	8,192.

Levels in *rannotate --levels*
	16, as in Kueue.

Rules for *rvalidate*
	1 MiB in a file, and 1,000 rules in all files together.

## Other programs' formats

*Include* in slurm.conf
	16 levels, and 4,096 files.

Ports in one listing of a fabric
	4,194,304 (2^22). A port's number goes up to 255.

A node-name map, a pool's file, or the answer of one scheduler's client
	As much as one set.

NVLink domains of one node in *nvidia-smi --query-gpu*
	64.

GPUs and NICs in a matrix, or in NCCL's XML
	512. CPU numbers there go up to 65,535.

A node or pod of Kubernetes
	256 kinds of resource; 1,024 containers of one kind; 4,096 GPUs, or replicas of one.

Digits of a quantity in Kubernetes
	64. A value above 2^63 - 1 counts as that.

Devices of one node in ResourceSlices or in a ResourceClaim
	As many as resources in one node.

## Jobs and samples

A job's times, sizes and counts
	10^18. The times of a replay stay within 2^53 seconds of 1970.

Array tasks that never started, in one log
	500,000 become single jobs. Past that, a range of tasks counts as one job, with a
	warning.

One run of *rsimulate*
	10,000 replays, which is the scenarios times the repeats; 100,000 added nodes; 2,000
	weeks under *--repeat*.

A site's files for *rsimulate*
	256 columns in a table, 100 levels of associations, 1,024 kinds of TRES, and 100,000
	reservations, counting each recurrence.

Rates for *rusage*
	10,000.

Partitions or licences that one pending job names, for *ralloc --explain*
	1,000 of each.

The period of *rmetrics --by day*
	40,000 days.

Scenarios that *rmetrics* compares
	1,000, with 100,000 repeats in all.

Samples that wait in memory for room on a full disk
	8 MiB. Then every second one is dropped, and *rsample* exits 2 at its end.

## Pictures

Nodes in the picture of *rls --svg --cluster*
	100,000.

Hosts in a picture of ranks
	16. The picture says so if there are more.

GPUs whose links are drawn
	64 in a node, for 8 kinds of node.

A picture of a fabric
	6 columns of 64 boxes, beyond which switches share a box. 40 faults are listed, and the
	rest are counted.

# WHAT COSTS TIME AND MEMORY

Like nodes with consecutive numbers cost as much as one, so 16 million of them take no
more than a few. Otherwise the cost follows the size of the input and the output. These
are the exceptions.

*ralloc*
	Its time grows with the nodes that it takes, since it takes them one by one.

*ralloc* and *rsplit --each* in one node
	The time grows with the node's slots times its resources.

hwloc's XML and synthetic descriptions
	The time in hwloc itself grows with the square of a node's threads.

*runion*
	Its time grows with the pieces of one node times that node's resources.

*rsimulate --policy conservative* and *justbf*
	The time grows with the jobs times those that wait.

*rsimulate --cluster*
	The time also grows with the jobs times the nodes, most under *conservative* and *justbf*.

*--to csv*
	The output grows with the rows times the distinct keys of attributes, since each key is
	a column.

*rusage*
	It keeps about 20 to 30 bytes for each job, and a few hundred for each group and each job that
	has not ended. One id may have 20,000 runs.

Runs that are listed twice
	To recognise them in a stream, in a table or among several files, a command keeps about 30
	bytes for each dated job. That is about 150 for an id that is not like 123 or 123_4, and
	for the tasks of a large array.

*rmetrics* and *rpredict* on jobs
	They hold all the jobs of a file in memory.

*rsimulate*
	It holds in memory the jobs that wait or run, and the classes of a predictor that
	learns. In *TMPDIR* it keeps about 150 bytes for each job, and the output that waits for
	an earlier job. With several replays it needs that much for each CPU, and 32 MiB for
	output that waits for its turn.

*--to swf*
	It keeps about 100 bytes for each job in *TMPDIR*, and a few in memory. Job numbers that
	lie far apart take about 60 bytes each in memory.

Long exports and pictures
	JGF, sys-sage's XML, DOT, CSV, SWF, and the tree of *rls --tree* and *--svg* are written
	as they are made, once they pass 8 MiB. After an error, standard output then has the
	start of one, and an *-o* file keeps its old content. With *--append*, each is held whole
	in memory. So are a table for a terminal, YAML and Prometheus's text.

Reading PBS's logs, Slurm's JSON or the hooks' histories as jobs
	Any command then keeps a few hundred bytes for each job or set.

# FAULTS

A full disk, a file size limit or a failed write
	The exit status is 2. An *-o* file keeps its old content, and *--append* takes back the
	unfinished part.

Memory runs out, also in a library
	The command says "out of memory" and exits 2. An *-o* file keeps its old content.

*kill -9* during *-o*
	The old file or the new one is there, whole. A file *.rsets-\*.tmp* may stay beside it.

*kill -9* during *--append*
	A record may be torn. Later appends go on after it, and readers step over it.

The reader of a pipe has gone
	The command dies of SIGPIPE, and says nothing.

Standard input or output is closed
	The exit status is 2 if it is needed. It is never taken for an empty input.

The *-o* file or its folder is read-only
	The exit status is 2.

The *-o* file is a symbolic link
	Its target is replaced, and keeps its mode. Under root it keeps its owner too.

The *-o* file is a pipe or a device
	It is written to, with no lock.

A program that *rbind* or *ralloc* runs inherits the signal dispositions and mask that
they were given, except that SIGXFSZ has its default.

# NAMES STAY TEXT

A host name is printable ASCII without spaces, brackets or commas. Any other name or
attribute may hold any text. Each output quotes or escapes it, or refuses it where the
format has no way to.

Tables, messages, CSV, DOT, XML, SVG, HTML and Prometheus
	A control character is spelled out, as *\\x1b*.

CSV
	An apostrophe goes before a cell that a spreadsheet would take for a formula.

LDMS's CSV, and *{host}* in an *-o* pattern
	Unusual bytes become *%XX*.

Influx
	A control character or a backslash becomes an underscore.

Host files and other input for launchers
	A host name that is not plain is refused.

# SEE ALSO

*rsets*(7), *rset*(5)

rvalidate(1)

# NAME

rvalidate - check resource sets, jobs and samples

# SYNOPSIS

*rvalidate* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Checks the syntax, schema and sense of each set, then whatever the options
ask. Reports the faults, and is silent if there are none. In a damaged history,
it names each place, judges the records on both sides, and exits 2.

*--expect* compares how machines are built, whatever a cgroup hides. A _SET_
of one node is a template for any host. Missing, extra and rearranged parts
are faults.

*--within* and *--disjoint* judge amounts as well as ids. A set is not within a
parent that has less of a type than the set counts. Sets are not disjoint if
their counts, added up for each node, exceed what _PARENT_ holds there, or the
machine that the sets themselves describe. So give *--within* too where they
describe none. Times play no part; choose the sets of one moment with
*rfilter at:*_TIME_. Counts of cores or GPUs that fit may still be the same
ones, which is exit 2.

Without *--within*, a count that exceeds the set's own machine is a fault.

Jobs are checked too: for syntax, the job stream also against its schema, and for
figures that contradict each other, such as a start before the submission.
Samples are checked for syntax and schema.

A ClusterCockpit cluster.json is checked against a schema with the same rules
as ClusterCockpit's, and for what no schema sees: stray or repeated threads,
counts that contradict the topology, hosts in two subclusters, unreadable node
lists, unusable rates and thresholds, and unknown keys.

# OPTIONS

*--schema* _FILE_
	Check against this JSON Schema, in place of the shipped ones.

*--hardware*
	This machine has the set's part for this host.

*--within* _PARENT_
	Each set is a subset of PARENT.

*--disjoint*
	No two sets overlap, and what they count fits together.

*--expect* _SET_
	Each machine is built as SET describes that host.

*--tolerance* _TYPE_=_AMOUNT_
	Accept this much difference (memory=1%).

*--allow-extra*
	With --expect, accept more than is expected.

*--timeout* _DURATION_
	With --hardware, give up after this long (20).

*--match* _KEY_
	Let nodes meet by host alone, or by rank alone.

*--from* _FORMAT_
	Read this format, whatever the content looks like.

*--fields* _LIST_
	The columns of *sacct* output that has no header.

*--allow-empty*
	Take an input of zero bytes for the empty set.

*--map* _LIST_, *--date-order* _ORDER_, *--decimal* _SIGN_
	Say how to read a table's columns, dates and numbers; see *rsets*(7).

*--encoding* _NAME_
	Read text in this encoding, as *iconv -l* names it. The default is UTF-8.

*--max-size* _SIZE_
	The most bytes that one set may take (1G).

*-h*, *--help*
	Print this help.

*-V*, *--version*
	Print the version.

# EXIT STATUS

0 if every check passes. 1 if a document is faulty or a check fails. 2 if it
could not tell: bad usage, no input, cut-off input or a time-out. Drain a node
on 1 alone. A text in no known format is 2, and so is a finding that rests on the
end of a text that may be cut off; see _saved-files.md_.

# EXAMPLES

```
rvalidate fleet.json
rdiscover | rvalidate --expect gold.json
rvalidate --disjoint --within fleet.json jobs.json
```

# SEE ALSO

*rsets*(7) for the model, queries and what all commands share; *rset*(5) for
the formats.

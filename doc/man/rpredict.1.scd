rpredict(1)

# NAME

rpredict - predict the run times of jobs, and suggest their limits

# SYNOPSIS

*rpredict* [_OPTION_...] [_FILE_...]

*rpredict* [_OPTION_...] --history _FILE_ [_FILE_...]

*rpredict* [_OPTION_...] --backtest [_FILE_...]

# DESCRIPTION

rpredict learns from the input's finished jobs, in the order of their ends, and
writes each pending job with *predicted*, in seconds. A job with no state, start,
end or run time counts as pending. The input is any format of jobs; see *rsets-formats*(7).
It learns once from a run that several dumps list; see RUNS THAT ARE LISTED TWICE in
*rsets-formats*(7). All jobs are held in memory.

With *--history*, it learns from that file alone, and predicts every job of the
input, whatever its state.

A prediction is at most the job's limit, and without history it is the limit. A
job that has neither gets no prediction. A predictor sees a job's name, user,
limit and cores, but not its input, partition or GPUs.

*--to table* prints, for each job, its limit and a suggested one, rounded up to a
minute, as *sbatch --time* takes it. The suggestion rests on some past jobs. CLASS
says what those have in common with this job, and HISTORY how many they are.

## Slurm's pending jobs

*sacct*, *squeue --json* and *scontrol -d show job* list them with the others.
For the pending ones alone, ask *squeue* for columns:

```
{ echo 'JobID|User|State|Timelimit|ReqCPUS|JobName'
  squeue -h -t pending -o '%i|%u|%T|%l|%C|%j'
} | rpredict --history sacct.txt --to table
```

## Predictors

*top-percent*
	The default. It predicts a limit that the job is unlikely to reach. Each past
	run of the job's class has a weight, which at first is its length. Each new run
	multiplies the older weights by *--decay*. The prediction is the shortest past
	run that, together with all shorter ones, has more than *--quantile* of the
	weight.

	A class starts with a made-up run at the job's limit,
	with a tenth of such a run's weight, so the limit stands until enough real
	runs outweigh it. A class remembers a run until a billionth of its weight is
	left, and at most the last 1000.

	With *--no-hierarchy* this is Top Percent as its authors describe it. Their code
	weighs the made-up run a little differently, so a few predictions differ.

*mean*
	The weighted mean run time of the class. Each new run multiplies the older
	weights by *--decay*. Papers call this predictor Complete.

*last2*
	The mean of the user's last two runs, rounded down, after Tsafrir, Etzion
	and Feitelson. It needs two such runs.

*requested*
	The job's limit. This is the only predictor that *--multiplier* can take
	beyond the limit.

*exact*
	The time that the job really ran. It needs *--backtest*.

*given*
	The *predicted* that the job has already, from a predictor of your own, or
	else its limit. A warning counts the jobs without one, and if none has one,
	that is an error.

*mean* and *last2* aim at the middle, so about half of all jobs outlive them.
They help a scheduler to plan, but do not set them as time limits.

## Classes

Jobs are of one class when they have the same name, user, limit and number of
cores asked for. If a job's class has no history, the first wider class that has
one is used. They are tried in this order, row by row:

```
name,user,limit,cores  name,user,limit  name,user,cores  name,user
name,limit,cores       name,limit       name,cores       name
user,limit,cores       user,limit       user,cores       user
limit,cores            limit            cores
```

Jobs that lack a name count as having the same name, and so for the other three.
A class without the user rests on other people's jobs, so look at CLASS before
you set a limit, or give *--no-hierarchy*.

## What is learnt

- A job that ran out of time needed more than it got. *top-percent* counts it as
  reaching the limit of whichever job it predicts, so it never shortens a job
  that asks for more. *mean* and *last2* take the time that it ran.
- Jobs that failed, ran out of memory or were cancelled while running count with
  the time that they ran, unless *--skip-failed*. Use that where long series of
  early crashes are common, since those wear away the weight of good runs.
- A run that was preempted, requeued or lost with its node teaches nothing. Nor
  does a job that never started, or has not ended.

## Back-testing

*--backtest* predicts each finished job at the time it was submitted, from the
jobs that had ended by then, and scores the predictions beside the users' own
limits. Jobs of *--history* are learnt from as they end, and are not scored. With
*--to* it writes the jobs and their predictions instead.

A job with no submit time is predicted at its start. One with no start or end is
taken not to have waited, with a warning: its run time may then be learnt too early.

A run counts up to its limit, so the users' limits never underpredict; the jobs
that they cut short are in *timed_out*. The keys of *--json*, with the table's
columns in brackets:

*predictor*, *jobs*
	Its name, and the number of finished jobs.

*from_history*
	The jobs that had a history to be predicted from.

*timed_out*
	The jobs that timed out, or reached their limit and did not complete.

*predicted* (JOBS)
	The jobs that got a prediction. The next figures are over these, and are null
	if there are none.

*underpredicted*, *underpredicted_share* (UNDERPREDICTED, SHARE)
	The jobs that ran longer than predicted, and their share, from 0 to 1.

*accuracy* (ACCURACY)
	For each job, the lesser of the prediction and the run time is divided by the
	greater. This is the mean of those, and 1 is perfect.

*error_mean* (ERROR)
	The mean distance between prediction and run, in seconds.

*ratio* (RATIO)
	The sum of the predictions over the sum of the runs.

*limits*
	The figures from *predicted* on, for the users' limits.

*left_out*
	The jobs that never ran or had not ended (*unfinished*), and those with no
	submit or start time (*undated*).

# OPTIONS

*--history* _FILE_
	Learn from FILE, and predict every job of the input. May be repeated. Its
	format is known by its content.

*--backtest*
	Score the predictions that the finished jobs would have had.

*--json*
	Print the scores as one object for each predictor, one a line. Jobs are
	JSON anyway.

*--predictor* _LIST_
	Use requested, exact, given, last2, mean or top-percent. A back-test compares
	several, with commas between.

*--quantile* _Q_
	Let top-percent cover this share of the past run time. The default is 0.97.

*--decay* _D_
	Multiply the older runs' weights by D at each new run. The default is 0.9, or
	0.8 for mean.

*--multiplier* _X_
	Multiply each prediction by X. 1.2 gives a margin of a fifth.

*--no-hierarchy*
	Learn only from jobs of the same name, user, limit and cores.

*--unit-weights*
	Let top-percent weigh all runs alike, not by their length.

*--skip-failed*
	Learn nothing from jobs that failed or were cancelled.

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

*--to* _FORMAT_
	Write the jobs in this format; *rconvert*(1) lists them. In SWF the
	prediction takes the place of the requested time. *table* prints suggested
	limits instead, and *json* is *--json*.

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

0 on success. 1 if no job is pending. 2 on bad usage, unreadable input, a
back-test of no jobs, or a failed write.

# EXAMPLES

```
rpredict --to table sacct.txt
rpredict --history march.txt pending.txt | jq .predicted
rpredict --backtest --predictor last2,mean,top-percent trace.swf
rpredict --backtest --to csv trace.swf
```

# SEE ALSO

*rsimulate*(1) for what a predictor does to a schedule; *rmetrics*(1); *rset*(5)
for the formats.

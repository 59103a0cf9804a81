# The upgrade steps of NEWS.md, applied to the transcripts in the docs of 0.1.0.

# A scheduler's states have columns of their own. Among named columns, a count of none is 0.
s/^\$ rls \(free.json\|scontrol-nodes.txt\)$/$ rls --columns nodes,hosts,cores,threads,memory,gpus,core_ids,gpu_ids \1/
s/^\(    [12]  [cn].*G     \)-  /\10  /

# The earlier FREE is the sum of FREE and UNAVAILABLE.
/^\$ runion jobs.txt | rmetrics --cluster nodes.txt/s/$/ | awk '{ print substr($0, 1, 29) sprintf("%8s", NR > 1 ? $5 + $6 : $5) }'/

# The load of a dump or a history is measured over the time that it covers, unless a period is given.
s/^\$ rmetrics --resource gpus --cluster fleet.json/& --since 2026-03-09T08:00:00 --until 2026-03-11T02:00:00/
s/^\$ rmetrics --procs 64\( --by account\)\? sacct.txt/& --since 2026-03-09T08:15:00 --until 2026-03-11T21:27:03/

# The figure "wasted" is added.
/^\$ rmetrics --procs 64 sacct.txt/s/$/ | grep -v ^wasted/
/^\$ rmetrics --procs 64 --by account sacct.txt/s/$/ | sed -E 's, +[^ ]+$,,'/

# Jobs with a scenario are set side by side in another table.
s/^\(\$ for policy .*\) -o \(.policy.json\) \(sacct.txt 2>.dev.null\)/\1 \3 | jq -c 'del(.scenario)' >\2/
s/^\(\$ rsimulate --policy easy trace.swf\) | rmetrics trace.swf -/\1 | jq -c 'del(.scenario)' | rmetrics trace.swf -/

# A count that exceeds the machine gets a warning, and a synthetic machine has only 1 GiB unless it says more.
s/^\$ rdiscover -i 'package:2 core:2 pu:2(indexes/$ rdiscover -i '[numa(memory=8GiB)] package:2 core:2 pu:2(indexes/

# Each command is built from the file of its name.
bin_PROGRAMS = \
	cmd/rconvert \
	cmd/rdiscover \
	cmd/rfilter \
	cmd/rintersect \
	cmd/rls \
	cmd/rmetrics \
	cmd/rsplit \
	cmd/rsubtract \
	cmd/runion \
	cmd/rvalidate

cmd_rfilter_LDADD = $(LDADD) -ljq

# `make bench ONLY=TOPIC` runs t/bench/cases_TOPIC.py alone.
bench: all
	@PATH="$(abs_builddir)/cmd:$$PATH" python3 -B $(srcdir)/t/bench/run.py $(ONLY)

.PHONY: bench

# A filter with no shared library of ours, to measure what that library costs at each start.
EXTRA_PROGRAMS = t/bench/rfilter-static
t_bench_rfilter_static_SOURCES = $(cmd_rfilter_SOURCES) $(cli_sources)
t_bench_rfilter_static_LDFLAGS = -Wl,--gc-sections,--as-needed
t_bench_rfilter_static_LDADD = libcore.a $(CORE_LIBS)
CLEANFILES += $(EXTRA_PROGRAMS) t/bench/simdjson-parse

# A peer, whose rows are skipped where it cannot be built.
t/bench/simdjson-parse: t/bench/simdjson_parse.cc
	@$(MKDIR_P) t/bench
	-g++ -O2 -std=c++17 -o $@ $(srcdir)/t/bench/simdjson_parse.cc -lsimdjson

# `make bench ONLY=TOPIC` runs t/bench/cases_TOPIC.py alone.
bench: all $(EXTRA_PROGRAMS) t/bench/simdjson-parse
	@PATH="$(abs_builddir)/cmd:$(abs_builddir)/t/bench:$$PATH" python3 -B $(srcdir)/t/bench/run.py $(ONLY)

.PHONY: bench

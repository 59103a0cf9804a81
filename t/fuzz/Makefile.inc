noinst_PROGRAMS = t/fuzz/fuzzer
t_fuzz_fuzzer_SOURCES = t/fuzz/fuzz.h t/fuzz/main.c t/fuzz/mutate.c t/fuzz/files.c \
	t/fuzz/records.c t/fuzz/properties.c t/fuzz/syntax.c t/fuzz/languages.c t/fuzz/surroundings.c
t_fuzz_fuzzer_SOURCES += t/fuzz/site.c t/fuzz/replay.c t/fuzz/schedulers.c t/fuzz/machines.c \
	t/fuzz/outside.c $(cli_sources) cmd/bind/via_wire.c cmd/alloc/explain.c cmd/stat/input.c
t_fuzz_fuzzer_LDADD = libcore.a $(CORE_LIBS)
t_fuzz_fuzzer_LDFLAGS = -fsanitize=fuzzer \
	-Wl,--wrap=source_open,--wrap=__ubsan_handle_pointer_overflow \
	-Wl,--wrap=read_small_file,--wrap=sysfs_list,--wrap=_exit \
	-Wl,--wrap=client_run,--wrap=client_start,--wrap=client_finish,--wrap=client_abandon \
	-Wl,--wrap=__sanitizer_cov_8bit_counters_init

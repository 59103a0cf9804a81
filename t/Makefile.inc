EXTRA_DIST += t

if FUZZERS
include t/fuzz/Makefile.inc
endif

BATS_FILES = $(srcdir)/t/*/*.bats
check-local: $(check_PROGRAMS)
	@test -n "$(check_PROGRAMS)" || { echo "make check needs cmocka; install it and configure again"; exit 1; }
	@$(srcdir)/t/run cmd $(check_PROGRAMS:%=./%) $(BATS_FILES)

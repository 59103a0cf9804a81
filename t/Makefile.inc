EXTRA_DIST += t
check_PROGRAMS =

if HAVE_CMOCKA
include t/unit/Makefile.inc
endif

if FUZZERS
include t/fuzz/Makefile.inc
endif

check-local: $(check_PROGRAMS)
	@test -n "$(check_PROGRAMS)" || { echo "make check needs cmocka; install it and configure again"; exit 1; }
	@$(srcdir)/t/run cmd $(check_PROGRAMS:%=./%) $(srcdir)/t/*.bats

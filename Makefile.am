# One makefile for the whole tree. build-aux/list-sources finds the sources and schemas.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/lib
AM_CFLAGS = $(RSETS_CFLAGS)
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr
LDADD = librsets.a -lhwloc -lyaml -lzstd -lz -lexpat -lm

noinst_LIBRARIES = librsets.a
nodist_librsets_a_SOURCES = shipped_schemas.c
CLEANFILES = shipped_schemas.c
EXTRA_DIST = LICENSE README.md NEWS.md ARCHITECTURE.md CONTRIBUTING.md debian rsets.spec \
	build-aux/check-release build-aux/embed-schemas build-aux/install-packages build-aux/list-sources \
	build-aux/packages.txt build-aux/quickstart build-aux/try-installed

include sources.am
include completions/Makefile.inc
include doc/Makefile.inc
include t/Makefile.inc
include t/bench/Makefile.inc

doc_DATA = NEWS.md
schemadir = $(pkgdatadir)/schemas

shipped_schemas.c: $(dist_schema_DATA) build-aux/embed-schemas
	$(AM_V_GEN)$(srcdir)/build-aux/embed-schemas $(dist_schema_DATA:%=$(srcdir)/%) >$@.tmp && mv $@.tmp $@

# Whole folders are distributed, and a build in the source tree leaves its products in them.
dist-hook:
	chmod -R u+w $(distdir)
	find $(distdir) \( -name '*.o' -o -name .deps -o -name .dirstamp -o -name __pycache__ \
		-o -name '*_test' \) -prune -exec rm -rf {} +

installcheck-local:
	$(srcdir)/build-aux/try-installed $(DESTDIR)$(prefix)

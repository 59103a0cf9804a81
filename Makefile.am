# One makefile for the whole tree. Each folder lists its own files in a Makefile.inc.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/lib
AM_CFLAGS = $(RSETS_CFLAGS)
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr
LDADD = librsets.a -lhwloc -lyaml -lzstd -lexpat

noinst_LIBRARIES = librsets.a
librsets_a_SOURCES =
nodist_librsets_a_SOURCES = shipped_schemas.c
CLEANFILES = shipped_schemas.c
EXTRA_DIST = LICENSE README.md ARCHITECTURE.md build-aux/embed-schemas build-aux/install-packages \
	build-aux/packages.txt build-aux/quickstart

include lib/base/Makefile.inc
include lib/io/Makefile.inc
include lib/model/Makefile.inc
include lib/ops/Makefile.inc
include lib/hardware/Makefile.inc
include lib/formats/Makefile.inc
include lib/report/Makefile.inc
include lib/cli/Makefile.inc
include cmd/Makefile.inc
include completions/Makefile.inc
include doc/Makefile.inc
include t/Makefile.inc
include t/bench/Makefile.inc

schemadir = $(pkgdatadir)/schemas
dist_schema_DATA = \
	share/schemas/rset.schema.json

shipped_schemas.c: $(dist_schema_DATA) build-aux/embed-schemas
	$(AM_V_GEN)$(srcdir)/build-aux/embed-schemas $(dist_schema_DATA:%=$(srcdir)/%) >$@.tmp && mv $@.tmp $@

# One makefile for the whole tree. build-aux/list-sources finds the sources and schemas.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/lib -I$(srcdir)/cmd
AM_CFLAGS = $(RSETS_CFLAGS) -fPIC -fno-semantic-interposition -ffunction-sections -fdata-sections
ARFLAGS = cr
CORE_LIBS = -lhwloc -lyaml -lzstd -lz -lexpat -lm

# All of lib/ but its two faces, cli/ and api/. The tests in C link it.
check_LIBRARIES = libcore.a
libcore_a_SOURCES = $(core_sources)
nodist_libcore_a_SOURCES = shipped_schemas.c

# The commands and librsets share one private library. They find it from their own place, so an
# installed tree can be moved. Its name has librsets' number, since they are in one package.
privateexecdir = $(pkglibdir)
privateexec_PROGRAMS = cmd/librsets-core.so.0
cmd_librsets_core_so_0_SOURCES = $(core_sources) $(api_sources) $(cli_sources)
nodist_cmd_librsets_core_so_0_SOURCES = shipped_schemas.c stamp.c
cmd_librsets_core_so_0_LDFLAGS = -shared -pthread -Wl,-soname,librsets-core.so.0 \
	-Wl,--version-script=commands.map,-Bsymbolic,--gc-sections,--as-needed \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=free
cmd_librsets_core_so_0_LDADD = $(CORE_LIBS)
EXTRA_cmd_librsets_core_so_0_DEPENDENCIES = commands.map

AM_LDFLAGS = -Wl,--as-needed \
	-Wl,-rpath,'$$ORIGIN'/"$$(realpath -ms --relative-to='$(bindir)' '$(pkglibdir)')":'$$ORIGIN'
LDADD = cmd/librsets-core.so.0 -lm

# The library exports only what the commands and librsets use. Any other name could take the place
# of one in hwloc's plugins, libjq or NVML, and each costs time at every start.
commands.map: $(command_objects) $(cmd_librsets_core_so_0_OBJECTS)
	$(AM_V_GEN){ $(NM) -P -u $(command_objects) && \
		$(NM) -P -g --defined-only $(cmd_librsets_core_so_0_OBJECTS); } >$@.names
	$(AM_V_at)$(AWK) 'BEGIN { print "{ global:" } $$2 == "U" { used[$$1]; next } \
		$$1 in used || /^rsets_/ { print $$1 ";" } END { print "local: *; };" }' $@.names >$@ && rm $@.names

# The private interface changes with any header. So each command needs a symbol that is named for
# the version and the headers, and the loader refuses it the library of any other.
private_headers = $(filter %.h,$(core_sources) $(cli_sources))
stamp = rsets_$(subst -,_,$(subst .,_,$(VERSION)))_$$(cd $(srcdir) && cat $(private_headers) | cksum | tr ' ' _)
stamp.c: $(private_headers) configure.ac
	$(AM_V_GEN)echo "const char $(stamp) = 0;" >$@
stamp_check.c: stamp.c
	$(AM_V_GEN)sed 's/const char \(.*\) =.*/extern const char \1; __attribute__((used)) const char *const needed_library = \&\1;/' stamp.c >$@

include lib/api/Makefile.inc

CLEANFILES = shipped_schemas.c commands.map stamp.c stamp_check.c rsets.pc front_calls.c
EXTRA_DIST = lib/api/rsets.map lib/api/rsets.pc.in LICENSE README.md NEWS.md ARCHITECTURE.md CONTRIBUTING.md debian rsets.spec \
	build-aux/check-release build-aux/embed-schemas build-aux/forward-calls build-aux/install-packages build-aux/list-sources \
	build-aux/packages.txt build-aux/quickstart build-aux/try-installed

include sources.am
include completions/Makefile.inc
include doc/Makefile.inc
include t/Makefile.inc
include t/bench/Makefile.inc

doc_DATA = NEWS.md
schemadir = $(pkgdatadir)/schemas

rulesdir = $(pkgdatadir)/rules
dist_rules_DATA = share/rules/health.yaml
shipped_files = $(dist_schema_DATA) $(dist_rules_DATA)

shipped_schemas.c: $(shipped_files) build-aux/embed-schemas
	$(AM_V_GEN)$(srcdir)/build-aux/embed-schemas $(shipped_files:%=$(srcdir)/%) >$@.tmp && mv $@.tmp $@

# Whole folders are distributed, and a build in the source tree leaves its products in them.
dist-hook:
	chmod -R u+w $(distdir)
	find $(distdir) \( -name '*.o' -o -name .deps -o -name .dirstamp -o -name __pycache__ \
		-o -name '*_test' -o -name rfilter-static \) -prune -exec rm -rf {} +

installcheck-local:
	$(srcdir)/build-aux/try-installed $(DESTDIR)$(prefix)

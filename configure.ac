AC_PREREQ([2.69])
AC_INIT([rsets], [0.2.0])
m4_syscmd([build-aux/list-sources])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_SRCDIR([cmd/rdiscover.c])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_TOOL([NM], [nm])
AC_PROG_AWK
AC_PROG_LN_S
AC_SYS_LARGEFILE

dnl RSETS_MISSING(WHAT, DEBIAN PACKAGE, RPM PACKAGE)
missing=
AC_DEFUN([RSETS_MISSING], [missing="$missing
  $1: install $2 (apt) or $3 (dnf)"])

dnl RSETS_LIBRARY(LIBRARY, HEADER, FUNCTION, DEBIAN PACKAGE, RPM PACKAGE)
dnl Not pkg-config: Debian 12 has no libjq.pc. CPPFLAGS and LDFLAGS find other prefixes.
AC_DEFUN([RSETS_LIBRARY], [
  found=no
  AC_CHECK_HEADER([$2], [AC_CHECK_LIB([$1], [$3], [found=yes])])
  AS_IF([test $found = no], [RSETS_MISSING([lib$1], [$4], [$5])])])

RSETS_LIBRARY([hwloc], [hwloc.h], [hwloc_distances_get_name], [libhwloc-dev], [hwloc-devel])
RSETS_LIBRARY([jq], [jq.h], [jq_compile], [libjq-dev], [jq-devel])
RSETS_LIBRARY([yaml], [yaml.h], [yaml_parser_parse], [libyaml-dev], [libyaml-devel])
RSETS_LIBRARY([zstd], [zstd.h], [ZSTD_compress2], [libzstd-dev], [libzstd-devel])
RSETS_LIBRARY([z], [zlib.h], [inflateReset], [zlib1g-dev], [zlib-devel])
RSETS_LIBRARY([expat], [expat.h], [XML_ParserCreate], [libexpat1-dev], [expat-devel])

dnl Before glibc 2.34, dlopen is in a library of its own.
AC_SEARCH_LIBS([dlopen], [dl])

dnl rsample loads these libraries only on request, so their headers are enough.
AC_ARG_WITH([fabric], [AS_HELP_STRING([--without-fabric], [leave out rsample's source of InfiniBand switches' counters])])
AS_IF([test "$with_fabric" != no], [
  found=no
  AC_CHECK_HEADER([infiniband/ibnetdisc.h], [AC_CHECK_HEADER([infiniband/umad.h], [found=yes])])
  AS_IF([test $found = no && test "$with_fabric" = yes],
    [RSETS_MISSING([libibnetdisc], [libibnetdisc-dev libibmad-dev libibumad-dev], [rdma-core-devel])])
  with_fabric=$found])
AS_IF([test "$with_fabric" = no], [
  AC_DEFINE([WITHOUT_FABRIC])
  AC_MSG_NOTICE([rsample will lack the source fabric, which needs libibnetdisc-dev (apt) or rdma-core-devel (dnf)])])

AC_PATH_PROG([SCDOC], [scdoc])
AS_IF([test -z "$SCDOC"], [RSETS_MISSING([scdoc], [scdoc], [scdoc])])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([some dependencies are missing:$missing])])

AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test $have_cmocka = yes])
AC_PATH_PROG([BATS], [bats])
AS_IF([test $have_cmocka = no || test -z "$BATS"],
  [AC_MSG_WARN([make check needs bats and libcmocka-dev (apt), or bats and libcmocka-devel (dnf)])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
RSETS_CFLAGS="-std=c11 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
-Wmissing-prototypes -Wcast-qual -Wwrite-strings -Wformat=2 -Wvla -Wno-missing-field-initializers"
AS_IF([test "$enable_werror" = yes], [RSETS_CFLAGS="$RSETS_CFLAGS -Werror"])
AS_IF([test "$enable_sanitizers" = yes],
  [RSETS_CFLAGS="$RSETS_CFLAGS -fsanitize=address,undefined -fno-sanitize-recover=all"])
AC_ARG_ENABLE([fuzzers], [AS_HELP_STRING([--enable-fuzzers], [build for libFuzzer; needs CC=clang])])
AM_CONDITIONAL([FUZZERS], [test "$enable_fuzzers" = yes])
AS_IF([test "$enable_fuzzers" = yes],
  [RSETS_CFLAGS="$RSETS_CFLAGS -fsanitize=fuzzer-no-link,address,undefined,float-cast-overflow \
-fno-sanitize-coverage=stack-depth,indirect-calls,trace-cmp -fno-sanitize-recover=all \
-fsanitize-recover=pointer-overflow"])
AC_SUBST([RSETS_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

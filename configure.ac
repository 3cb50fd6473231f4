AC_INIT([vlot], [0.1.0])
AC_CONFIG_SRCDIR([lang/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static])
AC_CHECK_PROG([FLEX], [flex], [flex], [false])
AC_CHECK_PROG([BISON], [bison], [bison], [false])
AS_IF([test ! -f "$srcdir/lang/syntax/parser.c" && { test "$FLEX" = false || test "$BISON" = false; }],
      [AC_MSG_ERROR([vlot needs flex and bison, unless it is built from a release's tarball])])

PKG_CHECK_MODULES([LIBRARIES], [libutf8proc jansson >= 2.13 zlib libtommath >= 1.2 libxxhash >= 0.8 liblbfgs libffi libpcre2-8])
# Only its headers are used here. The library is opened when an archive is.
PKG_CHECK_MODULES([ARCHIVE], [libarchive])
LIBRARIES_CFLAGS="$LIBRARIES_CFLAGS $ARCHIVE_CFLAGS"
PKG_CHECK_MODULES([EDITOR], [libedit])

AC_SEARCH_LIBS([log], [m])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([iconv_open], [iconv])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make every warning an error])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [SANITIZERS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZERS])

AC_CONFIG_FILES([Makefile vlot.pc:lang/library/vlot.pc.in])
AC_OUTPUT

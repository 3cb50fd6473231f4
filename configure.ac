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

required="libutf8proc jansson >= 2.13 zlib libtommath >= 1.2 libxxhash >= 0.8 liblbfgs libpcre2-8"
AC_SEARCH_LIBS([log], [m])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([iconv_open], [iconv])

# VLOT_OPTIONAL(NAME, WHAT IT IS FOR, TEST THAT SETS found=yes, IF IT IS USED)
AC_DEFUN([VLOT_OPTIONAL], [
    AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [do without $2])])
    found=no
    AS_IF([test "$with_$1" != no], [$3])
    AS_IF([test "$found" = yes], [AC_DEFINE([HAVE_]m4_toupper([$1])) $4],
          [test "$with_$1" = yes], [AC_MSG_ERROR([--with-$1 was given, but the system lacks $1])],
          [test "$with_$1" != no], [AC_MSG_WARN([vlot will do without $2, for lack of $1])])])

PKG_PROG_PKG_CONFIG
VLOT_OPTIONAL([libffi], [foreign functions], [PKG_CHECK_EXISTS([libffi], [found=yes])],
              [required="$required libffi"])
VLOT_OPTIONAL([libedit], [the line editor], [PKG_CHECK_MODULES([EDITOR], [libedit], [found=yes], [:])])
# Only its headers are used here. The library is opened when an archive is.
VLOT_OPTIONAL([libarchive], [archives], [PKG_CHECK_MODULES([ARCHIVE], [libarchive], [found=yes], [:])])
VLOT_OPTIONAL([threads], [training on several cores], [AC_SEARCH_LIBS([pthread_create], [pthread], [found=yes])])
VLOT_OPTIONAL([processes], [jobs, grading and other programs], [AC_CHECK_FUNC([fork], [found=yes])])

PKG_CHECK_MODULES([LIBRARIES], [$required])
LIBRARIES_CFLAGS="$LIBRARIES_CFLAGS $ARCHIVE_CFLAGS"
AC_SUBST([STATIC_LIBS], [$($PKG_CONFIG --static --libs "$required")])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [CMOCKA_LIBS=-lcmocka])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make every warning an error])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [SANITIZERS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZERS])

AC_CONFIG_FILES([Makefile vlot.pc:lang/library/vlot.pc.in])
AC_OUTPUT

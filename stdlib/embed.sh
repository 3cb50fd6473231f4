#!/bin/sh
# Writes the given vlot files as C, so that the program needs no files beside it.
set -eu

echo '#include "runtime/lib/library.h"'
echo 'const EmbeddedFile embedded_files[] = {'
for file in "$@"; do
    name=${file##*stdlib/} # a module is named by its path inside lib, grammars or the like
    name=${name#*/}
    echo "{\"${name%.vlot}\", (const unsigned char[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0}},'
done
echo '{NULL, NULL}};'

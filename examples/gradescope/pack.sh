#!/usr/bin/env bash
# pack.sh ASSIGNMENT_FOLDER VLOT_TARBALL
# Writes autograder.zip, to upload to Gradescope. `make dist` makes the tarball.
set -euo pipefail
(($# == 2)) || { sed -n 's/^# //p' "$0" >&2 && exit 2; }
here=$(cd "$(dirname "$0")" && pwd)
target=$PWD/autograder.zip
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cp "$here"/{setup.sh,run_autograder} "$scratch"
cp "$2" "$scratch/vlot.tar.gz"
# All of the folder's own files go along, since a reference may import others.
mkdir "$scratch/assignment"
find "$1/" -mindepth 1 -maxdepth 1 ! -name submissions ! -name '.*' ! -name autograder.zip -exec cp -RL {} "$scratch/assignment" ';'
compgen -G "$scratch/assignment/reference.*" >/dev/null || compgen -G "$scratch/assignment/suite.*" >/dev/null ||
    { echo "$1 has neither a reference.* nor a suite.* to grade by" >&2 && exit 2; }
rm -f "$target"
(cd "$scratch" && zip -qr "$target" .)

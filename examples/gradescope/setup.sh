#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"

apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends build-essential pkg-config \
    libutf8proc-dev libpcre2-dev libjansson-dev zlib1g-dev libtommath-dev libxxhash-dev liblbfgs-dev libedit-dev libffi-dev \
    libarchive-dev
mkdir -p vlot
tar -xzf vlot.tar.gz -C vlot --strip-components 1
(cd vlot && ./configure && make -j "$(nproc)" && make install)

# A fault in the assignment's own files stops the build, not each student.
mkdir -p /tmp/trial/{submission,results}
./run_autograder /tmp/trial

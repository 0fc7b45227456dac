#!/bin/sh
set -ex
test "$(sh slug.sh 'Release 2 notes')" = release-2-notes

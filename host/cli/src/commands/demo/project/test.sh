#!/bin/sh
actual=$(sh slug.sh 'Release Notes')
if [ "$actual" != release-notes ]; then
    echo "FAILED: expected release-notes, got $actual"
    exit 1
fi
echo 'passed: 1 test'

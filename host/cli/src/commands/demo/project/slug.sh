#!/bin/sh
# Prints a title as it would stand in a URL.
printf '%s\n' "$1" | tr ' ' '-'

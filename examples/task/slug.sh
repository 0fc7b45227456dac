#!/bin/sh
# Turns a title into the last part of a URL.
printf '%s\n' "$*" | tr '[:upper:]' '[:lower:]' | sed 's/[^a-z0-9]/-/g'

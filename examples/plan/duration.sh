#!/bin/sh
# Prints a duration such as 1h30m in seconds.

refuse() {
	echo "duration: cannot read '$1'" >&2
	exit 1
}

rest=$1
total=0
[ -n "$rest" ] || refuse "$1"
while [ -n "$rest" ]; do
	number=${rest%%[!0-9]*}
	[ -n "$number" ] || refuse "$1"
	rest=${rest#"$number"}
	unit=${rest%%[0-9]*}
	rest=${rest#"$unit"}
	case $unit in
	s) seconds=1 ;;
	m) seconds=60 ;;
	h) seconds=3600 ;;
	*) refuse "$1" ;;
	esac
	total=$((total + number * seconds))
done
echo "$total"

#!/bin/sh
# Calibrates the machine and measures the example snippets, in the best place there is.
# usage: main-job.sh TSCBENCH
set -eu
tscbench=$1
portable=kmod/examples/portable.c
kernel_only=kmod/examples/example.c

step() {
	printf '\n$ tscbench %s\n' "$*"
	$sudo "$tscbench" "$@"
}

sudo=
if [ -e /proc/modules ] && [ -d "/lib/modules/$(uname -r)/build" ]; then
	[ "$(id -u)" = 0 ] || sudo=sudo
	[ -d /sys/module/tscbench ] && was_loaded=yes || was_loaded=
	if step module load; then
		[ -n "$was_loaded" ] || trap 'step module unload' EXIT
		step calibrate --target kernel
		step run --target kernel $kernel_only $portable
		exit
	fi
	sudo=
fi

echo "This kernel cannot load the module, so we use the real CPU in user mode, then QEMU."
step calibrate --target user
step run --target user $portable
step run --target vm $kernel_only $portable

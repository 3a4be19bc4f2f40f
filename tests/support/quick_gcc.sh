#!/bin/sh
# gcc for the guest's DKMS. Emulated, the whole module takes a quarter of an hour, so
# all but a few of its objects are those that the same compiler made outside.
for word; do
	case $word in
	-Wp,-MMD,*) dependencies=${word#-Wp,-MMD,} ;;
	*/build/kmod/main.o | */build/kmod/engine/helpers.o) ;;
	/var/lib/dkms/tscbench/*/build/kmod/*.o) object=$word ;;
	esac
done
[ -n "$object" ] || exec "/usr/bin/${0##*/}" "$@"
echo "$object: ${object%.o}.c" >"$dependencies"
exec cp "/objects/${object#*/build/}" "$object"

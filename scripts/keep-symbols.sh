#!/bin/sh
# For DKMS, in its build folder. usage: keep-symbols.sh FOLDER
exec install -D -m 644 Module.symvers "$1/Module.symvers"

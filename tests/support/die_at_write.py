"""usage: die_at_write.py N ARGUMENT...   tscbench, killed as it opens its Nth setting to write."""

import os
import signal
import sys

from tscbench.cli.main import main

left = int(sys.argv.pop(1))


def watch(event, arguments):
    global left
    if event == "open" and arguments[2] & os.O_WRONLY and not arguments[2] & os.O_CREAT:
        left -= 1
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)


sys.addaudithook(watch)
main()

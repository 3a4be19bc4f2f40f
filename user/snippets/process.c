// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <time.h>

#include "sandbox.h"

static const struct sigaction ignore = { .sa_handler = SIG_IGN };
static const sigset_t no_signals;

SANDBOX_HOOK(close_result, close(box->result))

SYSCALL(getpid, getpid(), )
SYSCALL(getrusage, getrusage(RUSAGE_SELF, (struct rusage *)box->buffer), )
SYSCALL(gettimeofday, gettimeofday((struct timeval *)box->buffer, NULL), )
SYSCALL(clock_gettime,
	clock_gettime(CLOCK_MONOTONIC, (struct timespec *)box->buffer), )
SYSCALL(sigaction, sigaction(SIGUSR1, &ignore, NULL), )
SYSCALL(signal, signal(SIGUSR1, SIG_IGN), )
SYSCALL(sigprocmask, sigprocmask(SIG_BLOCK, &no_signals, NULL), )
SYSCALL(signalfd, signalfd(-1, &no_signals, 0), .after_sample = close_result)

// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "target.h"

volatile sig_atomic_t interrupted;
double timeout_seconds = 10;

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

int fail_hung(struct tsb_error *error, const char *snippet)
{
	return tsb_fail(
		error, -ETIMEDOUT,
		"time-out: '%s' finished no sample in %g s; it hangs, or it needs a larger --timeout",
		snippet, timeout_seconds);
}

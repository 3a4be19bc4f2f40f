// SPDX-License-Identifier: GPL-2.0
/*
 * The partner process inherits the set's CPU, so each byte sent between the two
 * forces a context switch.
 */
#include <sys/wait.h>
#include <tscbench/snippet.h>
#include <unistd.h>

static int there[2], back[2];
static pid_t partner;
static bool answered;

static int start_partner(unsigned long param, void **state)
{
	char byte;

	(void)param;
	(void)state;
	if (pipe(there) || pipe(back) || (partner = fork()) < 0)
		return -errno;
	close(partner ? there[0] : there[1]);
	close(partner ? back[1] : back[0]);
	if (partner)
		return 0;
	while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
		;
	_exit(0);
}

static void stop_partner(void *state)
{
	(void)state;
	close(there[1]);
	close(back[0]);
	waitpid(partner, NULL, 0);
}

static bool was_answered(unsigned long param, void *state)
{
	(void)param;
	(void)state;
	return answered;
}

TSCBENCH(
	switch_round_trip,
	.description =
		"a byte to another process and back: two context switches, four calls",
	.setup = start_partner, .teardown = stop_partner, .check = was_answered)
{
	char byte = 0;

	answered = write(there[1], &byte, 1) == 1 &&
		   read(back[0], &byte, 1) == 1;
}

// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "output.h"
#include "process.h"
#include "sysfs.h"

#define REPORT_EVERY_MS 100
#define SECONDS_TO_STOP 0.5

/* In memory that the parent and the sets' processes share. */
struct lane {
	struct tsb_plan plan;
	u64 last_report;
	pid_t child; /* 0 once it has been waited for */
	bool writing; /* and so perhaps waiting for the reader, not hung */
	bool finished;
};

struct shared {
	struct tsb_team team;
	struct lane lanes[];
};

#define for_each_lane(lane, shared)               \
	for (struct lane *lane = (shared)->lanes; \
	     lane < (shared)->lanes + (shared)->team.size; lane++)

static struct tsb_set *running_set;

struct tsb_set *tsb_current_set(void)
{
	return running_set;
}

static int emit(struct tsb_plan *plan, const struct tsb_ensemble *ensemble)
{
	struct lane *lane = (struct lane *)plan;

	WRITE_ONCE(lane->writing, true);
	output_ensemble(ensemble);
	output_samples(ensemble, ensemble->samples, ensemble->sample_count);
	WRITE_ONCE(lane->writing, false);
	return 0;
}

static void breathe(struct tsb_plan *plan)
{
	struct lane *lane = (struct lane *)plan;

	if (tsb_now() - lane->last_report <
	    (u64)plan->clock.khz * REPORT_EVERY_MS)
		return;
	WRITE_ONCE(lane->writing, true);
	output_progress(plan->rounds_done);
	WRITE_ONCE(lane->writing, false);
	lane->last_report = tsb_now();
}

static int measure_set(struct tsb_plan *plan, u32 index)
{
	struct tsb_set *set;
	cpu_set_t cpus;
	int status;

	CPU_ZERO(&cpus);
	CPU_SET(plan->request.cpu, &cpus);
	if ((sysfs_is_reserved(plan->request.cpu) && sysfs_enter_reserve()) ||
	    sched_setaffinity(0, sizeof(cpus), &cpus))
		return tsb_fail(
			&plan->error, -ENODEV,
			"cannot move to CPU %llu: %m; use one that is online",
			plan->request.cpu);
	set = running_set = tsb_set_create(plan, index);
	if (!set)
		return plan->error.code;
	status = tsb_set_run(set);
	tsb_set_destroy(set);
	if (!status && sched_getcpu() != (int)plan->request.cpu)
		return tsb_fail(
			&plan->error, -ENODEV,
			"the run was moved off CPU %llu; keep that CPU online and the affinity unchanged",
			plan->request.cpu);
	return status;
}

static void be_child(struct lane *lane, u32 index, pid_t parent,
		     const sigset_t *mask)
{
	const struct rlimit no_core = { 0, 0 };

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(1);
	setrlimit(RLIMIT_CORE, &no_core);
	sigprocmask(SIG_SETMASK, mask, NULL);
	if (measure_set(&lane->plan, index))
		WRITE_ONCE(lane->plan.team->stop, true);
	WRITE_ONCE(lane->writing, true);
	output_flush();
	fflush(stdout);
	lane->finished = true;
	_exit(0);
}

static int explain_death(struct tsb_plan *plan, int how)
{
	if (WIFSIGNALED(how))
		return tsb_fail(
			&plan->error, -EFAULT,
			"'%s' was killed by SIG%s (%s); fix the body or its setup",
			plan->snippet->name,
			sigabbrev_np(WTERMSIG(how)) ?: "RT",
			strsignal(WTERMSIG(how)));
	return tsb_fail(
		&plan->error, -ECHILD,
		"'%s' ended the process with status %d; a body must return",
		plan->snippet->name, WEXITSTATUS(how));
}

/* Returns whether any child still runs. */
static bool reap(struct shared *shared)
{
	bool running = false;

	for_each_lane(lane, shared) {
		int how;

		if (lane->child && !waitpid(lane->child, &how, WNOHANG)) {
			running = true;
		} else if (lane->child) {
			lane->child = 0;
			if (lane->finished)
				continue;
			/* It could not write the result, and has said why. */
			if (lane->writing)
				exit(1);
			explain_death(&lane->plan, how);
			WRITE_ONCE(shared->team.stop, true);
		}
	}
	return running;
}

static bool made_progress(struct shared *shared, u64 *seen)
{
	u64 before = *seen;
	bool writing = false;

	*seen = 0;
	for_each_lane(lane, shared) {
		*seen += READ_ONCE(lane->plan.samples_done);
		writing |= lane->child && READ_ONCE(lane->writing);
	}
	return writing || *seen != before;
}

static void give_up(struct shared *shared)
{
	struct tsb_plan *first = &shared->lanes[0].plan;

	for_each_lane(lane, shared) {
		if (!lane->child)
			continue;
		kill(lane->child, SIGKILL);
		waitpid(lane->child, NULL, 0);
		lane->child = 0;
	}
	if (!shared->team.stop)
		fail_hung(&first->error, first->snippet->name);
	shared->team.stop = true;
}

static void supervise(struct shared *shared, const sigset_t *signals)
{
	const struct timespec tick = { .tv_nsec = REPORT_EVERY_MS * 1000000L };
	double idle = 0;
	u64 seen = 0;

	while (reap(shared)) {
		/* Counting ticks, not the clock, forgives a suspended job. */
		if (sigtimedwait(signals, NULL, &tick) < 0 && errno == EAGAIN)
			idle += REPORT_EVERY_MS / 1e3;
		if (interrupted)
			WRITE_ONCE(shared->team.stop, true);
		if (made_progress(shared, &seen))
			idle = 0;
		if (idle >=
		    (READ_ONCE(shared->team.stop) ? SECONDS_TO_STOP : patience))
			give_up(shared);
	}
}

static void run_set(struct shared *shared, u32 index)
{
	pid_t parent = getpid();
	sigset_t signals, before;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, &before);
	for_each_lane(lane, shared) {
		pid_t child;

		lane->finished = lane->writing = false;
		child = fork();
		if (!child)
			be_child(lane, index, parent, &before);
		if (child < 0) {
			tsb_fail(&lane->plan.error, -errno,
				 "cannot start a process: %m");
			WRITE_ONCE(shared->team.stop, true);
			break;
		}
		lane->child = child;
	}
	supervise(shared, &signals);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

int run_in_processes(const struct tsb_plan *plan, struct tsb_error *error)
{
	size_t size = sizeof(struct shared) +
		      plan->request.cpu_count * sizeof(struct lane);
	struct shared *shared = mmap(NULL, size, PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		return tsb_fail(error, -errno, "cannot map memory: %m");
	shared->team.size = plan->request.cpu_count;
	for_each_lane(lane, shared) {
		lane->plan = *plan;
		lane->plan.team = &shared->team;
		lane->plan.emit = emit;
		lane->plan.breathe = breathe;
		lane->last_report = tsb_now();
		tsb_plan_assign(&lane->plan, lane - shared->lanes);
	}
	for (u32 set = 0;
	     set < plan->request.sets && !(shared->team.stop |= interrupted);
	     set++)
		run_set(shared, set);
	for_each_lane(lane, shared) {
		output_report(&lane->plan.report);
		if (!error->code)
			*error = lane->plan.error;
	}
	if (!error->code && shared->team.stop)
		tsb_fail(error, -ECANCELED,
			 "the run was cancelled after %u of %llu ensembles",
			 shared->lanes[0].plan.rounds_done,
			 plan->request.ensembles);
	munmap(shared, size);
	return error->code;
}

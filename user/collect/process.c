// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "output.h"
#include "process.h"

#define REPORT_EVERY_MS 100
#define SECONDS_TO_STOP 0.5

/* In memory that the parent and the set's process share. */
struct shared {
	struct tsb_plan plan;
	u64 last_report;
	bool writing; /* and so perhaps waiting for the reader, not hung */
	bool finished;
	int status;
};

static int emit(struct tsb_plan *plan, const struct tsb_ensemble *ensemble)
{
	struct shared *shared = (struct shared *)plan;

	WRITE_ONCE(shared->writing, true);
	output_ensemble(ensemble);
	output_samples(ensemble->round, ensemble->samples,
		       ensemble->sample_count);
	WRITE_ONCE(shared->writing, false);
	return 0;
}

static int breathe(struct tsb_plan *plan)
{
	struct shared *shared = (struct shared *)plan;

	if (tsb_now() - shared->last_report <
	    (u64)plan->clock.khz * REPORT_EVERY_MS)
		return 0;
	WRITE_ONCE(shared->writing, true);
	output_progress(plan->rounds_done);
	WRITE_ONCE(shared->writing, false);
	shared->last_report = tsb_now();
	return 0;
}

static int measure_set(struct tsb_plan *plan, u32 index)
{
	struct tsb_set *set;
	cpu_set_t cpus;
	int status;

	CPU_ZERO(&cpus);
	CPU_SET(plan->request.cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		return tsb_fail(
			&plan->error, -ENODEV,
			"cannot move to CPU %llu: %m; use one that is online",
			plan->request.cpu);
	set = tsb_set_create(plan, index);
	if (!set)
		return plan->error.code;
	status = tsb_set_run(set);
	tscbench_free(set);
	if (!status && sched_getcpu() != (int)plan->request.cpu)
		return tsb_fail(
			&plan->error, -ENODEV,
			"the run was moved off CPU %llu; keep that CPU online and the affinity unchanged",
			plan->request.cpu);
	return status;
}

static void be_child(struct shared *shared, u32 index, pid_t parent,
		     const sigset_t *mask)
{
	const struct rlimit no_core = { 0, 0 };

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(1);
	setrlimit(RLIMIT_CORE, &no_core);
	sigprocmask(SIG_SETMASK, mask, NULL);
	shared->status = measure_set(&shared->plan, index);
	WRITE_ONCE(shared->writing, true);
	output_flush();
	fflush(stdout);
	shared->finished = true;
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

static int supervise(struct shared *shared, pid_t child,
		     const sigset_t *signals)
{
	const struct timespec tick = { .tv_nsec = REPORT_EVERY_MS * 1000000L };
	struct tsb_plan *plan = &shared->plan;
	double idle = 0;
	u64 seen = 0;
	int how;

	while (!waitpid(child, &how, WNOHANG)) {
		/* Counting ticks, not the clock, forgives a suspended job. */
		if (sigtimedwait(signals, NULL, &tick) < 0 && errno == EAGAIN)
			idle += REPORT_EVERY_MS / 1e3;
		if (interrupted)
			WRITE_ONCE(plan->stop, true);
		if (seen != READ_ONCE(plan->samples_done) ||
		    READ_ONCE(shared->writing))
			idle = 0;
		seen = READ_ONCE(plan->samples_done);
		if (idle < (interrupted ? SECONDS_TO_STOP : patience))
			continue;
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
		return interrupted ?
			       -ECANCELED :
			       fail_hung(&plan->error, plan->snippet->name);
	}
	if (shared->finished)
		return shared->status;
	/* It could not write the result, and has said why. */
	if (shared->writing)
		exit(1);
	return explain_death(plan, how);
}

static int run_set(struct shared *shared, u32 index)
{
	pid_t parent = getpid(), child;
	sigset_t signals, before;
	int status;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, &before);
	shared->finished = shared->writing = false;
	child = fork();
	if (!child)
		be_child(shared, index, parent, &before);
	if (child < 0)
		status = tsb_fail(&shared->plan.error, -errno,
				  "cannot start a process: %m");
	else
		status = supervise(shared, child, &signals);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return status;
}

int run_in_processes(const struct tsb_plan *plan, struct tsb_error *error)
{
	struct shared *shared = mmap(NULL, sizeof(*shared),
				     PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status = 0;

	if (shared == MAP_FAILED)
		return tsb_fail(error, -errno, "cannot map memory: %m");
	shared->plan = *plan;
	shared->plan.emit = emit;
	shared->plan.breathe = breathe;
	shared->last_report = tsb_now();
	for (u32 set = 0; set < plan->request.sets && !status; set++)
		status = interrupted ? -ECANCELED : run_set(shared, set);
	*error = shared->plan.error;
	if (status == -ECANCELED)
		tsb_fail(error, status,
			 "the run was cancelled after %u of %llu ensembles",
			 shared->plan.rounds_done, plan->request.ensembles);
	munmap(shared, sizeof(*shared));
	return status;
}

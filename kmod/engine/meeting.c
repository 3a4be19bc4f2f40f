// SPDX-License-Identifier: GPL-2.0
#include "meeting.h"

#define SPIN_MS 20

/* The counters only grow, so that no one has to reset them between meetings. */
static bool reached(const u32 *counter, u32 goal)
{
	return (int)(__atomic_load_n(counter, __ATOMIC_ACQUIRE) - goal) >= 0;
}

int tsb_team_meet(struct tsb_plan *plan)
{
	struct tsb_team *team = plan->team;
	u32 goal = ++plan->meetings * team->size;
	u64 start = tsb_now();

	__atomic_add_fetch(&team->arrivals, 1, __ATOMIC_RELEASE);
	while (!reached(&team->arrivals, goal)) {
		if (READ_ONCE(team->stop))
			return -ECANCELED;
		if (tsb_should_yield() ||
		    tsb_now() - start > (u64)plan->clock.khz * SPIN_MS)
			tsb_nap();
		__asm__ __volatile__("pause");
	}
	return 0;
}

/* Meets twice, because a CPU that slept in the first wait leaves it late. */
int tsb_team_start_together(struct tsb_plan *plan)
{
	return tsb_team_meet(plan) ?: tsb_team_meet(plan);
}

void tsb_team_finish(struct tsb_plan *plan)
{
	plan->finishes++;
	__atomic_add_fetch(&plan->team->finishes, 1, __ATOMIC_RELEASE);
}

bool tsb_team_finished(const struct tsb_plan *plan)
{
	return reached(&plan->team->finishes,
		       plan->finishes * plan->team->size);
}

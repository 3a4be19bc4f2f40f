/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The numeric settings of a run. A row here makes a member of struct tsb_request,
 * a key of the run line, a module parameter and a row of the netlink policy.
 */
#ifndef TSB_SETTINGS_H
#define TSB_SETTINGS_H

#define TSB_MAX_ENSEMBLES 1000000

/* The name in enum tscbench_setting, the key, and the least and greatest value. */
/* clang-format off */
#define TSB_FOR_EACH_SETTING(apply)                       \
	apply(PARAM, param, 0, ~0UL)                      \
	apply(PARAM_LAST, param_last, 0, ~0UL)            \
	apply(ENSEMBLES, ensembles, 1, TSB_MAX_ENSEMBLES) \
	apply(SAMPLES, samples, 1, 100000000)             \
	apply(CPU, cpu, 0, 65535)                         \
	apply(RAW, raw, 0, 1)                             \
	apply(SETS, sets, 1, 1000)                        \
	apply(PLAIN, plain, 0, 1)                         \
	apply(ENSEMBLE_US, ensemble_us, 0, 1000000000)    \
	apply(SET_MS, set_ms, 0, 1000000000)              \
	apply(BATCH, batch, 1, 1000000)                   \
	apply(COLD, cold, 0, 1)                           \
	apply(SEED, seed, 0, U64_MAX)                     \
	apply(PROBE, probe, 0, 1)                         \
	apply(DURATION_MS, duration_ms, 0, 1000000000)    \
	apply(CHILDREN_OF, children_of, 0, 0x7fffffff)    \
	apply(EVERY_CPU, every_cpu, 0, 1)                 \
	apply(PMU, pmu, 0, 0x7fffffff)                    \
	apply(MARKS, marks, 0, 1)
/* clang-format on */

#endif

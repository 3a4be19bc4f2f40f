/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The generic netlink family "tscbench". Numbers here never change; new ones
 * are appended, and readers skip attributes that they do not know.
 *
 * A refusal is an errno with an extended ACK that says why (set NETLINK_EXT_ACK
 * on the socket); for a dump both are in NLMSG_DONE. INFO and LIST are open to
 * all. The rest need CAP_SYS_ADMIN in the initial user namespace.
 *
 * INFO
 *	Reply: VERSION, TSC_KHZ, TSC_STEP, METHODS.
 *
 * LIST (dump)
 *	One message a snippet: SNIPPET, MODULE, DESCRIPTION, PARAM_DEFAULT,
 *	PARAM_MIN, PARAM_MAX, CONTEXTS, POSITION.
 *
 * START: SNIPPET, [METHOD], [CONTEXT], [CPUS], [COUNTERS], [SETTINGS]
 *	Replies at once, like STATUS. The sending socket owns the run: closing it
 *	cancels the run. A socket's next START discards what it left unread.
 *	EBUSY names the holder of the run in progress, and ENXIO says that the
 *	snippet does not suit this context or machine. With the setting PROBE,
 *	SNIPPET is a kernel function, whose calls count once STATUS has ARMED.
 *	With COUNTERS, each ensemble of ticks is followed by one of counts for each
 *	counter that works, and the ticks include what the counting costs.
 *
 * STATUS: [RUN]
 *	Reply, for that run or else the latest: RUN, SNIPPET, MODULE, METHOD,
 *	CONTEXT, CPUS, COUNTERS, SETTINGS with defaults filled in, STATE,
 *	ROUNDS_DONE, SAMPLES_DONE, and SEQUENCE (the ensembles measured so far).
 *	With a final STATE also REPORTS, and MESSAGE unless it is DONE.
 *
 * READ (dump): SEQUENCE
 *	For the owner. Frees the ensembles numbered below SEQUENCE, and sends those
 *	from SEQUENCE on. Each is a message with SEQUENCE, ENSEMBLE, BIN_COUNT and
 *	SAMPLE_COUNT; then messages with SEQUENCE and BINS; then messages with
 *	SEQUENCE and SAMPLES. Nothing is ever dropped: the run pauses while 4 MiB
 *	are unread. Repeat STATUS and READ until STATE is final and all is read.
 *
 * CANCEL: [RUN]
 *	Asks that run, or else the one in progress, to stop. What it has measured
 *	stays readable. For a probe this is the usual end, and gives DONE.
 */
#ifndef TSCBENCH_NETLINK_H
#define TSCBENCH_NETLINK_H

#define TSCBENCH_GENL_NAME "tscbench"
#define TSCBENCH_GENL_VERSION 1

enum tscbench_command {
	TSCBENCH_CMD_INFO = 1,
	TSCBENCH_CMD_LIST = 2,
	TSCBENCH_CMD_START = 3,
	TSCBENCH_CMD_STATUS = 4,
	TSCBENCH_CMD_READ = 5,
	TSCBENCH_CMD_CANCEL = 6,
};

enum tscbench_attribute {
	TSCBENCH_A_PAD = 1,
	TSCBENCH_A_VERSION = 2, /* string: the module's release */
	TSCBENCH_A_TSC_KHZ = 3, /* u32 */
	TSCBENCH_A_TSC_STEP = 4, /* u32: thousandths of a tick */
	TSCBENCH_A_METHOD = 5, /* string */
	TSCBENCH_A_SNIPPET = 6, /* string: NAME, or MODULE:NAME in START */
	TSCBENCH_A_MODULE = 7, /* string */
	TSCBENCH_A_DESCRIPTION = 8, /* string */
	TSCBENCH_A_PARAM_DEFAULT = 9, /* u64 */
	TSCBENCH_A_PARAM_MIN = 10, /* u64 */
	TSCBENCH_A_PARAM_MAX = 11, /* u64: 0 for no limit */
	TSCBENCH_A_SETTINGS = 12, /* nest of enum tscbench_setting */
	TSCBENCH_A_RUN = 13, /* u32 */
	TSCBENCH_A_STATE = 14, /* u32: enum tscbench_state */
	TSCBENCH_A_MESSAGE = 15, /* string */
	TSCBENCH_A_ROUNDS_DONE = 16, /* u32 */
	TSCBENCH_A_SAMPLES_DONE = 17, /* u64: of every role, warm-up included */
	TSCBENCH_A_SEQUENCE = 18, /* u32 */
	TSCBENCH_A_ENSEMBLE = 19, /* nest of enum tscbench_figure */
	TSCBENCH_A_BIN_COUNT = 20, /* u32 */
	TSCBENCH_A_SAMPLE_COUNT = 21, /* u32 */
	TSCBENCH_A_BINS = 22, /* pairs of u64: ticks, count; ascending */
	TSCBENCH_A_SAMPLES = 23, /* u64 ticks, in the order taken */
	TSCBENCH_A_METHODS = 24, /* nest: a METHOD for each that works here */
	TSCBENCH_A_CONTEXT = 25, /* string */
	TSCBENCH_A_CONTEXTS =
		26, /* string: those allowed, the usual one first */
	TSCBENCH_A_CPUS = 27, /* array of u32: run on all of these together */
	TSCBENCH_A_ARMED = 28, /* flag */
	TSCBENCH_A_REPORTS = 29, /* nest: a REPORT for each CPU */
	TSCBENCH_A_REPORT = 30, /* nest of enum tscbench_report */
	TSCBENCH_A_COUNTERS = 31, /* string: perf's names, with commas */
	TSCBENCH_A_POSITION = 32, /* u32: rises down a source file */
	TSCBENCH_A_END
};

/* All u64, in a nest with NLA_F_NESTED. They are the keys of a run line, in upper case. */
enum tscbench_setting {
	TSCBENCH_S_PAD = 1,
	TSCBENCH_S_PARAM = 2,
	TSCBENCH_S_PARAM_LAST = 3, /* the B of param=A..B */
	TSCBENCH_S_ENSEMBLES = 4,
	TSCBENCH_S_SAMPLES = 5,
	TSCBENCH_S_CPU = 6,
	TSCBENCH_S_RAW = 7,
	TSCBENCH_S_SETS = 8,
	TSCBENCH_S_PLAIN = 9,
	TSCBENCH_S_ENSEMBLE_US = 10,
	TSCBENCH_S_SET_MS = 11,
	TSCBENCH_S_BATCH = 12,
	TSCBENCH_S_COLD = 13,
	TSCBENCH_S_SEED = 14,
	TSCBENCH_S_PROBE = 15,
	TSCBENCH_S_DURATION_MS = 16,
	TSCBENCH_S_CHILDREN_OF = 17,
	TSCBENCH_S_EVERY_CPU = 18,
	TSCBENCH_S_PMU = 19,
	TSCBENCH_S_END
};

/* All u64, but the sums, which are little-endian integers of 32 bytes. */
enum tscbench_figure {
	TSCBENCH_F_PAD = 1,
	TSCBENCH_F_ROLE = 2, /* enum tscbench_role */
	TSCBENCH_F_SET = 3,
	TSCBENCH_F_ROUND = 4,
	TSCBENCH_F_ALIGNMENT = 5,
	/* For a reference or the canary, its length; for HALF_BATCH, its executions. */
	TSCBENCH_F_PARAM = 6,
	TSCBENCH_F_COUNT = 7,
	TSCBENCH_F_MIN = 8,
	TSCBENCH_F_MAX = 9,
	TSCBENCH_F_MEDIAN = 10,
	TSCBENCH_F_LIMIT = 11, /* samples above it are outliers */
	TSCBENCH_F_INLIERS = 12,
	TSCBENCH_F_OVERFLOW =
		13, /* samples that the histogram had no bin for */
	TSCBENCH_F_SUM = 14,
	TSCBENCH_F_SQUARES = 15,
	TSCBENCH_F_INLIER_SUM = 16,
	TSCBENCH_F_INLIER_SQUARES = 17,
	TSCBENCH_F_CPU = 18,
	/* 0 for ticks; n where the figures are counts of the nth of COUNTERS */
	TSCBENCH_F_COUNTER = 19,
	TSCBENCH_F_PLACEMENT = 20, /* which offsets the set's data has */
	/* The samples that an interrupt hit, and their sum; all ones if unknown. */
	TSCBENCH_F_INTERRUPTED = 21,
	TSCBENCH_F_INTERRUPTED_SUM = 22,
	TSCBENCH_F_END
};

/* All u64, about one CPU's part of a run. What is unknown is left out. */
enum tscbench_report {
	TSCBENCH_R_PAD = 1,
	TSCBENCH_R_CPU = 2,
	TSCBENCH_R_FIRST_TICKS = 3, /* of the very first execution, gross */
	TSCBENCH_R_EMPTY_BODY = 4, /* 1 if it compiled to nothing */
	TSCBENCH_R_NMIS = 5,
	TSCBENCH_R_SMIS = 6,
	TSCBENCH_R_INTERRUPTS = 7,
	TSCBENCH_R_CONTEXT_SWITCHES = 8,
	TSCBENCH_R_MIGRATIONS = 9,
	TSCBENCH_R_MISSED_CALLS = 10,
	TSCBENCH_R_MIGRATED_CALLS = 11,
	/* From the lowest, a byte for each counter: 0, or the errno that voids it */
	TSCBENCH_R_COUNTER_ERRORS = 12,
	TSCBENCH_R_END
};

enum tscbench_role {
	TSCBENCH_ROLE_SNIPPET = 0,
	TSCBENCH_ROLE_TWIN = 1, /* an empty body */
	TSCBENCH_ROLE_REFERENCE_SHORT = 2, /* a chain of imul */
	TSCBENCH_ROLE_REFERENCE_LONG = 3, /* a longer one */
	TSCBENCH_ROLE_REFERENCE_ADD = 4, /* a chain of add */
	TSCBENCH_ROLE_CANARY = 5, /* NOPs */
	/* Only with BATCH: the snippet, with half as many copies in its loop. */
	TSCBENCH_ROLE_HALF_BATCH = 6,
	TSCBENCH_ROLE_END
};

enum tscbench_state {
	TSCBENCH_STATE_RUNNING = 0,
	TSCBENCH_STATE_DONE = 1,
	TSCBENCH_STATE_CANCELLED = 2,
	TSCBENCH_STATE_FAILED = 3,
};

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TSCBENCH_VERSION_H
#define TSCBENCH_VERSION_H

/* The module, the collector and the Python package all use this version. */
#ifndef TSCBENCH_VERSION
#define TSCBENCH_VERSION "0.2.0"
#endif

#endif

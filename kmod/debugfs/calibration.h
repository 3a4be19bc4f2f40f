/* SPDX-License-Identifier: GPL-2.0 */
/* The short calibration that loading the module starts. */
#ifndef TSB_CALIBRATION_H
#define TSB_CALIBRATION_H

#include <linux/seq_file.h>

void tsb_calibration_start(void);
/* Waits for the calibration to finish. A signal ends the wait. */
int tsb_calibration_wait(void);
int tsb_calibration_show(struct seq_file *file, void *unused);

#endif

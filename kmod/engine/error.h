/* SPDX-License-Identifier: GPL-2.0 */
/* An errno with the sentence that explains it. */
#ifndef TSB_ERROR_H
#define TSB_ERROR_H

#include "ring.h"

struct tsb_error {
	int code; /* negative, or 0 for no error */
	char text[320];
};

/* Fills in the error and returns its code. */
__attribute__((__format__(printf, 3, 4))) int
tsb_fail(struct tsb_error *error, int code, const char *format, ...);
__attribute__((__format__(printf, 2, 3))) void
tsb_error_append(struct tsb_error *error, const char *format, ...);

#endif

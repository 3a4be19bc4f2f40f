/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TSB_PREDICTORS_H
#define TSB_PREDICTORS_H

#include "ring.h"

/* Fills the branch predictors with noise. It takes a millisecond or two. */
void tsb_scramble_predictors(void);

#endif

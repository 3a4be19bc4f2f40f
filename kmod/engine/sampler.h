/* SPDX-License-Identifier: GPL-2.0 */
/* Takes the samples of one ensemble. */
#ifndef TSB_SAMPLER_H
#define TSB_SAMPLER_H

#include "recipe.h"
#include "set.h"

int tsb_sample_ensemble(struct tsb_set *set, const struct tsb_recipe *recipe,
			struct tsb_ensemble *ensemble);

#endif

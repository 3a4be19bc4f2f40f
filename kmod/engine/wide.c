// SPDX-License-Identifier: GPL-2.0
#include "wide.h"

struct tsb_wide tsb_wide(u64 value)
{
	return (struct tsb_wide){ { (u32)value, (u32)(value >> 32) } };
}

static int length(const struct tsb_wide *value)
{
	int limbs = TSB_WIDE_LIMBS;

	while (limbs && !value->limb[limbs - 1])
		limbs--;
	return limbs;
}

u64 tsb_wide_narrow(struct tsb_wide value)
{
	if (length(&value) > 2)
		return U64_MAX;
	return (u64)value.limb[1] << 32 | value.limb[0];
}

static void add_product(struct tsb_wide *total, const struct tsb_wide *a,
			const struct tsb_wide *b)
{
	int a_limbs = length(a), b_limbs = length(b);

	for (int i = 0; i < a_limbs; i++) {
		u64 carry = 0;

		for (int j = 0;
		     i + j < TSB_WIDE_LIMBS && (j < b_limbs || carry); j++) {
			carry += (u64)a->limb[i] * b->limb[j] +
				 total->limb[i + j];
			total->limb[i + j] = (u32)carry;
			carry >>= 32;
		}
	}
}

static struct tsb_wide product(struct tsb_wide a, struct tsb_wide b)
{
	struct tsb_wide total = tsb_wide(0);

	add_product(&total, &a, &b);
	return total;
}

static void subtract(struct tsb_wide *from, struct tsb_wide amount)
{
	u64 borrow = 0;

	for (int i = 0; i < TSB_WIDE_LIMBS; i++) {
		u64 difference = (u64)from->limb[i] - amount.limb[i] - borrow;

		from->limb[i] = (u32)difference;
		borrow = difference >> 63;
	}
}

/* Returns the remainder. */
static u32 divide(struct tsb_wide *value, u32 divisor)
{
	u64 rest = 0;

	for (int i = length(value) - 1; i >= 0; i--) {
		rest = rest << 32 | value->limb[i];
		value->limb[i] = (u32)div64_u64(rest, divisor);
		rest -= (u64)value->limb[i] * divisor;
	}
	return (u32)rest;
}

const char *tsb_wide_format(struct tsb_wide value, char *buffer)
{
	char *digit = buffer + TSB_WIDE_TEXT_SIZE;

	*--digit = '\0';
	do
		*--digit = '0' + divide(&value, 10);
	while (length(&value));
	return digit;
}

void tsb_moments_add(struct tsb_moments *moments, struct tsb_wide value,
		     u64 times)
{
	struct tsb_wide weight = tsb_wide(times);
	struct tsb_wide weighted = product(value, weight);

	moments->count += times;
	add_product(&moments->sum, &value, &weight);
	add_product(&moments->squares, &value, &weighted);
}

struct tsb_wide tsb_moments_mean(const struct tsb_moments *moments, u32 scale)
{
	struct tsb_wide mean = product(moments->sum, tsb_wide(scale));

	divide(&mean, moments->count);
	return mean;
}

struct tsb_wide tsb_moments_variance(const struct tsb_moments *moments)
{
	struct tsb_wide variance =
		product(moments->squares, tsb_wide(moments->count));

	subtract(&variance, product(moments->sum, moments->sum));
	divide(&variance, moments->count);
	divide(&variance, moments->count);
	return variance;
}

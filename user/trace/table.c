// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>

#include "table.h"

#define GOLDEN_RATIO 0x9e3779b97f4a7c15

void *table_get(struct table *table, uint64_t first, uint64_t second)
{
	uint64_t hash = (first * GOLDEN_RATIO + second) * GOLDEN_RATIO >> 32;
	struct key **bucket, *key;

	/* Pages that are never touched take no memory. */
	if (!table->entries) {
		table->entries = calloc(table->capacity, table->entry_size);
		table->buckets = calloc(table->capacity, sizeof(key));
		if (!table->entries || !table->buckets)
			err(1, "no memory for the trace");
	}
	bucket = &table->buckets[hash & (table->capacity - 1)];
	for (key = *bucket; key; key = key->next)
		if (key->first == first && key->second == second)
			return key;
	if (table->count == table->capacity)
		return NULL;
	key = table_at(table, table->count++);
	*key = (struct key){ first, second, *bucket };
	return *bucket = key;
}

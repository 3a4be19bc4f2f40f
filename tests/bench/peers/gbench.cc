// SPDX-License-Identifier: GPL-2.0
#include <benchmark/benchmark.h>

#include "work.h"

#define DEFINE(name, input, body)                \
	static void name(benchmark::State &loop) \
	{                                        \
		for (auto _ : loop)              \
			EXECUTE(input, body);    \
	}                                        \
	BENCHMARK(name);

FOR_EACH_WORK(DEFINE)
BENCHMARK_MAIN();

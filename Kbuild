# SPDX-License-Identifier: GPL-2.0
ccflags-y := -I$(src)/kmod/include -I$(src)/kmod -D'pr_fmt(text)=KBUILD_MODNAME ": " text'

folders := counters debugfs engine netlink probe ring0 run snippets snippets/portable
sources := $(sort $(wildcard $(src)/kmod/main.c $(folders:%=$(src)/kmod/%/*.c)))

obj-m := tscbench.o
tscbench-y := $(sources:$(src)/%.c=%.o)

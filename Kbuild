# SPDX-License-Identifier: GPL-2.0
ccflags-y := -I$(src)/kmod/include -D'pr_fmt(text)=KBUILD_MODNAME ": " text'

sources := $(sort $(wildcard $(addprefix $(src)/kmod/,*.c core/*.c snippets/*.c snippets/portable/*.c)))

obj-m := tscbench.o
tscbench-y := $(sources:$(src)/%.c=%.o)

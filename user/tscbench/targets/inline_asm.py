"""Turns the instructions given with --asm into a snippet file."""

import re
import sys
from pathlib import Path

from tscbench.errors import TscbenchError
from tscbench.targets.snippet_files import c_string

MOST_STATEMENTS = 100_000
_SCRATCH = ["rcx", "rdx", "rdi", "r8", "r9", "r10", "r11"]
# Saving one of these registers costs instructions in a batch, so each is declared as clobbered only
# if the text matches its pattern.
_SAVED = {
    "rbx": r"%[re]?b[xlh]|cpuid|getsec|encl[suv]",
    "rbp": r"%[re]?bp|enter|leave",
    "r12": "%r12",
    "r13": "%r13",
    "r14": "%r14",
}
_RAW_BYTES = r"\.(byte|word|short|long|int|quad|insn|incbin|include)"
_FPU = re.compile(r"%([xyz]mm|mm\d|st|k\d)|(^|[;\n:])\s*(f[a-z]|v?(ld|st)mxcsr|vzero|emms)", re.I)

_HEAD = """#include <tscbench/snippet.h>

static int make_scratch(unsigned long param, void **state)
{
	*state = tscbench_alloc(4096);
	if (!*state)
		return -ENOMEM;
	tscbench_declare_data(*state, 4096);
	return 0;
}
"""
_SNIPPET = """
TSCBENCH({name}, .description = {description}, .needs = {needs},
         .setup = make_scratch, .teardown = tscbench_free)
{{
#line 1 "--asm"
    __asm__ __volatile__({code} : "+a"(param), "+S"(state) : : {clobbers}, "cc", "memory");
}}
"""


def write(texts: tuple[str, ...], repeat: int, folder: Path) -> Path:
    if sys.maxsize < 2**32:
        raise TscbenchError("--asm is for x86-64; on i386, write the instructions in a FILE.c")
    snippets = [_HEAD]
    for number, text in enumerate(texts, 1):
        if re.search(r"%r15", text, re.I):
            raise TscbenchError(f"'{text}' uses R15, which holds the start time; use another")
        if repeat * len(re.split(r"[;\n]", text)) > MOST_STATEMENTS:
            raise TscbenchError(
                f"--repeat {repeat} makes over {MOST_STATEMENTS} statements; repeat fewer times"
            )
        # Escape the four characters that are special in an asm template.
        literal = re.sub(r"[%{|}]", r"%\g<0>", text)
        saved = [
            name for name, uses in _SAVED.items() if re.search(f"{uses}|{_RAW_BYTES}", text, re.I)
        ]
        snippets.append(
            _SNIPPET.format(
                name="asm" if len(texts) == 1 else f"asm_{number}",
                description=c_string(text),
                needs="TSCBENCH_NEEDS_FPU" if _FPU.search(text) else 0,
                code=c_string(f".rept {repeat}; {literal}\n.endr"),
                clobbers=", ".join(f'"{name}"' for name in _SCRATCH + saved),
            )
        )
    (folder / "asm.c").write_text("".join(snippets))
    return folder / "asm.c"

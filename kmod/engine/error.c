// SPDX-License-Identifier: GPL-2.0
#include "error.h"

static __attribute__((__format__(printf, 2, 0))) void
append(struct tsb_error *error, const char *format, va_list args)
{
	size_t used = strlen(error->text);
	char *next = error->text + used;

	vsnprintf(next, sizeof(error->text) - used, format, args);
	/* Messages quote their input, and end up in logs and terminals. */
	for (; *next; next++)
		if (*next < ' ' || *next > '~')
			*next = '?';
}

int tsb_fail(struct tsb_error *error, int code, const char *format, ...)
{
	va_list args;

	error->code = code;
	error->text[0] = '\0';
	va_start(args, format);
	append(error, format, args);
	va_end(args);
	return code;
}

void tsb_error_append(struct tsb_error *error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	append(error, format, args);
	va_end(args);
}

#include "common/base/status.h"

#include <stdarg.h>
#include <stdio.h>

const char *status_code_name(enum status_code code)
{
    static const char *const names[] = {
#define X(name, text, help) text,
        STATUS_CODES(X)
#undef X
    };
    return names[code];
}

void status_set(struct status *status, enum status_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    status->code = code;
    vsnprintf(status->message, sizeof status->message, format, arguments);
    va_end(arguments);
}

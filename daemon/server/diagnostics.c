#include "daemon/server/diagnostics.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool goes_to_journal(void)
{
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat about;
    char ours[64];
    if (!stream || fstat(STDERR_FILENO, &about) != 0)
        return false;
    snprintf(ours, sizeof ours, "%ju:%ju", (uintmax_t)about.st_dev, (uintmax_t)about.st_ino);
    return strcmp(stream, ours) == 0;
}

void diagnostic_print(int priority, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (goes_to_journal())
        fprintf(stderr, "<%d>%s\n", priority, message);
    else
        fprintf(stderr, "nextsymd: %s\n", message);
}

bool diagnostic_due(time_t *last)
{
    time_t before = *last;
    *last = time(NULL);
    return *last != before;
}

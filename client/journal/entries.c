#include "client/journal/entries.h"

#include <stdio.h>
#include <syslog.h>
#include <time.h>

enum { LONGEST_NAME = 255, LONGEST_MESSAGE = 32 << 10 };

static struct span field_of(sd_journal *journal, const char *name, size_t most)
{
    const void *data = NULL;
    size_t size = 0;
    if (sd_journal_get_data(journal, name, &data, &size) < 0)
        return span_of("");
    return span_slice((struct span){data, size}, strlen(name) + 1, most);
}

// Spaces and line ends in it would shift the line's other parts.
static void append_name(byte_array *text, struct span name, const char *fallback)
{
    if (!name.size)
        bytes_append(text, span_of(fallback));
    for (size_t i = 0; i < name.size; i++)
        ARRAY_PUSH(*text, (char)((unsigned char)name.data[i] > ' ' ? name.data[i] : '_'));
}

static void append_time(byte_array *text, uint64_t microseconds)
{
    char stamp[64];
    struct tm parts;
    gmtime_r(&(time_t){(time_t)(microseconds / 1000000)}, &parts);
    size_t size = strftime(stamp, sizeof stamp, "%FT%T", &parts);
    snprintf(stamp + size, sizeof stamp - size, ".%06u+00:00 ", (unsigned)(microseconds % 1000000));
    bytes_append(text, span_of(stamp));
}

// Its later lines are indented, so that they stay part of the event.
static void append_message(byte_array *text, struct span message)
{
    for (size_t i = 0; i < message.size; i++) {
        if (message.data[i] == '\n')
            bytes_append(text, span_of("\n\t"));
        else if (message.data[i] != '\r')
            ARRAY_PUSH(*text, message.data[i]);
    }
    ARRAY_PUSH(*text, '\n');
}

// Only from `warning` up. All that a service prints has the priority `info`, whatever it says.
static void append_priority(byte_array *text, struct span priority)
{
    if (priority.size == 1 && priority.data[0] >= '0' && priority.data[0] <= '0' + LOG_WARNING)
        bytes_printf(text, "<%c>", priority.data[0]);
}

static void append_entry(sd_journal *journal, byte_array *text)
{
    uint64_t microseconds = 0;
    sd_journal_get_realtime_usec(journal, &microseconds);
    append_priority(text, field_of(journal, "PRIORITY", LONGEST_NAME));
    append_time(text, microseconds);
    append_name(text, field_of(journal, "_HOSTNAME", LONGEST_NAME), "-");
    ARRAY_PUSH(*text, ' ');
    struct span program = field_of(journal, "SYSLOG_IDENTIFIER", LONGEST_NAME);
    append_name(text, program.size ? program : field_of(journal, "_COMM", LONGEST_NAME), "unknown");
    ARRAY_PUSH(*text, '[');
    append_name(text, field_of(journal, "_PID", LONGEST_NAME), "0");
    bytes_append(text, span_of("]: "));
    append_message(text, field_of(journal, "MESSAGE", LONGEST_MESSAGE));
}

// The command line prints alerts, each of which would raise another.
static bool is_alert(sd_journal *journal)
{
    struct span program = field_of(journal, "SYSLOG_IDENTIFIER", LONGEST_NAME);
    return span_equal(program, span_of("nextsym")) ||
           span_equal(program, span_of("nextsym-alerts"));
}

int entries_read(struct journal_place *place, byte_array *text, size_t enough)
{
    int result = 0;
    while (text->count < enough && (result = place_next(place)) > 0)
        if (!is_alert(place->journal))
            append_entry(place->journal, text);
    return result;
}

#include "client/cli/logs/log_moment.h"

#include <time.h>
#include <unistd.h>

#include "client/cli/logs/log_file.h"

enum { MINUTE_MS = 60000 };

int64_t log_time_reading(struct log_time time)
{
    return time.milliseconds + (int64_t)time.offset * MINUTE_MS;
}

int64_t log_time_instant(struct log_time time)
{
    return moment_instant((struct moment){time.milliseconds, time.zoned, MOMENT_WHOLE});
}

int64_t log_time_since(struct log_time time, struct moment moment)
{
    return (moment.zoned ? log_time_instant(time) : log_time_reading(time)) - moment.milliseconds;
}

struct time_text log_time_text(struct log_time time)
{
    struct time_text result = {""};
    struct tm fields = {0};
    gmtime_r(&(time_t){log_time_reading(time) / 1000}, &fields);
    fields.tm_gmtoff = 60L * time.offset;
    strftime(result.text, sizeof result.text, time.zoned ? "%F %T %z" : "%F %T", &fields);
    return result;
}

struct latest {
    struct log_parser *parser;
    int64_t reading;
};

static bool note_latest(struct log_file *log, void *context)
{
    struct latest *latest = context;
    log_file_date(log, log_parser_stamp(latest->parser, &log->event));
    if (log->dated)
        latest->reading = MAX(latest->reading, log_time_reading(log->time));
    return true;
}

bool log_moment_parse(struct cli *cli, const char *option, const struct log_paths *logs,
                      struct moment *moment)
{
    if (!moment_parse(option, option_text(&cli->options, option), moment, &cli->status))
        return false;
    if (moment->gap == MOMENT_WHOLE)
        return true;
    ARRAY_EACH (path, logs->paths)
        if (!input_can_reread(*path))
            return true;
    struct latest latest = {log_parser_new(NULL, span_of("")), 0};
    off_t start = lseek(STDIN_FILENO, 0, SEEK_CUR); // in case it is one of them
    bool ok = true;
    ARRAY_EACH (path, logs->paths)
        ok = ok && log_file_each(*path, option_text(&cli->options, "encoding"), note_latest,
                                 &latest, &cli->status);
    lseek(STDIN_FILENO, start, SEEK_SET);
    log_parser_free(latest.parser);
    if (latest.reading)
        moment_complete(moment, latest.reading);
    return ok;
}

#include "client/cli/moment.h"

#include <math.h>
#include <time.h>

#include "common/base/mem.h"
#include "common/base/quote.h"

enum { DAY_SECONDS = 86400, LONGEST_DAYS = 36500 };

static bool read_duration(const char *text, int64_t *milliseconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", DAY_SECONDS}};
    char *unit;
    double number = strtod(text, &unit);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double seconds = number * units[i].seconds;
        if (strcmp(unit, units[i].name) == 0 && seconds >= 0.001 &&
            seconds / DAY_SECONDS <= LONGEST_DAYS) {
            *milliseconds = llround(1000 * seconds);
            return true;
        }
    }
    return false;
}

bool duration_parse(const char *option, const char *text, int64_t *milliseconds,
                    struct status *status)
{
    return read_duration(text, milliseconds) ||
           FAIL(status, BAD_REQUEST, "--%s takes a duration such as 90s, 30m, 2h or 1d, not %s",
                option, quote(span_of(text)).text);
}

// Reads what may follow the minutes: seconds, their fraction, and a zone.
static bool read_rest(const char *rest, struct tm fields, struct moment *moment)
{
    const char *after = strptime(rest, ":%S", &fields);
    char *end = (char *)(after ? after : rest);
    double fraction = after && *after == '.' ? strtod(after, &end) : 0;
    moment->zoned = *end;
    if (moment->zoned && (!(after = strptime(end, " %z", &fields)) || *after))
        return false;
    long offset = fields.tm_gmtoff;
    int day = fields.tm_mday;
    moment->milliseconds = 1000 * (timegm(&fields) - offset) + llround(1000 * fmin(fraction, 1));
    return fields.tm_mday == day && (moment->gap == MOMENT_WHOLE || !moment->zoned);
}

static int64_t local_reading(int64_t instant)
{
    struct tm fields;
    localtime_r(&(time_t){instant / 1000}, &fields);
    return instant + 1000 * fields.tm_gmtoff;
}

bool moment_parse(const char *option, const char *text, struct moment *moment,
                  struct status *status)
{
    static const struct {
        const char *format;
        unsigned gap;
    } forms[] = {{"%Y-%m-%dT%H:%M", MOMENT_WHOLE},
                 {"%Y-%m-%d %H:%M", MOMENT_WHOLE},
                 {"%Y-%m-%d", MOMENT_WHOLE},
                 {"%b %d %H:%M", MOMENT_LACKS_YEAR},
                 {"%H:%M", MOMENT_LACKS_DATE}};
    int64_t ago;
    if (text[0] == '-' && read_duration(text + 1, &ago)) {
        *moment = (struct moment){moment_now() - ago, true, MOMENT_WHOLE};
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct tm fields = {.tm_year = 100, .tm_mday = 1}; // a leap year
        const char *rest = strptime(text, forms[i].format, &fields);
        moment->gap = forms[i].gap;
        if (rest && read_rest(rest, fields, moment)) {
            moment_complete(moment, local_reading(moment_now()));
            return true;
        }
    }
    return FAIL(status, BAD_REQUEST, "--%s takes a time such as " MOMENT_FORMS ", not %s", option,
                quote(span_of(text)).text);
}

void moment_complete(struct moment *moment, int64_t limit)
{
    struct tm given, last;
    gmtime_r(&(time_t){moment->milliseconds / 1000}, &given);
    gmtime_r(&(time_t){limit / 1000}, &last);
    for (int back = 0; moment->gap != MOMENT_WHOLE; back++) {
        struct tm fields = given;
        fields.tm_year = last.tm_year - (moment->gap == MOMENT_LACKS_YEAR ? back : 0);
        if (moment->gap == MOMENT_LACKS_DATE) {
            fields.tm_mon = last.tm_mon;
            fields.tm_mday = last.tm_mday - back;
        }
        moment->milliseconds = 1000 * timegm(&fields) + moment->milliseconds % 1000;
        bool exists = moment->gap == MOMENT_LACKS_DATE || fields.tm_mday == given.tm_mday; // Feb 29
        if (exists && moment->milliseconds <= limit)
            return;
    }
}

int64_t moment_instant(struct moment moment)
{
    if (moment.zoned)
        return moment.milliseconds;
    // The offset is that of the instant itself, so it takes a second look near a change.
    int64_t guess = 2 * moment.milliseconds - local_reading(moment.milliseconds);
    return moment.milliseconds - (local_reading(guess) - guess);
}

int64_t moment_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return 1000 * now.tv_sec + now.tv_nsec / 1000000;
}

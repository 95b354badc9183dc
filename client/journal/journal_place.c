#include "client/journal/journal_place.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

// What a cursor says of its entry. Entries of one series, or of one boot, are in a known order.
struct mark {
    struct span series, boot;
    uint64_t number, uptime, time; // the last two in microseconds
};

// A cursor is such as "s=HEX;i=HEX;b=HEX;m=HEX;t=HEX;x=HEX".
static struct span cursor_field(const char *cursor, const char *name)
{
    const char *field = strstr(cursor, name);
    return field ? (struct span){field + 2, strcspn(field + 2, ";")} : span_of("");
}

static struct mark mark_of(const char *cursor)
{
    return (struct mark){cursor_field(cursor, "s="), cursor_field(cursor, "b="),
                         strtoull(cursor_field(cursor, "i=").data, NULL, 16),
                         strtoull(cursor_field(cursor, "m=").data, NULL, 16),
                         strtoull(cursor_field(cursor, "t=").data, NULL, 16)};
}

static bool surely_not_after(struct mark a, struct mark b)
{
    if (span_equal(a.series, b.series))
        return a.number <= b.number;
    return span_equal(a.boot, b.boot) && a.uptime <= b.uptime;
}

// 1 if the journal is now at that entry, and 0 if it has no such entry.
static int seek_entry(sd_journal *journal, const char *cursor)
{
    int result = sd_journal_seek_cursor(journal, cursor);
    if (result >= 0)
        result = sd_journal_next(journal);
    return result > 0 ? sd_journal_test_cursor(journal, cursor) : result;
}

// `next` is the first entry that is left after the last one read; NULL if there is none.
static void report_loss(struct mark last, const char *next)
{
    char time[32];
    strftime(time, sizeof time, "%F %T UTC",
             gmtime_r(&(time_t){(time_t)(last.time / 1000000)}, &(struct tm){0}));
    struct mark first = mark_of(next ? next : "");
    if (!span_equal(first.series, last.series))
        warnx("the journal has lost the last entry read, of %s; any that were vacuumed or lost "
              "after it are unlearned",
              time);
    else if (first.number > last.number + 1)
        warnx("%" PRIu64 " entries after %s were vacuumed or lost before they could be learned",
              first.number - last.number - 1, time);
}

// With its entry gone, sd-journal would go by the cursor's time. This goes to after the last entry
// that surely came before it, or else to the start, since a vacuum takes the oldest files first.
static int seek_past_gap(struct journal_place *place)
{
    struct mark last = mark_of(place->cursor);
    char *before = NULL, *after = NULL, *cursor = NULL;
    int result = sd_journal_seek_head(place->journal);
    while (result >= 0 && (result = sd_journal_next(place->journal)) > 0 &&
           (result = sd_journal_get_cursor(place->journal, &cursor)) >= 0) {
        if (surely_not_after(mark_of(cursor), last)) {
            free(before);
            free(after);
            before = cursor;
            after = NULL;
        } else if (!after) {
            after = cursor;
        } else {
            free(cursor);
        }
    }
    if (result >= 0 && !place->reported)
        report_loss(last, after);
    place->reported = true;
    if (result >= 0)
        result = before ? seek_entry(place->journal, before) : sd_journal_seek_head(place->journal);
    free(before);
    free(after);
    return result;
}

static int enter_boot(struct journal_place *place)
{
    char match[64];
    snprintf(match, sizeof match, "_BOOT_ID=" SD_ID128_FORMAT_STR,
             SD_ID128_FORMAT_VAL(place->boot));
    sd_journal_flush_matches(place->journal);
    place->before_boot = false;
    int result = sd_journal_add_match(place->journal, match, 0);
    return result < 0 ? result : sd_journal_seek_head(place->journal);
}

// Limits the journal to the present boot if the cursor is in that, and otherwise to the others.
static int choose_boots(struct journal_place *place)
{
    char id[SD_ID128_STRING_MAX];
    struct span present = span_of(sd_id128_to_string(place->boot, id));
    if (sd_id128_is_null(place->boot))
        return 0;
    if (place->cursor && span_equal(mark_of(place->cursor).boot, present))
        return enter_boot(place);
    const void *match;
    size_t size;
    int result = sd_journal_query_unique(place->journal, "_BOOT_ID");
    while (result >= 0 && (result = sd_journal_enumerate_unique(place->journal, &match, &size)) > 0)
        if (!memmem(match, size, present.data, present.size)) {
            result = sd_journal_add_match(place->journal, match, size);
            place->before_boot = true;
        }
    return result < 0 || place->before_boot ? result : enter_boot(place);
}

// Leaves the cursor NULL if the journal has no more entries than that.
static int find_cursor_before_last(struct journal_place *place, uint64_t count)
{
    int result = sd_journal_seek_tail(place->journal);
    if (result >= 0)
        result = sd_journal_previous_skip(place->journal, count + 1);
    if (result < 0 || (uint64_t)result <= count)
        return result;
    return sd_journal_get_cursor(place->journal, &place->cursor);
}

int place_refresh(struct journal_place *place)
{
    if (!place->cursor)
        return sd_journal_seek_head(place->journal);
    int result = seek_entry(place->journal, place->cursor);
    return result ? result : seek_past_gap(place);
}

int place_start(struct journal_place *place, const char *cursor, uint64_t history)
{
    place->cursor = *cursor ? mem_copy(cursor, strlen(cursor) + 1, 1) : NULL;
    int result = place->cursor ? 0 : find_cursor_before_last(place, history);
    if (result >= 0)
        result = choose_boots(place);
    return result < 0 ? result : place_refresh(place);
}

int place_next(struct journal_place *place)
{
    int result = sd_journal_next(place->journal);
    if (result == 0 && place->before_boot && (result = enter_boot(place)) >= 0)
        result = sd_journal_next(place->journal);
    if (result <= 0)
        return result;
    free(place->cursor);
    place->cursor = NULL;
    place->reported = false;
    result = sd_journal_get_cursor(place->journal, &place->cursor);
    return result < 0 ? result : 1;
}

void place_free(struct journal_place *place)
{
    free(place->cursor);
    sd_journal_close(place->journal);
}

#include "client/cli/reader/table/time_column.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "client/cli/reader/table/cell_number.h"
#include "common/base/ascii.h"
#include "common/base/mem.h"
#include "common/logs/calendar.h"
#include "common/logs/stamp.h"

enum { KIND_NUMBER = 1, KIND_TIME_OF_DAY, KIND_DATE };
enum { LONGEST_TIME = 80, BILLION = 1000000000 };

// The digits from `at` on, as those after a decimal mark.
static uint32_t billionths_at(struct span text, size_t at)
{
    uint32_t fraction = 0;
    for (uint32_t scale = BILLION / 10; scale && is_digit(char_at(text, at)); scale /= 10)
        fraction += scale * (uint32_t)(text.data[at++] - '0');
    return fraction;
}

// A count of nanoseconds has more digits than a double holds.
static bool read_plain_number(struct span cell, struct row_time *time)
{
    size_t at = 0;
    uint64_t whole = 0;
    for (; at < 19 && is_digit(char_at(cell, at)); at++)
        whole = whole * 10 + (uint64_t)(cell.data[at] - '0');
    size_t stop = at + (at < cell.size && (cell.data[at] == '.' || cell.data[at] == ','));
    while (stop > at && is_digit(char_at(cell, stop)))
        stop++;
    if (!at || stop < cell.size || whole > INT64_MAX)
        return false;
    *time = (struct row_time){.whole = (int64_t)whole, .fraction = billionths_at(cell, at + 1)};
    return true;
}

static bool read_other_number(struct span cell, struct row_time *time)
{
    struct number_readings readings = cell_number(cell);
    double number = readings.with[isnan(readings.with[MARK_POINT]) ? MARK_COMMA : MARK_POINT];
    if (!(fabs(number) < 0x1p62))
        return false;
    *time = (struct row_time){.whole = (int64_t)floor(number),
                              .fraction = (uint32_t)((number - floor(number)) * BILLION)};
    return true;
}

static bool read_whole_stamp(struct span text, struct stamp *stamp)
{
    *stamp = stamp_find(text);
    return stamp->kind && stamp->to == text.size && (!stamp->from || stamp->kind >= STAMP_DATE);
}

// A log's stamp always has seconds, so they are added where a table has left them out.
static bool read_stamp(struct span cell, struct stamp *stamp)
{
    if (read_whole_stamp(cell, stamp))
        return true;
    const char *colon = memchr(cell.data, ':', cell.size);
    size_t split = colon ? (size_t)(colon + 3 - cell.data) : cell.size;
    char text[LONGEST_TIME + 16];
    int size = snprintf(text, sizeof text, "%.*s%s%.*s", SPAN_ARGS(span_slice(cell, 0, split)),
                        colon ? ":00" : " 00:00:00", SPAN_ARGS(span_slice(cell, split, SIZE_MAX)));
    return read_whole_stamp((struct span){text, (size_t)size}, stamp);
}

// What a stamp leaves out: the digits after the thousandths of a second.
static uint32_t read_finer_digits(struct span cell)
{
    const char *colon = memchr(cell.data, ':', cell.size);
    size_t mark = colon ? (size_t)(colon - cell.data) + strlen(":mm:ss") : cell.size;
    bool has_thousandths = mark < cell.size && (cell.data[mark] == '.' || cell.data[mark] == ',') &&
                           is_digit(char_at(cell, mark + 2)) && is_digit(char_at(cell, mark + 3));
    return has_thousandths ? billionths_at(cell, mark + 4) : 0;
}

static bool show_order(struct time_column *column, enum date_order order, struct span cell,
                       uint64_t line, struct status *status)
{
    static const char *const names[] = {"month", "day"};
    column->shown[order] = line;
    return !column->shown[!order] ||
           FAIL(status, BAD_REQUEST,
                "line %" PRIu64 ": %s has the %s first, but line %" PRIu64
                " has the %s first; write all dates as 2024-01-31",
                line, quote(cell).text, names[order], column->shown[!order], names[!order]);
}

static bool refuse_cell(struct span cell, uint64_t line, struct status *status)
{
    return FAIL(status, BAD_REQUEST,
                "line %" PRIu64
                ": %s is not a time; write it as 2024-01-31 13:05:00, or as a number",
                line, quote(cell).text);
}

// Nobody writes the month first between dots.
static bool add_numeric_date(struct time_column *column, struct stamp_date written,
                             struct span cell, uint64_t line, struct row_time *time,
                             struct status *status)
{
    int first = written.year, second = written.month, year = written.day;
    year += year >= 100 ? 0 : (year < 70 ? 2000 : 1900);
    bool dots = memchr(cell.data, '.', MIN(cell.size, 3));
    bool month_first = first <= 12 && !dots, day_first = second <= 12 && first <= 31;
    if (!first || (!month_first && !day_first))
        return refuse_cell(cell, line, status);
    int64_t days = calendar_days(year, month_first ? first : second, month_first ? second : first);
    time->whole += days * DAY;
    if (month_first != day_first)
        return show_order(column, month_first ? MONTH_FIRST : DAY_FIRST, cell, line, status);
    time->day_shift = (int32_t)(calendar_days(year, second, first) - days);
    if (time->day_shift && !column->doubtful_line) {
        column->doubtful_line = line;
        column->doubtful_cell = quote(cell);
    }
    return true;
}

static bool check_kind(struct time_column *column, int kind, struct span cell, uint64_t line,
                       struct status *status)
{
    if (!column->kind) {
        column->kind = kind;
        column->kind_line = line;
    }
    return column->kind == kind ||
           FAIL(status, BAD_REQUEST,
                "line %" PRIu64 ": %s is another kind of time than that on line %" PRIu64
                "; write them alike",
                line, quote(cell).text, column->kind_line);
}

bool time_column_read(struct time_column *column, struct span cell, uint64_t line,
                      struct row_time *time, struct status *status)
{
    struct stamp stamp;
    if (read_plain_number(cell, time))
        return check_kind(column, KIND_NUMBER, cell, line, status);
    if (cell.size > LONGEST_TIME || !read_stamp(cell, &stamp))
        return read_other_number(cell, time) ? check_kind(column, KIND_NUMBER, cell, line, status)
                                             : refuse_cell(cell, line, status);
    *time = (struct row_time){.whole = stamp.milliseconds - (int64_t)stamp.offset * MINUTE,
                              .fraction = read_finer_digits(cell)};
    if (stamp.kind == STAMP_TIME)
        return check_kind(column, KIND_TIME_OF_DAY, cell, line, status);
    if (stamp.kind == STAMP_DATE)
        time->whole += calendar_days(stamp.date.year, stamp.date.month, stamp.date.day) * DAY;
    else if (stamp.kind != STAMP_NUMERIC_DATE)
        return refuse_cell(cell, line, status);
    else if (!add_numeric_date(column, stamp.date, cell, line, time, status))
        return false;
    return check_kind(column, KIND_DATE, cell, line, status);
}

bool time_column_in_doubt(const struct time_column *column)
{
    return column->doubtful_line && !column->shown[MONTH_FIRST] && !column->shown[DAY_FIRST];
}

// A number may count seconds, or thousandths, millionths or billionths of them, from 2001 to 2096.
double time_column_instant(const struct time_column *column, struct row_time time)
{
    int64_t shift = column->shown[DAY_FIRST] ? time.day_shift * DAY : 0;
    if (column->kind == KIND_DATE)
        return (double)(time.whole + shift) / SECOND;
    double number = (double)time.whole + (double)time.fraction / BILLION;
    while (number >= 1e12)
        number /= 1000;
    return column->kind == KIND_NUMBER && number >= 1e9 && number < 4e9 ? number : 0;
}

bool time_column_refuse(const struct time_column *column, struct status *status)
{
    return FAIL(status, BAD_REQUEST,
                "line %" PRIu64 ": %s may have the day or the month first, and the order of the "
                "rows depends on which; write the dates as 2024-01-31",
                column->doubtful_line, column->doubtful_cell.text);
}

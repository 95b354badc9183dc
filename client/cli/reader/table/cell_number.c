#include "client/cli/reader/table/cell_number.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <strings.h>

#include "common/base/ascii.h"
#include "common/base/mem.h"

enum { LONGEST_NUMBER = 100 };

// Copies the sign and the whole part without its groups' marks, and gives the rest of the cell.
static struct span copy_whole_part(struct span cell, char grouping, char **out)
{
    size_t sign = cell.data[0] == '-' || cell.data[0] == '+', digits = digit_run(cell, sign);
    size_t at = sign + digits;
    *out = mempcpy(*out, cell.data, at);
    bool may_group = digits && digits <= 3 && cell.data[sign] != '0';
    for (; may_group && at < cell.size && digit_run(cell, at + 1) == 3 &&
           (cell.data[at] == grouping || cell.data[at] == ' ' || cell.data[at] == '\'');
         at += 4)
        *out = mempcpy(*out, cell.data + at + 1, 3);
    return span_slice(cell, at, SIZE_MAX);
}

static double read_with(struct span cell, char mark, char grouping)
{
    char plain[LONGEST_NUMBER + 1], *out = plain, *end;
    struct span rest = copy_whole_part(cell, grouping, &out);
    for (size_t i = 0; i < rest.size; i++) {
        char c = rest.data[i];
        if (c != mark && !is_digit(c) && (c | 0x20) != 'e' && c != '-' && c != '+')
            return NAN;
        *out++ = (char)(c == mark ? '.' : c);
    }
    *out = '\0';
    double number = strtod(plain, &end);
    return end == out && isfinite(number) ? number : NAN;
}

// Spreadsheets write a true minus sign, and spaces and apostrophes of other kinds between
// thousands.
static struct span to_ascii(struct span cell, char *room)
{
    static const struct {
        const char *from;
        char to;
    } lookalikes[] = {
        {"\u2212", '-'}, {"\u00a0", ' '}, {"\u202f", ' '}, {"\u2009", ' '}, {"\u2019", '\''}};
    size_t size = 0;
    for (size_t at = 0; at < cell.size; at++, size++) {
        room[size] = cell.data[at];
        for (size_t i = 0; room[size] & 0x80 && i < COUNT_OF(lookalikes); i++) {
            if (span_starts_with(span_slice(cell, at, SIZE_MAX), span_of(lookalikes[i].from))) {
                room[size] = lookalikes[i].to;
                at += strlen(lookalikes[i].from) - 1;
            }
        }
    }
    return (struct span){room, size};
}

struct number_readings cell_number(struct span cell)
{
    if (!cell.size || cell.size > LONGEST_NUMBER)
        return (struct number_readings){{NAN, NAN}};
    char room[LONGEST_NUMBER];
    cell = to_ascii(cell, room);
    double with_point = read_with(cell, '.', ',');
    bool has_mark = memchr(cell.data, '.', cell.size) || memchr(cell.data, ',', cell.size);
    return (struct number_readings){
        {with_point, has_mark ? read_with(cell, ',', '.') : with_point}};
}

bool cell_is_missing(struct span cell)
{
    static const char *const words[] = {"",     "na",   "n/a", "#n/a", "nan",
                                        "null", "none", "\\n", "-",    "?"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strlen(words[i]) == cell.size && strncasecmp(words[i], cell.data, cell.size) == 0)
            return true;
    return false;
}

#include "client/cli/reader/table/csv_header.h"

#include <csv.h>
#include <inttypes.h>

#include "common/base/quote.h"

#define ABSENT SIZE_MAX

static int is_space(unsigned char byte)
{
    return byte == ' ';
}

void csv_begin(struct csv_parser *parser, unsigned char separator, unsigned char options)
{
    csv_init(parser, options);
    csv_set_delim(parser, separator);
    csv_set_blk_size(parser, 64 << 10);
    if (separator == '\t')
        csv_set_space_func(parser, is_space);
}

struct span csv_header_cell(const struct csv_header *header, size_t place)
{
    size_t start = place ? header->ends.items[place - 1] : 0;
    return span_slice(bytes_span(&header->text), start, header->ends.items[place] - start);
}

void csv_header_free(struct csv_header *header)
{
    ARRAY_FREE(header->text);
    ARRAY_FREE(header->ends);
}

static void add_cell(void *data, size_t size, void *context)
{
    struct csv_header *header = context;
    bytes_append(&header->text, (struct span){data, size});
    ARRAY_PUSH(header->ends, header->text.count);
}

static size_t find_cell(const struct csv_header *header, const char *name, size_t from)
{
    for (size_t place = from; name && place < header->ends.count; place++)
        if (column_is_named(csv_header_cell(header, place), name))
            return place;
    return ABSENT;
}

static void read_line(struct csv_header *header, const struct columns *columns, struct span line,
                      unsigned char separator)
{
    header->found = true;
    header->separator = separator;
    header->text.count = header->ends.count = header->matches = 0;
    struct csv_parser parser;
    csv_begin(&parser, separator, 0);
    csv_parse(&parser, line.data, line.size, add_cell, NULL, header);
    csv_fini(&parser, add_cell, NULL, header);
    csv_free(&parser);
    for (size_t i = 0; i < columns->count; i++) {
        header->places[i] = find_cell(header, columns->names[i], 0);
        header->matches += header->places[i] != ABSENT;
        header->found &= header->places[i] != ABSENT || !columns->names[i];
    }
}

static size_t named_cells(const struct csv_header *header)
{
    size_t count = 0;
    for (size_t place = 0; place < header->ends.count; place++)
        count += csv_header_cell(header, place).size > 0;
    return count;
}

static bool is_nearer(const struct csv_header *a, const struct csv_header *b)
{
    return a->matches != b->matches ? a->matches > b->matches : named_cells(a) > named_cells(b);
}

// Of two cells that differ in case alone, the one spelled as it was asked for wins.
static bool choose_by_case(struct csv_header *header, const char *name, size_t *place,
                           struct status *status)
{
    size_t named = 0, exact = 0;
    for (size_t at = *place; at != ABSENT; at = find_cell(header, name, at + 1), named++) {
        if (span_equal(csv_header_cell(header, at), span_of(name))) {
            *place = at;
            exact++;
        }
    }
    return named < 2 || exact == 1 ||
           FAIL(status, BAD_REQUEST, "line %" PRIu64 " has %zu columns named %s; rename the others",
                header->line, named, quote(span_of(name)).text);
}

bool csv_header_try(struct csv_header *header, const struct columns *columns, struct span line,
                    uint64_t number, struct status *status)
{
    // The tab is first, so that the commas in a table of one column stay in its cells.
    for (const char *separator = "\t,;|"; *separator; separator++) {
        struct csv_header other = {0};
        read_line(&other, columns, line, (unsigned char)*separator);
        if (is_nearer(&other, header)) {
            read_line(header, columns, line, (unsigned char)*separator);
            header->line = number;
        }
        csv_header_free(&other);
    }
    for (size_t i = 0; header->found && i < columns->count; i++)
        if (!choose_by_case(header, columns->names[i], &header->places[i], status))
            return false;
    return true;
}

bool csv_header_refuse(const struct csv_header *header, const struct columns *columns,
                       struct status *status)
{
    size_t lacking = 0;
    while (!columns->names[lacking] || header->places[lacking] != ABSENT)
        lacking++;
    byte_array list = {0};
    for (size_t place = 0; place < header->ends.count; place++)
        column_list_add(&list, csv_header_cell(header, place));
    column_refuse_missing(columns->names[lacking], &list, header->line, status);
    ARRAY_FREE(list);
    return false;
}

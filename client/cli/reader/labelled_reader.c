// `symbol<TAB>state` lines, where an empty line ends a sequence.
#include <inttypes.h>
#include <unictype.h>
#include <unistr.h>

#include "client/cli/reader/reader.h"
#include "common/base/quote.h"
#include "common/text/charset.h"

// Takes a line from `rest`, and its end too. False if it may not be all there.
static bool take_line(struct span *rest, struct span *line)
{
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '\n' && rest->data[size] != '\r')
        size++;
    *line = (struct span){rest->data, size};
    struct span end = span_slice(*rest, size, 2);
    *rest = span_slice(*rest, size + 1 + span_equal(end, span_of("\r\n")), SIZE_MAX);
    return end.size && !span_equal(end, span_of("\r"));
}

// Without white space of any kind at either end.
static struct span trim(struct span text)
{
    const uint8_t *first = (const uint8_t *)text.data, *end = first + text.size;
    ucs4_t character;
    for (int size; first < end; first += size) {
        size = u8_mbtouc(&character, first, (size_t)(end - first));
        if (!uc_is_property_white_space(character))
            break;
    }
    for (const uint8_t *last; (last = u8_prev(&character, end, first)); end = last)
        if (!uc_is_property_white_space(character))
            break;
    return (struct span){(const char *)first, (size_t)(end - first)};
}

// Whole lines, up to and including an empty one.
static size_t cut(const struct input_reader *reader, struct span text, bool blocked)
{
    (void)blocked;
    bool ended = reader->file.ended;
    size_t size = 0;
    for (struct span rest = text, line; rest.size && (take_line(&rest, &line) || ended);) {
        size = text.size - rest.size;
        if (!trim(line).size)
            break;
    }
    return size || text.size < LONG_LINE_BYTES ? size : text.size;
}

static bool parse_pair(struct span line, struct record *record)
{
    const char *tab = memchr(line.data, '\t', line.size);
    if (!tab)
        return false;
    size_t size = (size_t)(tab - line.data);
    record->symbol = trim(span_slice(line, 0, size));
    record->label = trim(span_slice(line, size + 1, SIZE_MAX));
    return record->symbol.size && record->label.size &&
           !memchr(record->label.data, '\t', record->label.size);
}

// As a spreadsheet may save each cell. Only the state can tell, since a symbol may well be quoted.
static bool is_quoted(struct span label)
{
    return label.size > 2 && label.data[0] == '"' && label.data[label.size - 1] == '"';
}

static bool add_record(struct chunk *chunk, struct span row, const char *file, uint64_t line,
                       struct status *status)
{
    struct record record = {.line = line};
    if (!parse_pair(row, &record))
        return FAIL(status, BAD_REQUEST,
                    "%s: line %" PRIu64 " must be a symbol, one tab and a state, not %s", file,
                    line, quote(row).text);
    if (is_quoted(record.label))
        return FAIL(status, BAD_REQUEST,
                    "%s: line %" PRIu64 " has its cells in quotes; save it without them", file,
                    line);
    ARRAY_PUSH(chunk->records, record);
    return true;
}

static bool parse(struct input_reader *reader, struct chunk *chunk, struct status *status)
{
    struct span text = bytes_span(&chunk->text);
    uint64_t line = chunk->first_line;
    if (!text_check(text, reader->file.name, line, status))
        return false;
    for (struct span rest = line == 1 ? text_skip_mark(text) : text, row; rest.size; line++) {
        take_line(&rest, &row);
        chunk->ends_sequence = !trim(row).size;
        if (!chunk->ends_sequence && !add_record(chunk, row, reader->file.name, line, status))
            return false;
    }
    return true;
}

const struct input_format labelled_format = {.cut = cut, .parse = parse};

#include "client/cli/labelled.h"

#include <inttypes.h>
#include <unictype.h>
#include <unistr.h>

#include "client/cli/input.h"
#include "common/text/charset.h"
#include "proto/codec/unpack.h"

enum { LONG_LINE_BYTES = 1 << 20 }; // past any symbol, so that parsing refuses it

void pairs_free(struct pairs *pairs)
{
    ARRAY_FREE(pairs->symbols);
    ARRAY_FREE(pairs->labels);
}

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

size_t labelled_cut(struct span text, bool ended)
{
    size_t size = 0;
    for (struct span rest = text, line; rest.size && (take_line(&rest, &line) || ended);) {
        size = text.size - rest.size;
        if (!trim(line).size)
            break;
    }
    return size || text.size < LONG_LINE_BYTES ? size : text.size;
}

static bool parse_pair(struct span line, struct pairs *pairs)
{
    const char *tab = memchr(line.data, '\t', line.size);
    if (!tab)
        return false;
    size_t size = (size_t)(tab - line.data);
    struct span symbol = trim(span_slice(line, 0, size));
    struct span label = trim(span_slice(line, size + 1, SIZE_MAX));
    ARRAY_PUSH(pairs->symbols, symbol);
    ARRAY_PUSH(pairs->labels, label);
    return symbol.size && label.size && !memchr(label.data, '\t', label.size);
}

// As a spreadsheet may save each cell. Only the state can tell, since a symbol may well be quoted.
static bool is_quoted(const struct pairs *pairs)
{
    struct span label = pairs->labels.items[pairs->labels.count - 1];
    return label.size > 2 && label.data[0] == '"' && label.data[label.size - 1] == '"';
}

bool labelled_parse(struct span text, const char *file, uint64_t line, struct pairs *pairs,
                    struct status *status)
{
    pairs->symbols.count = pairs->labels.count = 0;
    pairs->closes = false;
    if (!text_check(text, file, line, status))
        return false;
    for (struct span rest = line == 1 ? text_skip_mark(text) : text, row; rest.size; line++) {
        take_line(&rest, &row);
        pairs->closes = !trim(row).size;
        if (!pairs->closes && !parse_pair(row, pairs))
            return FAIL(status, BAD_REQUEST,
                        "%s: line %" PRIu64 " must be a symbol, one tab and a state, not %s", file,
                        line, quote(row).text);
        if (!pairs->closes && is_quoted(pairs))
            return FAIL(status, BAD_REQUEST,
                        "%s: line %" PRIu64 " has its cells in quotes; save it without them", file,
                        line);
    }
    return true;
}

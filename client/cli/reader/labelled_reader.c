// `symbol<TAB>state` lines, where an empty line ends a sequence.
#include <inttypes.h>

#include "client/cli/reader/lines.h"
#include "client/cli/reader/reader.h"
#include "client/cli/reader/table/columns.h"
#include "common/base/quote.h"
#include "common/text/charset.h"

// Whole lines, up to and including an empty one.
static size_t cut(const struct input_reader *reader, struct span text, bool blocked)
{
    (void)blocked;
    bool ended = reader->file.ended;
    size_t size = 0;
    for (struct span rest = text, line; rest.size && (text_take_line(&rest, &line) || ended);) {
        size = text.size - rest.size;
        if (!text_trim(line).size)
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
    record->symbol = text_trim(span_slice(line, 0, size));
    record->label = text_trim(span_slice(line, size + 1, SIZE_MAX));
    return record->symbol.size && record->label.size &&
           !memchr(record->label.data, '\t', record->label.size);
}

// As a spreadsheet may save each cell. Only the state can tell, since a symbol may well be quoted.
static bool is_quoted(struct span label)
{
    return label.size > 2 && label.data[0] == '"' && label.data[label.size - 1] == '"';
}

// A file whose first state really has such a name can start with an empty line.
static bool is_header(const struct record *record)
{
    static const char *const of_states[] = {"tag",    "tags",    "label",    "labels", "state",
                                            "states", "class",   "category", "upos",   "xpos",
                                            "ner",    "pos_tag", "postag",   "ner_tag"};
    static const char *const of_symbols[] = {"word", "token", "symbol", "form", "observation"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(of_states); i++)
        found |= column_is_named(record->label, of_states[i]);
    for (size_t i = 0; i < COUNT_OF(of_symbols); i++)
        found |=
            column_is_named(record->symbol, of_symbols[i]) && column_is_named(record->label, "pos");
    return found;
}

static bool add_record(struct chunk *chunk, struct span row, const char *file, uint64_t line,
                       struct status *status)
{
    struct record record = {.line = line};
    if (!parse_pair(row, &record))
        return FAIL(status, BAD_REQUEST,
                    "%s: line %" PRIu64
                    " must be a symbol, one tab and a state, not %s. For a table with a header, "
                    "name its columns with --symbol-field and --label-field",
                    file, line, quote(row).text);
    if (is_quoted(record.label))
        return FAIL(status, BAD_REQUEST,
                    "%s: line %" PRIu64 " has its cells in quotes; save it without them", file,
                    line);
    if (line == 1 && is_header(&record))
        return FAIL(status, BAD_REQUEST,
                    "%s: line 1, %s, looks like a header: remove it, or for a table name its "
                    "columns with --symbol-field and --label-field. If it is data, put an empty "
                    "line before it",
                    file, quote(row).text);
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
        text_take_line(&rest, &row);
        chunk->ends_sequence = !text_trim(row).size;
        if (!chunk->ends_sequence && !add_record(chunk, row, reader->file.name, line, status))
            return false;
    }
    return true;
}

const struct input_format labelled_format = {.cut = cut, .parse = parse};

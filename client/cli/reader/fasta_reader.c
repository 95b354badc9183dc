#include "client/cli/reader/fasta_reader.h"

#include <inttypes.h>

#include "client/cli/reader/lines.h"
#include "common/base/bounds.h"
#include "common/base/quote.h"
#include "common/text/charset.h"

enum { CHUNK_BYTES = 16 << 10 };

struct fasta_reader {
    struct input_format format;
    bool takes_missing;
    uint32_t records; // so far, in all files

    // Of the file at hand.
    bool in_record, in_line; // `in_line` if the last chunk stopped within a line of letters
    bool has_letters, is_protein;

    // Of the record at hand.
    byte_array key;
    uint64_t line, position;
    bool open; // it has had letters since its last end
};

// A chromosome may be one line, which is cut anywhere. A header is kept whole.
static size_t cut(const struct input_reader *reader, struct span text, bool blocked)
{
    (void)blocked;
    const struct fasta_reader *self = reader->format->state;
    size_t size = 0;
    for (struct span rest = text, line; rest.size && size < CHUNK_BYTES;
         size = text.size - rest.size) {
        bool whole = text_take_line(&rest, &line) || reader->file.ended;
        bool letters = (self->in_line && !size) ||
                       (line.size > 3 && !memchr(line.data, '>', 4) && line.data[0] != ';');
        if (letters && line.size > CHUNK_BYTES)
            return size + CHUNK_BYTES;
        if (!whole)
            return size || text.size < LONG_LINE_BYTES ? size : text.size;
    }
    return size;
}

static struct run *last_run(struct chunk *chunk)
{
    return chunk->runs.count ? &chunk->runs.items[chunk->runs.count - 1] : NULL;
}

static void add_run(const struct fasta_reader *self, struct chunk *chunk)
{
    struct run run = {.key = chunk_keep(chunk, bytes_span(&self->key)),
                      .sequence = self->records - 1,
                      .line = self->line,
                      .position = self->position};
    ARRAY_PUSH(chunk->runs, run);
    chunk->ends_sequence = false;
}

static void end_run(struct fasta_reader *self, struct chunk *chunk)
{
    if (!self->open)
        return;
    if (!chunk->runs.count)
        add_run(self, chunk);
    chunk->ends_sequence = true;
    self->open = false;
}

static void begin_record(struct fasta_reader *self, struct span header, uint64_t line,
                         struct chunk *chunk)
{
    end_run(self, chunk);
    struct span key = text_trim(span_slice(header, 1, MAX_SYMBOL_BYTES));
    size_t size = 0;
    while (size < key.size && key.data[size] != ' ' && key.data[size] != '\t')
        size++;
    self->key.count = 0;
    bytes_append(&self->key, span_slice(key, 0, size));
    self->in_record = true;
    self->line = line;
    self->position = 0;
    self->records++;
}

// These letters are amino acids, and no code for bases.
static bool shows_protein(struct span text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] && strchr("EFILPQefilpq", text.data[i]))
            return true;
    return false;
}

// NULL for what is no letter of a sequence.
static const char *letter_of(char byte)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ*-";
    unsigned index = (unsigned)(byte | 0x20) - 'a';
    if (index < 26)
        return letters + index;
    return byte == '*' || byte == '-' ? strchr(letters, byte) : NULL;
}

static void add_letter(struct fasta_reader *self, const char *letter, uint64_t line,
                       struct chunk *chunk)
{
    bool missing = *letter == (self->is_protein ? 'X' : 'N');
    if (missing && !self->takes_missing) {
        end_run(self, chunk);
    } else {
        if (!self->open || !chunk->runs.count)
            add_run(self, chunk);
        self->open = true;
        last_run(chunk)->count++;
        ARRAY_PUSH(chunk->records,
                   (struct record){.symbol = {letter, 1}, .missing = missing, .line = line});
    }
    self->position++;
}

static bool add_letters(struct fasta_reader *self, struct span text, const char *file,
                        uint64_t line, struct chunk *chunk, struct status *status)
{
    if (!self->in_record)
        return FAIL(status, BAD_REQUEST,
                    "%s: line %" PRIu64 " is %s, but FASTA starts with a header such as \">name\"",
                    file, line, quote(text).text);
    if (!self->has_letters)
        self->is_protein = shows_protein(text);
    self->has_letters = true;
    for (size_t i = 0; i < text.size; i++) {
        const char *letter = letter_of(text.data[i]);
        if (letter)
            add_letter(self, letter, line, chunk);
        else if (text.data[i] != ' ' && text.data[i] != '\t')
            return FAIL(status, BAD_REQUEST,
                        "%s: line %" PRIu64 " must hold only the letters of a sequence, not %s",
                        file, line, quote(span_slice(text, i, 20)).text);
    }
    return true;
}

static bool parse(struct input_reader *reader, struct chunk *chunk, struct status *status)
{
    struct fasta_reader *self = reader->format->state;
    struct span rest = bytes_span(&chunk->text), row;
    uint64_t line = chunk->first_line;
    if (!self->in_record && !charset_check_start(rest, 1, &(struct status){0}))
        return text_check(rest, reader->file.name, 1, status);
    for (rest = text_skip_mark(rest); rest.size; line++) {
        bool starts = !self->in_line;
        self->in_line = !text_take_line(&rest, &row) &&
                        row.data + row.size == chunk->text.items + chunk->text.count;
        row = text_trim(row);
        if (!row.size || (starts && row.data[0] == ';'))
            continue;
        if (starts && row.data[0] == '>')
            begin_record(self, row, line, chunk);
        else if (!add_letters(self, row, reader->file.name, line, chunk, status))
            return false;
    }
    if (chunk->last) {
        end_run(self, chunk);
        self->in_record = self->in_line = self->has_letters = false;
    }
    return true;
}

static void free_state(void *state)
{
    ARRAY_FREE(((struct fasta_reader *)state)->key);
    free(state);
}

struct input_format *fasta_format_new(bool takes_missing)
{
    struct fasta_reader *self = NEW(struct fasta_reader);
    self->format = (struct input_format){cut, parse, .state = self, .free_state = free_state};
    self->takes_missing = takes_missing;
    return &self->format;
}

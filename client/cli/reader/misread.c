#include "client/cli/reader/misread.h"

#include <math.h>

#include "client/cli/reader/lines.h"
#include "client/cli/reader/table/cell_number.h"
#include "common/base/ascii.h"
#include "common/base/mem.h"
#include "common/text/charset.h"

enum { SAMPLE_LINES = 40, LINE_BYTES = 4096 };

// The first lines that are not empty.
struct sample {
    struct span lines[SAMPLE_LINES];
    size_t count;
};

static struct sample sample_of(struct span text, bool ended)
{
    struct sample sample = {0};
    struct span line;
    for (text = text_skip_mark(text); text.size && sample.count < SAMPLE_LINES;) {
        bool whole = text_take_line(&text, &line) || ended || line.size > LINE_BYTES;
        line = text_trim(span_slice(line, 0, LINE_BYTES));
        if (whole && line.size)
            sample.lines[sample.count++] = line;
    }
    return sample;
}

// Takes what comes before the first byte of the set, and that byte.
static struct span take_until(struct span *rest, const char *set)
{
    size_t size = 0;
    while (size < rest->size && !is_one_of(rest->data[size], set))
        size++;
    struct span taken = span_slice(*rest, 0, size);
    *rest = span_slice(*rest, size + 1, SIZE_MAX);
    return taken;
}

static bool is_number(struct span word)
{
    struct number_readings number = cell_number(word);
    return !isnan(number.with[MARK_POINT]) || !isnan(number.with[MARK_COMMA]);
}

static bool is_fasta(const struct sample *sample)
{
    if (sample->count < 2 || sample->lines[0].data[0] != '>')
        return false;
    struct span line = sample->lines[1];
    return count_among(line, "ACGTUNacgtun") == line.size ||
           (line.size >= 20 && count_among(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ*-") == line.size);
}

static bool is_json_lines(const struct sample *sample)
{
    size_t objects = 0;
    for (size_t i = 0; i < sample->count; i++)
        objects += sample->lines[i].data[0] == '{' && count_among(sample->lines[i], "\"") >= 2 &&
                   count_among(sample->lines[i], ":");
    return 2 * objects > sample->count;
}

// The separators in each row. A quoted cell may run over several lines.
struct rows {
    size_t separators[SAMPLE_LINES], count;
    bool spaced; // a space follows one of them
};

// Only those that part cells: not in quotes, nor at the end of the line, where prose has them too.
static struct rows rows_of(const struct sample *sample, char separator)
{
    struct rows rows = {0};
    bool quoted = false;
    for (const struct span *line = sample->lines; line < sample->lines + sample->count; line++) {
        for (size_t i = 0; i < line->size; i++) {
            // A quote opens a cell only at its start, or as the second of a doubled pair.
            if (line->data[i] == '"' && (quoted || !i || line->data[i - 1] == separator ||
                                         is_one_of(line->data[i - 1], "\" ")))
                quoted = !quoted;
            if (!quoted && line->data[i] == separator && i + 1 < line->size) {
                rows.separators[rows.count]++;
                rows.spaced |= line->data[i + 1] == ' ';
            }
        }
        rows.count += !quoted;
    }
    return rows;
}

// Whether nearly all rows have the same number of cells. Prose, which has a space after its
// commas, can do that by chance for a few lines.
static bool has_even_rows(const struct sample *sample, char separator)
{
    struct rows rows = rows_of(sample, separator);
    size_t most = 0;
    for (size_t i = 0; i < rows.count; i++) {
        size_t same = 0;
        for (size_t j = 0; rows.separators[i] && j < rows.count; j++)
            same += rows.separators[j] == rows.separators[i];
        most = MAX(most, same);
    }
    return most >= (rows.spaced ? 6u : 2u) && 4 * most >= 3 * rows.count;
}

// Tabs may also part the symbols of sequences, but a symbol is not bound to one column.
static bool has_distinct_columns(const struct sample *sample)
{
    for (size_t i = 0; i < sample->count; i++) {
        struct span rest = sample->lines[i], first = take_until(&rest, "\t");
        for (size_t j = 0; j < sample->count; j++) {
            rest = sample->lines[j];
            take_until(&rest, "\t");
            if (span_equal(first, take_until(&rest, "\t")))
                return false;
        }
    }
    return sample->count > 2;
}

static bool is_table(const struct sample *sample)
{
    if (is_json_lines(sample))
        return true;
    if (sample->count < 2 ||
        span_equal(sample->lines[0], sample->lines[1])) // so there is no header
        return false;
    return has_even_rows(sample, ',') || has_even_rows(sample, ';') || has_even_rows(sample, '|') ||
           (has_even_rows(sample, '\t') && has_distinct_columns(sample));
}

// Nearly every space is beside a comma.
static bool has_commas_between(const struct sample *sample)
{
    size_t commas = 0, bare_spaces = 0;
    for (const struct span *line = sample->lines; line < sample->lines + sample->count; line++) {
        for (size_t i = 1; i + 1 < line->size; i++) {
            commas += line->data[i] == ',';
            bare_spaces += is_one_of(line->data[i], " \t") &&
                           !is_one_of(line->data[i - 1], ", \t") &&
                           !is_one_of(line->data[i + 1], ", \t");
        }
    }
    return commas >= MAX(2, sample->count / 2) && 2 * bare_spaces < commas;
}

// Whole numbers may well be the names of things, but those with decimals are measurements.
static bool is_measurements(const struct sample *sample)
{
    size_t words = 0, numbers = 0, decimals = 0;
    for (size_t i = 0; i < sample->count; i++) {
        for (struct span rest = sample->lines[i]; rest.size;) {
            struct span word = take_until(&rest, " \t");
            bool number = is_number(word);
            words += word.size > 0;
            numbers += number;
            decimals += number && count_among(word, ".");
        }
    }
    return decimals >= 3 && 2 * decimals >= words && numbers + 1 >= words;
}

// A header, or a date or a name in each row.
static bool is_table_of_numbers(const struct sample *sample)
{
    if (sample->count < 2)
        return false;
    for (struct span rest = sample->lines[0]; rest.size;) {
        struct span word = take_until(&rest, " \t,;");
        if (!is_number(word) && !cell_is_missing(word))
            return count_among(sample->lines[sample->count - 1], "0123456789");
    }
    return false;
}

static const char *advice_for(const struct sample *sample, enum tokens tokens, bool chosen)
{
    bool cuts_lines = tokens == TOKENS_SYMBOLS || tokens == TOKENS_WORDS || tokens == TOKENS_CHARS;
    if (cuts_lines && is_fasta(sample) && !(chosen && tokens == TOKENS_SYMBOLS))
        return "looks like FASTA: give --fasta";
    if (tokens == TOKENS_NUMBERS && is_table_of_numbers(sample))
        return "starts with something other than numbers. If it is a table, name its column of "
               "numbers with --value-field";
    if (tokens != TOKENS_SYMBOLS || chosen)
        return NULL;
    if (is_measurements(sample))
        return "looks like measurements: give --tokens numbers, with one observation on each line, "
               "or --value-field under a header. To take each number as a symbol, give --tokens "
               "symbols";
    if (is_table(sample))
        return "looks like a table: name its column of events with --symbol-field, or of numbers "
               "with --value-field, and whose they are with --key-field. For `symbol<TAB>state` "
               "lines, give --labelled. If each line is a sequence, put spaces for its commas, or "
               "give --tokens symbols to read it as it is";
    if (has_commas_between(sample))
        return "has commas between its symbols, where spaces belong; `tr , ' '` replaces them. For "
               "a table, give --symbol-field, and to keep the commas in the symbols, --tokens "
               "symbols";
    return NULL;
}

bool misread_check(struct span text, bool ended, enum tokens tokens, bool chosen, const char *file,
                   struct status *status)
{
    if (!charset_check_start(text, 1, &(struct status){0})) // the tokenizer has better advice
        return true;
    struct sample sample = sample_of(text, ended);
    const char *advice = advice_for(&sample, tokens, chosen);
    return !advice || FAIL(status, BAD_REQUEST, "%s %s", file, advice);
}

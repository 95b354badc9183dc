#include "client/cli/commands/hook/unfinished.h"

#include <stdint.h>

#include "common/base/ascii.h"

static bool is_listed(struct span word, const char *const *list)
{
    while (*list && !span_equal(word, span_of(*list)))
        list++;
    return *list;
}

static struct span skip(struct span text, const char *set)
{
    while (text.size && is_one_of(text.data[0], set))
        text = span_slice(text, 1, SIZE_MAX);
    return text;
}

static struct span first_word(struct span text)
{
    size_t size = 0;
    while (size < text.size && !is_one_of(text.data[size], " \t;|&<>()'\"\\"))
        size++;
    return (struct span){text.data, size};
}

// Moves the quote on past the start of the text, and returns how many bytes that took: 0 if they
// are neither quoted nor escaped.
static size_t read_quoted(char *quote, struct span text)
{
    char c = text.data[0];
    if (c == '\\' && *quote != '\'')
        return 2;
    if (*quote) {
        if (c == (*quote == '$' ? '\'' : *quote))
            *quote = 0;
        return 1;
    }
    if (span_starts_with(text, span_of("$'")) || c == '\'' || c == '"') {
        *quote = c;
        return c == '$' ? 2 : 1;
    }
    return 0;
}

// Reads the word that stands where a command may, and returns whether another may follow it.
static bool read_keyword(struct unfinished *state, struct span word)
{
    static const char *const openers[] = {"for",   "select", "case", "while",
                                          "until", "if",     "{",    NULL};
    static const char *const closers[] = {"done", "esac", "fi", "}", NULL};
    static const char *const leaders[] = {"while", "until", "if", "{", "do", "then", "else", NULL};
    state->depth += is_listed(word, openers) - is_listed(word, closers);
    return is_listed(word, leaders);
}

static size_t read_redirection(struct unfinished *state, struct span text)
{
    struct span rest = skip(text, "<"), word = first_word(skip(rest, "- \t'\"\\"));
    if (text.size - rest.size == 2 && word.size && !is_digit(word.data[0]))
        state->delimiter = word;
    return text.size - rest.size;
}

static void read_line(struct unfinished *state, struct span line)
{
    bool at_command = !state->quote;
    for (size_t at = 0, size; at < line.size; at += size) {
        struct span rest = span_slice(line, at, SIZE_MAX);
        char c = rest.data[0];
        if ((size = read_quoted(&state->quote, rest))) {
            state->continued = size > rest.size;
            at_command = false;
        } else if (c == '#' && (!at || line.data[at - 1] == ' ')) {
            return;
        } else if (c == '<') {
            size = read_redirection(state, rest);
        } else if (at_command && (size = first_word(rest).size)) {
            at_command = read_keyword(state, first_word(rest));
            state->continued = false;
            size -= size > 1 && rest.data[size - 1] == '$'; // which may begin a quote
        } else {
            size = 1;
            at_command |= is_one_of(c, ";|&()");
            if (c != ' ')
                state->continued = c == '|' || (c == '&' && at && line.data[at - 1] == '&');
        }
    }
}

bool unfinished_after(struct unfinished *state, struct span line)
{
    state->continued = false;
    if (!state->delimiter.size)
        read_line(state, line);
    else if (span_equal(skip(line, "\t"), state->delimiter))
        state->delimiter.size = 0;
    return state->quote || state->depth > 0 || state->continued || state->delimiter.size;
}

size_t continuations_join(char *text, size_t size)
{
    char quote = 0;
    size_t kept = 0;
    for (size_t at = 0, step; at < size; at += step) {
        struct span rest = {text + at, size - at};
        step = read_quoted(&quote, rest);
        if (step == 2 && span_starts_with(rest, span_of("\\\n")))
            continue;
        step = span_slice(rest, 0, step ? step : 1).size;
        memmove(text + kept, rest.data, step);
        kept += step;
    }
    return kept;
}

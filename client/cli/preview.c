#include "preview.h"

#include <sys/stat.h>

#include "input.h"
#include "labelled.h"

// Up to a character that may not be all there.
static size_t whole_characters(struct span text)
{
    size_t size = text.size;
    while (size && text.size - size < 4 && (text.data[size - 1] & 0x80))
        if (text.data[--size] & 0x40)
            return size;
    return text.size;
}

// Checks what it can of the text that was read, and drops that.
static bool check_text(struct input *input, bool labelled, uint64_t *line, char *before,
                       struct status *status)
{
    struct span rest = bytes_span(&input->text);
    struct pairs pairs = {0};
    bool ok = true;
    while (ok) {
        size_t whole = input->ended ? rest.size : whole_characters(rest);
        struct span text = span_slice(rest, 0, labelled ? labelled_cut(rest, input->ended) : whole);
        if (!text.size)
            break;
        *line -= *before == '\r' && text.data[0] == '\n'; // it was counted early
        ok = labelled ? labelled_parse(text, input->name, *line, &pairs, status)
                      : text_check(text, input->name, *line, status);
        *line += text_count_lines(text, 0);
        *before = text.data[text.size - 1];
        rest = span_slice(rest, text.size, SIZE_MAX);
    }
    input_drop(input, input->text.count - rest.size);
    pairs_free(&pairs);
    return ok;
}

bool preview_file(struct cli *cli, const char *path, bool labelled)
{
    struct stat file;
    bool strict = labelled || cli->tokens == TOKENS_SYMBOLS || cli->tokens == TOKENS_WORDS ||
                  cli->tokens == TOKENS_CHARS;
    if (strcmp(path, "-") == 0 || stat(path, &file) != 0 ||
        !(S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)))
        return true;
    struct input input;
    uint64_t line = 1;
    char before = 0;
    bool ok = input_open(&input, path, option_text(&cli->options, "encoding"), &cli->status);
    while (ok && strict && !input.ended)
        ok = input_read(&input, &cli->status) &&
             check_text(&input, labelled, &line, &before, &cli->status);
    input_close(&input);
    return ok;
}

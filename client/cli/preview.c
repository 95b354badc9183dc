#include "client/cli/preview.h"

#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/input.h"
#include "client/cli/labelled.h"
#include "common/text/characters.h"
#include "common/text/charset.h"

// Checks what it can of the text that was read, and drops that.
static bool check_text(struct input *input, bool labelled, uint64_t *line, char *before,
                       struct status *status)
{
    struct span rest = bytes_span(&input->text);
    struct pairs pairs = {0};
    bool ok = true;
    while (ok) {
        size_t whole = rest.size - (input->ended ? 0 : utf8_unfinished_size(rest));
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
    if ((strcmp(path, "-") ? stat(path, &file) : fstat(STDIN_FILENO, &file)) != 0 ||
        !(S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)))
        return true;
    struct input input;
    uint64_t line = 1;
    char before = 0;
    bool ok = input_open(&input, path, option_text(&cli->options, "encoding"), &cli->status);
    off_t start = lseek(input.fd, 0, SEEK_CUR); // standard input shares its offset
    while (ok && strict && !input.ended)
        ok = input_read(&input, &cli->status) &&
             check_text(&input, labelled, &line, &before, &cli->status);
    lseek(input.fd, start, SEEK_SET);
    input_close(&input);
    return ok;
}

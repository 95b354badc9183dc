#include "client/cli/commands/hook/history_file.h"

#include <ctype.h>

#include "client/cli/commands/hook/unfinished.h"
#include "common/base/ascii.h"
#include "common/logs/clean.h"
#include "common/text/characters.h"
#include "common/text/charset.h"

// Only a command that was given up stays open for longer. It must not swallow those that follow.
enum { MOST_LINES = 30, MOST_DOCUMENT_LINES = 1000 };
enum { ZSH_META = 0x83, ZSH_META_BIT = 0x20, LEAST_STAMP_DIGITS = 9 };

static size_t take_digits(struct span *text)
{
    size_t count = digit_run(*text, 0);
    *text = span_slice(*text, count, SIZE_MAX);
    return count;
}

// ---- fish: "- cmd: COMMAND", and then indented lines about it

static void read_fish(struct span line, byte_array *command)
{
    while (line.size) {
        if (span_take_prefix(&line, "\\n")) {
            ARRAY_PUSH(*command, '\n');
        } else if (span_take_prefix(&line, "\\\\")) {
            ARRAY_PUSH(*command, '\\');
        } else {
            ARRAY_PUSH(*command, line.data[0]);
            line = span_slice(line, 1, SIZE_MAX);
        }
    }
}

// ---- zsh: perhaps ": START:SECONDS;" in front, and a backslash before each line end within

static bool take_zsh_stamp(struct span *line)
{
    struct span rest = *line;
    bool found = span_take_prefix(&rest, ": ") && take_digits(&rest) &&
                 span_take_prefix(&rest, ":") && take_digits(&rest) && span_take_prefix(&rest, ";");
    if (found)
        *line = rest;
    return found;
}

static void read_zsh(struct span *rest, struct span line, byte_array *command)
{
    for (; span_ends_with(line, "\\") && rest->size; line = line_take(rest)) {
        bytes_append(command, line);
        command->items[command->count - 1] = '\n';
    }
    bytes_append(command, line);
}

// zsh saves some bytes as two. That never leaves valid UTF-8, so no other text is mistaken for it.
static void unescape_zsh(byte_array *command)
{
    if (utf8_valid_size(bytes_span(command)) == command->count)
        return;
    size_t kept = 0;
    for (size_t at = 0; at < command->count; at++) {
        char byte = command->items[at];
        if ((uint8_t)byte == ZSH_META && at + 1 < command->count)
            byte = (char)(command->items[++at] ^ ZSH_META_BIT);
        command->items[kept++] = byte;
    }
    command->count = kept;
}

// ---- bash: perhaps a line "#START" in front, and lines as they were typed

static bool is_bash_stamp(struct span line)
{
    while (line.size && isblank((unsigned char)line.data[line.size - 1]))
        line.size--;
    return span_take_prefix(&line, "#") && take_digits(&line) >= LEAST_STAMP_DIGITS && !line.size;
}

// How many lines after the first belong to the command. Time stamps alone cannot tell, since a
// shell that writes none may have added to the file.
static size_t count_further_lines(struct span rest, struct span line)
{
    struct unfinished state = {0};
    size_t count = 0;
    for (; unfinished_after(&state, line); count++) {
        if (count >= (state.delimiter.size ? MOST_DOCUMENT_LINES : MOST_LINES))
            return 0;
        if (!rest.size)
            return state.delimiter.size ? count : 0;
        if (is_bash_stamp(line = line_take(&rest)))
            break;
    }
    return count;
}

static void read_bash(struct span *rest, struct span line, byte_array *command)
{
    bytes_append(command, line);
    for (size_t left = count_further_lines(*rest, line); left; left--) {
        ARRAY_PUSH(*command, '\n');
        bytes_append(command, line_take(rest));
    }
}

struct history_file history_open(byte_array *text)
{
    // Beside line feeds, a lone carriage return is part of a command.
    if (!memchr(bytes_span(text).data, '\n', text->count))
        ARRAY_EACH (byte, *text)
            if (*byte == '\r')
                *byte = '\n';
    return (struct history_file){.rest = bytes_span(text)};
}

bool history_next(struct history_file *file, byte_array *command)
{
    command->count = 0;
    while (file->rest.size && !command->count) {
        struct span line = line_take(&file->rest);
        span_take_prefix(&line, BYTE_ORDER_MARK);
        if (span_take_prefix(&line, "- cmd: ")) {
            file->from_fish = true;
            read_fish(line, command);
        } else if (is_bash_stamp(line) || (file->from_fish && span_take_prefix(&line, "  "))) {
            continue;
        } else if (take_zsh_stamp(&line) || span_ends_with(line, "\\")) {
            read_zsh(&file->rest, line, command);
        } else {
            read_bash(&file->rest, line, command);
        }
    }
    unescape_zsh(command);
    return command->count;
}

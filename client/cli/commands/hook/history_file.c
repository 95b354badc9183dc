#include "client/cli/commands/hook/history_file.h"

#include <ctype.h>

#include "client/cli/commands/hook/unfinished.h"
#include "common/text/characters.h"

// Only a command that was given up stays open for longer. It must not swallow those that follow.
enum { MOST_LINES = 30, MOST_DOCUMENT_LINES = 1000 };
enum { ZSH_META = 0x83, ZSH_META_BIT = 0x20, LEAST_STAMP_DIGITS = 9 };

static struct span take_line(struct span *rest)
{
    const char *end = memchr(rest->data, '\n', rest->size);
    struct span line = end ? span_between(rest->data, end) : *rest;
    *rest = span_slice(*rest, line.size + 1, SIZE_MAX);
    line.size -= line.size && line.data[line.size - 1] == '\r';
    return line;
}

static bool take_text(struct span *text, const char *start)
{
    bool found = span_starts_with(*text, span_of(start));
    if (found)
        *text = span_slice(*text, strlen(start), SIZE_MAX);
    return found;
}

static size_t take_digits(struct span *text)
{
    size_t count = 0;
    while (count < text->size && isdigit((unsigned char)text->data[count]))
        count++;
    *text = span_slice(*text, count, SIZE_MAX);
    return count;
}

// ---- fish: "- cmd: COMMAND", and then indented lines about it

static void read_fish(struct span line, byte_array *command)
{
    while (line.size) {
        if (take_text(&line, "\\n")) {
            ARRAY_PUSH(*command, '\n');
        } else if (take_text(&line, "\\\\")) {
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
    bool found = take_text(&rest, ": ") && take_digits(&rest) && take_text(&rest, ":") &&
                 take_digits(&rest) && take_text(&rest, ";");
    if (found)
        *line = rest;
    return found;
}

static bool ends_in_backslash(struct span line)
{
    return line.size && line.data[line.size - 1] == '\\';
}

static void read_zsh(struct span *rest, struct span line, byte_array *command)
{
    for (; ends_in_backslash(line) && rest->size; line = take_line(rest)) {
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
    return take_text(&line, "#") && take_digits(&line) >= LEAST_STAMP_DIGITS && !line.size;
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
        if (is_bash_stamp(line = take_line(&rest)))
            break;
    }
    return count;
}

static void read_bash(struct span *rest, struct span line, byte_array *command)
{
    bytes_append(command, line);
    for (size_t left = count_further_lines(*rest, line); left; left--) {
        ARRAY_PUSH(*command, '\n');
        bytes_append(command, take_line(rest));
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
        struct span line = take_line(&file->rest);
        take_text(&line, "\xEF\xBB\xBF");
        if (take_text(&line, "- cmd: ")) {
            file->from_fish = true;
            read_fish(line, command);
        } else if (is_bash_stamp(line) || (file->from_fish && take_text(&line, "  "))) {
            continue;
        } else if (take_zsh_stamp(&line) || ends_in_backslash(line)) {
            read_zsh(&file->rest, line, command);
        } else {
            read_bash(&file->rest, line, command);
        }
    }
    unescape_zsh(command);
    return command->count;
}

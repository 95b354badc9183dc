#include "daemon/server/config_file.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>

#include "common/text/charset.h"

struct parse {
    FILE *file;
    int line;
    config_file_handler *handle;
    void *context;
    struct status fault;
};

// LF, CRLF and CR all come out as LF.
static int next_character(FILE *file)
{
    int character = getc(file);
    if (character != '\r')
        return character;
    character = getc(file);
    if (character != '\n')
        ungetc(character, file);
    return '\n';
}

// Drops indentation, which inih would take for the rest of the value above, and `#` comments,
// which it would keep in a value.
static char *read_line(char *line, int size, void *context)
{
    struct parse *parse = context;
    int length = 0, character = 0;
    bool comment = false;
    if (parse->fault.code || feof(parse->file) || ferror(parse->file))
        return NULL;
    parse->line++;
    while (!parse->fault.code && (character = next_character(parse->file)) != '\n' &&
           character != EOF) {
        comment = comment || ((character == '#' || character == ';') &&
                              (!length || isblank((unsigned char)line[length - 1])));
        if (!character)
            status_set(&parse->fault, STATUS_BAD_REQUEST, "this is not text; save it as UTF-8");
        else if (!comment && length == size - 1)
            status_set(&parse->fault, STATUS_BAD_REQUEST, "a line holds at most %d bytes", length);
        else if (!comment && (length || !isblank(character)))
            line[length++] = (char)character;
        if (span_equal((struct span){line, (size_t)length}, span_of(BYTE_ORDER_MARK)))
            length = 0;
    }
    line[length] = '\0';
    return parse->fault.code ? NULL : line;
}

static int read_entry(void *context, const char *section, const char *name, const char *value)
{
    struct parse *parse = context;
    if (section[0] && strcmp(section, "nextsymd") != 0)
        return FAIL(&parse->fault, BAD_REQUEST, "the only section is [nextsymd], not [%s]",
                    section);
    return parse->handle(parse->context, name, value, &parse->fault);
}

bool config_file_read(const char *path, config_file_handler *handle, void *context,
                      struct status *status)
{
    struct parse parse = {.file = fopen(path, "re"), .handle = handle, .context = context};
    if (!parse.file)
        return FAIL(status, BAD_REQUEST, "cannot read %s: %m", path);
    int line = ini_parse_stream(read_line, &parse, read_entry, &parse);
    bool ok = !ferror(parse.file) || FAIL(status, BAD_REQUEST, "cannot read %s: %m", path);
    fclose(parse.file);
    if (line && (line < parse.line || !parse.fault.code))
        return FAIL(status, BAD_REQUEST, "%s:%d: expected NAME = VALUE", path, line);
    if (parse.fault.code)
        return FAIL(status, BAD_REQUEST, "%s:%d: %.400s", path, parse.line, parse.fault.message);
    return ok;
}

// Markdown to scdoc(5): headings, paragraphs, lists, fenced code, code spans, links, and tables,
// whose rows become entries with the last cell indented under the others.
#include <ctype.h>

#include "client/manual/manual.h"
#include "common/base/span.h"

static bool starts(const char *line, const char *prefix)
{
    return strncmp(line, prefix, strlen(prefix)) == 0;
}

static void write_inline(const char *text, size_t size, FILE *out)
{
    bool code = false;
    for (size_t at = 0; at < size; at++) {
        const char *link_end = !code && text[at] == '[' ? strchr(text + at, ']') : NULL;
        if (text[at] == '`') {
            code = !code;
            fputc('*', out);
        } else if (!code && starts(text + at, "](")) {
            at += strcspn(text + at, ")");
        } else if (!(link_end && link_end[1] == '(') && !starts(text + at, "\\|")) {
            bool special = strchr("\\*_", text[at]) || (at == 0 && strchr("#-.|[]:;", text[at]));
            fprintf(out, "%s%c", special ? "\\" : "", text[at]);
        }
    }
}

static void write_row(const char *line, FILE *out)
{
    const char *cell = line + strlen("| ");
    for (const char *end, *before = ""; (end = strstr(cell, " | ")); before = "  ") {
        fputs(before, out);
        write_inline(cell, (size_t)(end - cell), out);
        cell = end + strlen(" | ");
    }
    fputs("\n\t", out);
    write_inline(cell, strlen(cell) - strlen(" |"), out);
    fputc('\n', out);
}

static void write_prose(const char *line, FILE *out)
{
    if (starts(line, "## ")) {
        for (line++; *line; line++)
            fputc(toupper((unsigned char)*line), out);
    } else if (starts(line, "### ")) {
        fputs(line + 1, out);
    } else {
        int marker = starts(line, "- ") || starts(line, "  ") ? 2 : 0;
        fprintf(out, "%.*s", marker, line);
        write_inline(line + marker, strlen(line + marker), out);
    }
}

static void write_code(const char *line, FILE *out)
{
    fputc('\t', out);
    for (; *line; line++)
        fprintf(out, "%s%c", *line == '\\' ? "\\" : "", *line);
}

void scdoc_write(char *markdown, const char *name, const char *summary, FILE *out)
{
    int size = (int)strcspn(name, ".");
    fprintf(out, "%.*s(%s)\n\n# NAME\n\n%.*s - %s\n\n# DESCRIPTION\n", size, name, name + size + 1,
            size, name, summary);
    bool fenced = false;
    for (const char *line; (line = strsep(&markdown, "\n"));) {
        bool heads_table = markdown && starts(markdown, "|-");
        if (starts(line, "```")) {
            fenced = !fenced;
            fputs("\t```", out);
        } else if (fenced) {
            write_code(line, out);
        } else if (heads_table || starts(line, "|-") || starts(line, "# ") ||
                   starts(line, "<!--")) {
            continue;
        } else {
            (starts(line, "| ") ? write_row : write_prose)(line, out);
        }
        fputc('\n', out);
    }
}

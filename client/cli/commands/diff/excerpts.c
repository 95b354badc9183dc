#include "client/cli/commands/diff/excerpts.h"

#include "common/logs/clean.h"
#include "common/text/characters.h"

enum { RING = CONTEXT_LINES + 1, CONTEXT_BYTES = 300 };

static void set_text(struct numbered_text *to, uint64_t line, struct span text)
{
    to->line = line;
    to->text.count = 0;
    bytes_append(&to->text, text);
}

static struct span opening_of(struct span text)
{
    text = utf8_cut(text, CONTEXT_BYTES);
    return line_take(&text);
}

void excerpts_begin_file(struct excerpts *excerpts, const char *file)
{
    excerpts->file = file;
    excerpts->count = 0;
}

void excerpts_pass(struct excerpts *excerpts, uint64_t line, struct span text)
{
    struct span opening = opening_of(text);
    for (size_t back = 1; back <= MIN(CONTEXT_LINES, excerpts->count); back++) {
        struct excerpt *earlier = excerpts->recent_kept[(excerpts->count - back) % RING];
        if (earlier)
            set_text(&earlier->after[back - 1], line, opening);
    }
    size_t at = excerpts->count++ % RING;
    set_text(&excerpts->recent[at], line, opening);
    excerpts->recent_kept[at] = NULL;
    excerpts->line = line;
    excerpts->text = text;
}

const struct excerpt *excerpts_keep(struct excerpts *excerpts)
{
    uint64_t index = excerpts->count - 1;
    struct excerpt **kept = &excerpts->recent_kept[index % RING];
    if (*kept)
        return *kept;
    struct excerpt *excerpt = *kept = NEW(struct excerpt);
    excerpt->file = excerpts->file;
    set_text(&excerpt->event, excerpts->line, excerpts->text);
    for (size_t back = 1; back <= MIN(CONTEXT_LINES, index); back++) {
        const struct numbered_text *earlier = &excerpts->recent[(index - back) % RING];
        set_text(&excerpt->before[back - 1], earlier->line, bytes_span(&earlier->text));
    }
    ARRAY_PUSH(excerpts->kept, excerpt);
    return excerpt;
}

void excerpts_free(struct excerpts *excerpts)
{
    ARRAY_EACH (excerpt, excerpts->kept) {
        ARRAY_FREE((*excerpt)->event.text);
        for (size_t i = 0; i < CONTEXT_LINES; i++) {
            ARRAY_FREE((*excerpt)->before[i].text);
            ARRAY_FREE((*excerpt)->after[i].text);
        }
        free(*excerpt);
    }
    ARRAY_FREE(excerpts->kept);
    for (size_t i = 0; i < RING; i++)
        ARRAY_FREE(excerpts->recent[i].text);
}

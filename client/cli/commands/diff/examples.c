#include "client/cli/commands/diff/examples.h"

enum { RING = CONTEXT_LINES + 1, CONTEXT_BYTES = 300 };

static void set_text(struct numbered_text *to, uint64_t line, struct span text)
{
    to->line = line;
    to->text.count = 0;
    bytes_append(&to->text, text);
}

static struct span opening_of(struct span text)
{
    size_t size = MIN(text.size, CONTEXT_BYTES);
    const char *end = memchr(text.data, '\n', size);
    while (size && size < text.size && (text.data[size] & 0xc0) == 0x80)
        size--;
    return span_slice(text, 0, end ? (size_t)(end - text.data) : size);
}

void examples_begin_file(struct examples *examples, const char *file)
{
    examples->file = file;
    examples->count = 0;
}

void examples_pass(struct examples *examples, uint64_t line, struct span text)
{
    struct span opening = opening_of(text);
    for (size_t back = 1; back <= MIN(CONTEXT_LINES, examples->count); back++) {
        struct example *earlier = examples->recent_kept[(examples->count - back) % RING];
        if (earlier)
            set_text(&earlier->after[back - 1], line, opening);
    }
    size_t at = examples->count++ % RING;
    set_text(&examples->recent[at], line, opening);
    examples->recent_kept[at] = NULL;
    examples->line = line;
    examples->text = text;
}

const struct example *examples_keep(struct examples *examples)
{
    uint64_t index = examples->count - 1;
    struct example **kept = &examples->recent_kept[index % RING];
    if (*kept)
        return *kept;
    struct example *example = *kept = NEW(struct example);
    example->file = examples->file;
    set_text(&example->event, examples->line, examples->text);
    for (size_t back = 1; back <= MIN(CONTEXT_LINES, index); back++) {
        const struct numbered_text *earlier = &examples->recent[(index - back) % RING];
        set_text(&example->before[back - 1], earlier->line, bytes_span(&earlier->text));
    }
    ARRAY_PUSH(examples->kept, example);
    return example;
}

void examples_free(struct examples *examples)
{
    ARRAY_EACH (example, examples->kept) {
        ARRAY_FREE((*example)->event.text);
        for (size_t i = 0; i < CONTEXT_LINES; i++) {
            ARRAY_FREE((*example)->before[i].text);
            ARRAY_FREE((*example)->after[i].text);
        }
        free(*example);
    }
    ARRAY_FREE(examples->kept);
    for (size_t i = 0; i < RING; i++)
        ARRAY_FREE(examples->recent[i].text);
}

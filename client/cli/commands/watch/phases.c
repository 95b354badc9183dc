#include "client/cli/commands/watch/phases.h"

#include "client/cli/commands/shared/alert_print.h"
#include "client/cli/feed/feed_logs.h"

// Only an endless line or stack trace comes near this. Its event is then printed without text.
enum { MOST_WAITING_BYTES = 8 << 20 };

static struct span first_line(const struct phases *phases)
{
    struct span rest = span_slice(bytes_span(&phases->text), phases->start, SIZE_MAX);
    size_t size = 0;
    while (size < rest.size && rest.data[size] != '\n' && rest.data[size] != '\r')
        size++;
    return span_slice(rest, 0, size);
}

static struct span line_numbered(struct phases *phases, uint64_t line)
{
    for (; phases->line < line && phases->start < phases->text.count; phases->line++) {
        phases->start += first_line(phases).size;
        struct span end = span_slice(bytes_span(&phases->text), phases->start, 2);
        phases->start += span_equal(end, span_of("\r\n")) ? 2 : MIN(end.size, 1);
    }
    return phases->line == line ? first_line(phases) : span_of("");
}

void phases_add(struct phases *phases, const struct batch *batch)
{
    phases->printed = 0;
    if (!batch->text.size)
        return;
    struct span waiting = span_slice(bytes_span(&phases->text), phases->start, SIZE_MAX);
    if (batch->first_line == 1 || batch->after_loss || waiting.size > MOST_WAITING_BYTES) {
        waiting.size = 0;
        phases->line = batch->first_line;
    }
    mem_move(phases->text.items, waiting.data, waiting.size);
    phases->text.count = waiting.size;
    phases->start = 0;
    bytes_append(&phases->text, batch->text);
}

static void print_event(struct output *out, const char *file, uint64_t line,
                        const nextsym_value *state, struct span text)
{
    if (output_is_terminal(out)) {
        output_style(out, (enum style)(STYLE_RED + atoi(nextsym_text(state)) % 6));
        output_text(out, value_span(state));
        output_style(out, STYLE_PLAIN);
        output_printf(out, "\t");
        log_line_print(out, text);
        return;
    }
    if (file)
        row_text(out, "file", span_of(file));
    row_int(out, "line", (int64_t)line);
    row_value(out, "state", state);
    row_text(out, "text", text);
    row_end(out);
}

void phases_print(struct phases *phases, const struct cli *cli, const struct feed *feed,
                  const struct batch *batch, const nextsym_value *reply, uint64_t last_line)
{
    const nextsym_value *lines = nextsym_get(reply, "lines"),
                        *states = nextsym_get(reply, "states");
    for (; phases->printed < nextsym_size(lines); phases->printed++) {
        uint64_t line =
            batch->line_base + (uint64_t)nextsym_int(nextsym_at(lines, phases->printed));
        if (line > last_line)
            return;
        struct span text = line_numbered(phases, line);
        const char *file = feed_locate(cli, feed, batch, &line);
        print_event(cli->out, file, line, nextsym_at(states, phases->printed), text);
    }
}

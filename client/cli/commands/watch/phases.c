#include "client/cli/commands/watch/phases.h"

#include "client/cli/commands/shared/alert_print.h"
#include "client/cli/feed/feed_logs.h"
#include "common/logs/clean.h"
#include "common/text/charset.h"

// Only an endless line or stack trace comes near this. Its event is then printed without text.
enum { MOST_WAITING_BYTES = 8 << 20 };

// Takes text up to a line end of any kind. As in the engine, a lone CR starts no new line, unless
// the log has no LF.
static struct span take_piece(struct phases *phases)
{
    struct span rest = span_slice(bytes_span(&phases->text), phases->start, SIZE_MAX);
    size_t size = text_line_size(rest);
    phases->start += MIN(size + 1, rest.size);
    phases->line += size < rest.size && (rest.data[size] == '\n' || !phases->has_line_feeds);
    return span_slice(rest, 0, size);
}

// Each step of a progress bar is an event, and all have the same line. So have the records of a
// batch, which share its text.
static struct span next_on_line(struct phases *phases, uint64_t line)
{
    if (line != phases->shown_line)
        phases->shown = span_of("");
    phases->shown_line = line;
    while (phases->line <= line && phases->start < phases->text.count) {
        bool wanted = phases->line == line;
        struct span piece = take_piece(phases);
        if (wanted && !is_blank(piece))
            return phases->shown = piece;
    }
    return phases->shown;
}

void phases_add(struct phases *phases, const struct batch *batch)
{
    phases->printed = phases->shown_line = 0;
    if (!batch->text.size)
        return;
    struct span waiting = span_slice(bytes_span(&phases->text), phases->start, SIZE_MAX);
    if (batch->first_line == 1 || batch->after_loss || waiting.size > MOST_WAITING_BYTES) {
        waiting.size = 0;
        phases->line = batch->first_line;
        phases->has_line_feeds = false;
    }
    mem_move(phases->text.items, waiting.data, waiting.size);
    phases->text.count = waiting.size;
    phases->start = 0;
    bytes_append(&phases->text, batch->text);
    phases->has_line_feeds |= span_has(batch->text, '\n');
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
        struct span text = next_on_line(phases, line);
        const char *file = feed_locate(cli, feed, batch, &line);
        print_event(cli->out, file, line, nextsym_at(states, phases->printed), text);
    }
}

#include "client/cli/commands/decode/segments.h"

#include <inttypes.h>
#include <stdio.h>

static void print_segment(struct segments *segments, struct segment *segment, struct span key,
                          uint64_t number)
{
    struct output *out = segments->out;
    struct span state = vocab_text(segments->strips.states, segment->state);
    char digits[24];
    if (!key.size)
        key = (struct span){digits, (size_t)snprintf(digits, sizeof digits, "%" PRIu64, number)};
    row_text(out, "key", key);
    row_int(out, "start", (int64_t)segment->start);
    row_int(out, "end", (int64_t)segment->end);
    row_style(out, style_for_name(state));
    row_text(out, "state", state);
    row_end(out);
    if (output_is_terminal(out))
        strips_add(&segments->strips, &segment->strip, key,
                   (struct stripe){segment->start, segment->end, segment->state});
}

void segments_add(struct segments *segments, struct segment *latest, struct span key,
                  uint64_t number, uint64_t position, struct span state)
{
    if (!segments->strips.states)
        segments->strips.states = vocab_new();
    struct vocab *states = segments->strips.states;
    if (!latest->end || latest->end != position ||
        !span_equal(state, vocab_text(states, latest->state))) {
        if (latest->end)
            print_segment(segments, latest, key, number);
        latest->start = position;
        latest->state = vocab_add(states, state);
    }
    latest->end = position + 1;
}

void segments_end(struct segments *segments, struct segment *latest, struct span key,
                  uint64_t number)
{
    if (latest->end)
        print_segment(segments, latest, key, number);
    *latest = (struct segment){0};
}

void segments_finish(struct segments *segments)
{
    strips_draw(&segments->strips, segments->out);
    strips_free(&segments->strips);
}

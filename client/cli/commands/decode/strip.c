#include "client/cli/commands/decode/strip.h"

#include <inttypes.h>

enum { MOST_STRIPS = 12 };

void strips_add(struct strips *strips, uint32_t *number, struct span key, struct stripe stripe)
{
    if (!*number) {
        strips->sequences++;
        *number = (uint32_t)MIN(strips->sequences, MOST_STRIPS + 1);
    }
    if (*number > MOST_STRIPS)
        return;
    ARRAY_EXTEND(strips->all, *number);
    struct strip *strip = &strips->all.items[*number - 1];
    if (!strip->stripes.count)
        bytes_append(&strip->key, key);
    ARRAY_PUSH(strip->stripes, stripe);
}

// The marks differ without their colours too.
static void draw_mark(const struct strips *strips, symbol_id state, struct output *out)
{
    static const char *const shades[] = {"█", "░", "▓", "▒"};
    output_style(out, style_for_name(vocab_text(strips->states, state)));
    if (state < COUNT_OF(shades))
        output_raw(out, span_of(shades[state]));
    else
        output_printf(out, "%c", (char)('a' + (state - COUNT_OF(shades)) % 26));
    output_style(out, STYLE_PLAIN);
}

// The state that has most of a stretch, or SYMBOL_UNKNOWN in a gap. `next` moves on to the first
// stripe that reaches past it.
static symbol_id main_state(const struct strips *strips, const struct strip *strip, size_t *next,
                            uint64_t start, uint64_t end)
{
    uint64_t *shares = mem_new(vocab_limit(strips->states), sizeof *shares);
    symbol_id best = SYMBOL_UNKNOWN;
    for (; *next < strip->stripes.count && strip->stripes.items[*next].start < end; ++*next) {
        struct stripe stripe = strip->stripes.items[*next];
        shares[stripe.state] += MIN(stripe.end, end) - MAX(stripe.start, start);
        if (best == SYMBOL_UNKNOWN || shares[stripe.state] > shares[best])
            best = stripe.state;
        if (stripe.end > end)
            break;
    }
    free(shares);
    return best;
}

static void draw_strip(const struct strips *strips, const struct strip *strip, uint64_t width,
                       struct output *out)
{
    uint64_t length = strip->stripes.items[strip->stripes.count - 1].end;
    width = MIN(width, length);
    output_text(out, bytes_span(&strip->key));
    output_printf(out, ", 0 to %" PRIu64 "\n", length);
    size_t next = 0;
    for (uint64_t column = 0; column < width; column++) {
        symbol_id state = main_state(strips, strip, &next, column * length / width,
                                     (column + 1) * length / width);
        if (state == SYMBOL_UNKNOWN)
            output_printf(out, " ");
        else
            draw_mark(strips, state, out);
    }
    output_printf(out, "\n");
}

void strips_draw(const struct strips *strips, struct output *out)
{
    if (!strips->all.count)
        return;
    size_t columns = output_columns(), width = columns > 1 ? columns - 1 : USUAL_COLUMNS;
    output_printf(out, "\n");
    ARRAY_EACH (strip, strips->all)
        draw_strip(strips, strip, width, out);
    for (symbol_id state = 0; state < vocab_limit(strips->states); state++) {
        output_printf(out, "%s", state ? "   " : "\n");
        draw_mark(strips, state, out);
        output_printf(out, " ");
        output_text(out, vocab_text(strips->states, state));
    }
    if (strips->sequences > MOST_STRIPS)
        output_printf(out, "   (the first %d of %" PRIu64 " sequences)", MOST_STRIPS,
                      strips->sequences);
    output_printf(out, "\n");
}

void strips_free(struct strips *strips)
{
    ARRAY_EACH (strip, strips->all) {
        ARRAY_FREE(strip->key);
        ARRAY_FREE(strip->stripes);
    }
    ARRAY_FREE(strips->all);
    vocab_free(strips->states);
}

#include "client/cli/commands/chain/dot.h"

#include "client/cli/output/format.h"
#include "client/lib/reply_value.h"
#include "common/base/mem.h"
#include "common/base/vocab.h"

enum { LABEL_CHARACTERS = 48 };

// Shows the symbol as a table would. Graphviz reads backslashes and HTML entities in a label.
static void draw_symbol(struct output *out, struct span symbol)
{
    byte_array text = {0};
    format_escaped(&text, span_equal(symbol, span_of(" ")) ? span_of("␣") : symbol, ESCAPE_CELL);
    size_t characters = 0;
    ARRAY_EACH (byte, text) {
        characters += (*byte & 0xc0) != 0x80;
        if (characters > LABEL_CHARACTERS) {
            output_printf(out, "…");
            break;
        }
        if (*byte == '&')
            output_printf(out, "&amp;");
        else
            output_printf(out, "%s%c", *byte == '"' || *byte == '\\' ? "\\" : "", *byte);
    }
    ARRAY_FREE(text);
}

// The nodes are numbered, so that no symbol is ever read as a keyword.
static void draw_states(struct output *out, const nextsym_value *states, struct vocab *nodes)
{
    double most = nextsym_real(nextsym_get(nextsym_at(states, 0), "p"));
    VALUE_EACH(state, states)
    {
        struct span symbol = value_span(nextsym_get(state, "symbol"));
        double p = nextsym_real(nextsym_get(state, "p"));
        output_printf(out, "    %u [label=\"", vocab_add(nodes, symbol));
        draw_symbol(out, symbol);
        output_printf(out, "\\n%.3g%%\", fillcolor=\"0.58 %.2f 1\"];\n", 100 * p, 0.5 * p / most);
    }
}

void dot_draw(struct output *out, const nextsym_value *reply)
{
    output_printf(out, "digraph chain {\n"
                       "    rankdir=LR;\n"
                       "    node [shape=box, style=\"rounded,filled\", fontname=sans];\n"
                       "    edge [color=gray40, fontname=sans, fontsize=10];\n");
    struct vocab *nodes = vocab_new();
    draw_states(out, nextsym_get(reply, "stationary"), nodes);
    VALUE_EACH(edge, nextsym_get(reply, "edges"))
    {
        double p = nextsym_real(nextsym_get(edge, "p"));
        output_printf(out, "    %u -> %u [label=\"%.3g\", penwidth=%.2f];\n",
                      vocab_find(nodes, value_span(nextsym_get(edge, "from"))),
                      vocab_find(nodes, value_span(nextsym_get(edge, "to"))), p, 0.5 + 2.5 * p);
    }
    output_printf(out, "}\n");
    vocab_free(nodes);
}

#include "client/cli/commands/chain/dot.h"

#include <inttypes.h>
#include <math.h>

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

struct graph {
    struct output *out;
    const nextsym_value *states, *borders, *edges; // the first two in the order of the nodes
    struct vocab *nodes;
    double most_flow, least_flow; // of the steps that are drawn
};

// A step, whose `flow` is its share of all steps in the long run. `count` may be NULL.
struct arrow {
    double p, flow;
    const nextsym_value *count;
};

static double real_at(const nextsym_value *rows, size_t row, const char *key)
{
    return nextsym_real(nextsym_get(nextsym_at(rows, row), key));
}

// The nodes are numbered, so that no symbol is ever read as a keyword.
static void draw_states(struct graph *graph)
{
    struct output *out = graph->out;
    double most = real_at(graph->states, 0, "p");
    for (size_t i = 0; i < nextsym_size(graph->states); i++) {
        struct span symbol = value_span(nextsym_get(nextsym_at(graph->states, i), "symbol"));
        const nextsym_value *count = nextsym_get(nextsym_at(graph->borders, i), "count");
        double p = real_at(graph->states, i, "p");
        output_printf(out, "    %u [label=\"", vocab_add(graph->nodes, symbol));
        draw_symbol(out, symbol);
        output_printf(out, "\\n");
        if (count)
            output_printf(out, "%" PRId64 ", ", nextsym_int(count));
        output_printf(out, "%.3g%%\", fillcolor=\"0.58 %.2f 1\"];\n", 100 * p, 0.5 * p / most);
    }
}

static void draw_arrow(const struct graph *graph, struct arrow arrow, const char *style)
{
    output_printf(graph->out, " [label=\"");
    if (arrow.count)
        output_printf(graph->out, "%" PRId64 "\\n", nextsym_int(arrow.count));
    output_printf(graph->out, "%.3g%%\", penwidth=%.2f%s];\n", 100 * arrow.p,
                  0.5 + 3.5 * sqrt(fmin(arrow.flow / graph->most_flow, 1)), style);
}

static symbol_id node_of(const struct graph *graph, const nextsym_value *edge, const char *key)
{
    return vocab_find(graph->nodes, value_span(nextsym_get(edge, key)));
}

static struct arrow arrow_of(const struct graph *graph, const nextsym_value *edge)
{
    double p = nextsym_real(nextsym_get(edge, "p"));
    return (struct arrow){p, p * real_at(graph->states, node_of(graph, edge, "from"), "p"),
                          nextsym_get(edge, "count")};
}

static void draw_steps(struct graph *graph, size_t most_edges)
{
    size_t count = nextsym_size(graph->edges);
    if (count && arrow_of(graph, nextsym_at(graph->edges, 0)).flow > 0)
        graph->most_flow = arrow_of(graph, nextsym_at(graph->edges, 0)).flow;
    if (count && count == most_edges)
        graph->least_flow = arrow_of(graph, nextsym_at(graph->edges, count - 1)).flow;
    VALUE_EACH(edge, graph->edges)
    {
        output_printf(graph->out, "    %u -> %u", node_of(graph, edge, "from"),
                      node_of(graph, edge, "to"));
        draw_arrow(graph, arrow_of(graph, edge), "");
    }
}

// Starts and ends are left out where steps as rare are, except for the commonest of each.
static void draw_borders(const struct graph *graph)
{
    struct output *out = graph->out;
    double ending = 0, top_start = 0, top_end = 0;
    for (size_t i = 0; i < nextsym_size(graph->borders); i++) {
        double flow = real_at(graph->borders, i, "end") * real_at(graph->states, i, "p");
        ending += flow;
        top_end = fmax(top_end, flow);
        top_start = fmax(top_start, real_at(graph->borders, i, "start"));
    }
    output_printf(out, "    start [shape=circle, fillcolor=palegreen];\n"
                       "    end [shape=doublecircle, fillcolor=mistyrose];\n");
    for (size_t i = 0; i < nextsym_size(graph->borders); i++) {
        const nextsym_value *border = nextsym_at(graph->borders, i);
        double start = real_at(graph->borders, i, "start"), end = real_at(graph->borders, i, "end");
        struct arrow in = {start, start * ending, nextsym_get(border, "starts")};
        struct arrow away = {end, end * real_at(graph->states, i, "p"),
                             nextsym_get(border, "ends")};
        if (in.p > 0 && (in.flow >= graph->least_flow || in.p >= top_start)) {
            output_printf(out, "    start -> %zu", i);
            draw_arrow(graph, in, ", style=dashed");
        }
        if (away.p > 0 && away.flow >= fmin(graph->least_flow, top_end)) {
            output_printf(out, "    %zu -> end", i);
            draw_arrow(graph, away, ", style=dashed");
        }
    }
}

void dot_draw(struct output *out, const nextsym_value *reply, size_t most_edges)
{
    struct graph graph = {out,
                          nextsym_get(reply, "stationary"),
                          nextsym_get(reply, "borders"),
                          nextsym_get(reply, "edges"),
                          vocab_new(),
                          .most_flow = 1};
    output_printf(out, "digraph chain {\n"
                       "    rankdir=LR;\n"
                       "    node [shape=box, style=\"rounded,filled\", fontname=sans];\n"
                       "    edge [color=gray40, fontname=sans, fontsize=10];\n");
    draw_states(&graph);
    draw_steps(&graph, most_edges);
    if (nextsym_bool(nextsym_get(reply, "restart")) && graph.borders)
        draw_borders(&graph);
    int64_t size = nextsym_int(nextsym_get(reply, "size"));
    if (graph.least_flow > 0 || (int64_t)nextsym_size(graph.states) < size)
        output_printf(out,
                      "    graph [fontname=sans, label=\"%zu of %" PRId64
                      " states, and their %zu commonest steps\"];\n",
                      nextsym_size(graph.states), size, nextsym_size(graph.edges));
    output_printf(out, "}\n");
    vocab_free(graph.nodes);
}

#include "daemon/engine/report.h"

#include <math.h>

void report_free(struct report *report)
{
    struct list *lists[] = {&report->symbols, &report->ends,   &report->ids,   &report->lines,
                            &report->bits,    &report->totals, &report->alerts};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        packer_free(&lists[i]->items);
    ARRAY_FREE(report->decoded.states);
    ARRAY_FREE(report->decoded.impossible);
    ARRAY_FREE(report->belief);
}

static void echo_token(struct report *report, struct token token)
{
    if (!token.text)
        pack_uint(list_item(&report->ends), report->symbols.count);
    else if (token_is_missing(token))
        pack_nil(list_item(&report->symbols));
    else
        pack_symbol(list_item(&report->symbols), token_text(token));
}

static void number_token(struct report *report, struct token token, symbol_id id)
{
    if (id == SYMBOL_END)
        return;
    if (id == SYMBOL_UNKNOWN)
        pack_nil(list_item(&report->ids));
    else
        pack_uint(list_item(&report->ids), id);
    pack_uint(list_item(&report->lines), token.line);
}

void report_symbols(struct report *report, const struct request *request, const struct batch *batch)
{
    size_t symbols = 0;
    for (size_t i = 0; i < batch->count; i++)
        symbols += batch->ids[i] != SYMBOL_END;
    report->accepted += symbols;
    for (size_t i = 0; request->echo && i < batch->count; i++)
        echo_token(report, batch->tokens[i]);
    for (size_t i = 0; request->numbers && i < batch->count; i++)
        number_token(report, batch->tokens[i], batch->ids[i]);
}

double log_product(const double *probs, size_t count)
{
    const double small = 1e-150; // the product of two such is still a normal number
    double sum = 0, product = 1;
    for (size_t i = 0; i < count; i++) {
        if (probs[i] < small)
            sum += log(probs[i]);
        else
            product *= probs[i];
        if (product < small) {
            sum += log(product);
            product = 1;
        }
    }
    return sum + log(product);
}

static void add_total(struct report *report, struct sequence *sequence, uint64_t length)
{
    struct packer *packer = list_item(&report->totals);
    pack_array(packer, 4);
    pack_uint(packer, sequence->first_line);
    pack_uint(packer, length);
    pack_uint(packer, sequence->unknown);
    pack_real(packer, sequence->log_prob);
}

static void add_totals(struct report *report, struct sequence *sequence, const struct batch *batch,
                       const double *probs, const bool *unknown)
{
    uint64_t length = sequence->length;
    for (size_t start = 0, stop = 0; start < batch->count; start = stop) {
        if (length == 0) {
            sequence->first_line = batch->tokens[start].line;
            sequence->unknown = 0;
            sequence->log_prob = 0;
        }
        for (; stop < batch->count && batch->ids[stop] != SYMBOL_END; stop++, length++)
            sequence->unknown += unknown[stop];
        bool ends = stop < batch->count;
        stop += ends;
        sequence->log_prob += log_product(probs + start, stop - start);
        if (ends) {
            add_total(report, sequence, length);
            length = 0;
        }
    }
}

void report_scores(struct report *report, const struct request *request, struct sequence *sequence,
                   const struct batch *batch, const double *probs, const bool *unknown)
{
    for (size_t i = 0; request->score && i < batch->count; i++)
        if (batch->ids[i] != SYMBOL_END)
            pack_real(list_item(&report->bits), 0 - log2(probs[i]));
    if (request->totals)
        add_totals(report, sequence, batch, probs, unknown);
}

void pack_states(struct packer *packer, const struct vocab *names, const hmm_state *states,
                 size_t count)
{
    pack_array(packer, count);
    if (count <= vocab_limit(names)) {
        for (size_t i = 0; i < count; i++)
            pack_symbol(packer, vocab_text(names, states[i]));
        return;
    }
    // A long path has each name packed once, and then copied in whole blocks.
    enum { BLOCK = 16 };
    struct packer packed = {0};
    size_t offsets[MAX_STATES + 1] = {0}, size = 0;
    for (symbol_id state = 0; state < vocab_limit(names); state++) {
        pack_symbol(&packed, vocab_text(names, state));
        offsets[state + 1] = packed.buffer.size;
    }
    for (size_t i = 0; i < count; i++)
        size += offsets[states[i] + 1] - offsets[states[i]];
    char *out = pack_room(packer, size + BLOCK);
    if (!out || !pack_room(&packed, BLOCK))
        abort();
    for (size_t i = 0; i < count; i++) {
        size_t start = offsets[states[i]], length = offsets[states[i] + 1] - start;
        for (size_t at = 0; at < length; at += BLOCK)
            memcpy(out + at, packed.buffer.data + start + at, BLOCK);
        out += length;
    }
    packer->buffer.size += size;
    packer_free(&packed);
}

// Before the first symbol, the belief is the start distribution.
static void pack_belief(const struct report *report, struct hidden *hidden, struct packer *packer)
{
    size_t count = report->belief.count ? report->belief.count : hidden_state_count(hidden);
    const double *belief =
        report->belief.count ? report->belief.items : hidden_chain(hidden)->start;
    pack_map(packer, count);
    for (symbol_id state = 0; state < count; state++) {
        pack_symbol(packer, vocab_text(hidden_states(hidden), state));
        pack_real(packer, belief[state]);
    }
}

static void pack_decoding(const struct report *report, struct stream *stream, struct map *reply)
{
    struct hidden *hidden = &stream->model->hidden;
    const struct decoded *decoded = &report->decoded;
    state_array tentative = {0};
    if (stream->sequence.decoder)
        decoder_tentative(stream->sequence.decoder, &tentative);
    pack_states(map_key(reply, "states"), hidden_states(hidden), decoded->states.items,
                decoded->states.count);
    pack_uint(map_key(reply, "from"), stream->position - tentative.count - decoded->states.count);
    pack_states(map_key(reply, "tentative"), hidden_states(hidden), tentative.items,
                tentative.count);
    pack_uint(map_key(reply, "forced"), decoded->forced);
    pack_belief(report, hidden, map_key(reply, "belief"));
    pack_uint(map_key(reply, "epoch"), hidden_epoch(hidden));
    if (decoded->impossible.count)
        pack_array(map_key(reply, "impossible"), decoded->impossible.count);
    ARRAY_EACH (position, decoded->impossible)
        pack_uint(reply->packer, *position);
    ARRAY_FREE(tentative);
}

void report_pack(const struct report *report, const struct request *request, struct stream *stream,
                 struct map *reply)
{
    pack_uint(map_key(reply, "accepted"), report->accepted);
    if (request->echo) {
        pack_list(map_key(reply, "symbols"), &report->symbols);
        pack_list(map_key(reply, "ends"), &report->ends);
    }
    if (request->numbers) {
        pack_list(map_key(reply, "ids"), &report->ids);
        pack_list(map_key(reply, "lines"), &report->lines);
    }
    if (request->score)
        pack_list(map_key(reply, "bits"), &report->bits);
    if (request->totals)
        pack_list(map_key(reply, "totals"), &report->totals);
    if (request->decode)
        pack_decoding(report, stream, reply);
}

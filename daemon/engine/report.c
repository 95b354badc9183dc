#include "daemon/engine/report.h"

#include <math.h>

#include "daemon/engine/alert_codec.h"
#include "daemon/engine/journal.h"
#include "daemon/engine/state_codec.h"
#include "daemon/engine/value_codec.h"
#include "daemon/model/detector/policy_part.h"

enum { MOST_UNSENT_BYTES = 1 << 20, MOST_SET_ASIDE = 1000 };

static void echo_vector(struct report *report, struct token token)
{
    struct vector vector;
    vector_of(token_text(token), &vector);
    pack_vector(list_item(&report->symbols), &vector);
}

static void echo_token(struct report *report, struct token token)
{
    if (!token.text)
        pack_uint(list_item(&report->ends), report->symbols.count);
    else if (token_is_missing(token))
        pack_nil(list_item(&report->symbols));
    else if (model_format(report->task->model).family)
        echo_vector(report, token);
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

static void take_batch(struct sink *sink, const struct batch *batch, const double *probs)
{
    struct report *report = (struct report *)sink;
    const struct request *request = &report->task->request;
    for (size_t i = 0; request->echo && i < batch->count; i++)
        echo_token(report, batch->tokens[i]);
    bool has_keys = request->echo && report->task->model->source.ops->keyed;
    for (size_t i = 0; has_keys && i < batch->count; i++)
        pack_symbol(list_item(&report->keys), batch->event ? batch->event->sequence : span_of(""));
    for (size_t i = 0; request->numbers && i < batch->count; i++)
        number_token(report, batch->tokens[i], batch->ids[i]);
    for (size_t i = 0; probs && i < batch->count; i++)
        if (batch->ids[i] != SYMBOL_END)
            pack_real(list_item(&report->bits),
                      0 - (batch->values ? probs[i] / M_LN2 : log2(probs[i])));
}

static void take_total(struct sink *sink, struct total total)
{
    struct packer *packer = list_item(&((struct report *)sink)->totals);
    pack_array(packer, 4);
    pack_uint(packer, total.line);
    pack_uint(packer, total.symbols);
    pack_uint(packer, total.unknown);
    pack_real(packer, total.log_prob);
}

static void take_alert(struct sink *sink, const struct alert *alert)
{
    struct report *report = (struct report *)sink;
    const struct task *task = report->task;
    if (alert->unstored)
        report->unstored_number = alert->number;
    struct packer *packer = list_item(&report->alerts);
    size_t start = packer->buffer.size;
    alert_pack(alert, packer);
    if (packer->failed)
        abort();
    if (task->engine->publish && !task->replayed)
        ARRAY_PUSH(report->unpublished, (struct stretch){start, packer->buffer.size - start});
}

void report_record_numbers(struct report *report)
{
    if (report->unstored_number)
        journal_skip(report->task, report->unstored_number);
    report->unstored_number = 0;
}

void report_publish(struct report *report)
{
    report_record_numbers(report);
    ARRAY_EACH (alert, report->unpublished) {
        const struct engine *engine = report->task->engine;
        engine->publish(engine->publish_context, report->task->request.model,
                        span_slice(packer_span(&report->alerts.items), alert->start, alert->size));
    }
    report->unpublished.count = 0;
}

static void take_set_aside(struct sink *sink, struct span summary)
{
    struct list *list = &((struct report *)sink)->set_aside;
    if (list->count < MOST_SET_ASIDE)
        pack_symbol(list_item(list), summary);
}

struct ingest report_begin(struct report *report, struct task *task, struct stream *stream)
{
    const struct request *request = &task->request;
    bool lists = request->echo || request->numbers || request->score;
    report->task = task;
    report->sink = (struct sink){.batch = lists ? take_batch : NULL,
                                 .total = take_total,
                                 .alert = take_alert,
                                 .set_aside = take_set_aside};
    return (struct ingest){
        .model = task->model,
        .stream = stream,
        .options = {.score = request->score,
                    .totals = request->totals,
                    .decode = request->decode,
                    .place = (uint32_t)request->place,
                    .skip_unknown = request->skip_unknown || task->model->settings.skip_unknown,
                    .watch = {request->accept || request->train, request->train, request->all}},
        .sink = &report->sink,
        .now = task->now,
        .learn = stream && !stream->paused,
    };
}

void report_free(struct report *report)
{
    struct list *lists[] = {&report->symbols, &report->ends,     &report->ids,     &report->lines,
                            &report->bits,    &report->keys,     &report->settled, &report->totals,
                            &report->alerts,  &report->set_aside};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        packer_free(&lists[i]->items);
    ARRAY_FREE(report->unpublished);
    sink_free(&report->sink);
}

void report_keep_unsent(const struct report *report, struct stream *stream)
{
    if (!report->alerts.count || stream->unsent.count >= MOST_UNSENT_BYTES)
        return;
    bytes_append(&stream->unsent, packer_span(&report->alerts.items));
    stream->unsent_count += report->alerts.count;
}

void report_take_unsent(struct report *report, struct stream *stream)
{
    if (!stream->unsent_count)
        return;
    pack_raw(&report->alerts.items, bytes_span(&stream->unsent));
    report->alerts.count += stream->unsent_count;
    stream_drop_unsent(stream);
}

void report_pack_alerts(const struct report *report)
{
    struct task *task = report->task;
    if (report->sink.keyed)
        pack_uint(REPLY(task, "keyed"), report->sink.keyed);
    if (!task->model->policy)
        return;
    pack_list(REPLY(task, "alerts"), &report->alerts);
    pack_uint(REPLY(task, "collapsed"), report->sink.collapsed);
    if (report->set_aside.count)
        pack_list(REPLY(task, "set_aside"), &report->set_aside);
    pack_bool(REPLY(task, "warm"), policy_warm(task->model->policy));
}

// Before the first symbol, the belief is the start distribution.
static void pack_belief(const struct sink *sink, struct hidden *hidden, struct packer *packer)
{
    size_t count = sink->belief.count ? sink->belief.count : hidden_state_count(hidden);
    const double *belief = sink->belief.count ? sink->belief.items : hidden_chain(hidden)->start;
    pack_map(packer, count);
    for (symbol_id state = 0; state < count; state++) {
        pack_symbol(packer, vocab_text(hidden_states(hidden), state));
        pack_real(packer, belief[state]);
    }
}

static void pack_decoding(const struct report *report, const struct stream *stream,
                          struct map *reply)
{
    const struct sink *sink = &report->sink;
    struct hidden *hidden = stream->model->hidden;
    const struct decoded *decoded = &sink->decoded;
    state_array tentative = {0};
    if (stream->sequence.decoder)
        decoder_tentative(stream->sequence.decoder, &tentative);
    pack_states(map_key(reply, "states"), hidden_states(hidden), decoded->states.items,
                decoded->states.count);
    bool has_keys = report->task->request.keys;
    if (has_keys)
        pack_list(map_key(reply, "settled"), &report->settled);
    pack_uint(map_key(reply, "from"),
              stream->position -
                  (has_keys ? sink->accepted : tentative.count + decoded->states.count));
    pack_states(map_key(reply, "tentative"), hidden_states(hidden), tentative.items,
                tentative.count);
    pack_uint(map_key(reply, "forced"), decoded->forced);
    pack_belief(sink, hidden, map_key(reply, "belief"));
    pack_uint(map_key(reply, "epoch"), hidden_epoch(hidden));
    if (decoded->impossible.count)
        pack_array(map_key(reply, "impossible"), decoded->impossible.count);
    ARRAY_EACH (position, decoded->impossible)
        pack_uint(reply->packer, *position);
    ARRAY_FREE(tentative);
}

void report_pack(const struct report *report, const struct stream *stream)
{
    const struct request *request = &report->task->request;
    struct map *reply = &report->task->reply;
    pack_uint(map_key(reply, "accepted"), report->sink.accepted);
    if (request->echo) {
        pack_list(map_key(reply, "symbols"), &report->symbols);
        pack_list(map_key(reply, "ends"), &report->ends);
    }
    if (report->keys.count)
        pack_list(map_key(reply, "keys"), &report->keys);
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

#include "daemon/model/detector/alert.h"

#include "daemon/model/detector/outlet.h"

// `text` gets the template.
static struct symbol_name name_of(const struct model *model, struct span symbol, byte_array *text)
{
    if (symbol.size && model->source.ops->describe)
        model->source.ops->describe(model->source.state, symbol, text);
    return (struct symbol_name){symbol, bytes_span(text)};
}

static struct expected *add_expected(const struct model *model, struct alert *alert,
                                     struct ranked choice, byte_array *texts)
{
    struct span symbol =
        choice.id == SYMBOL_END ? span_of("<end>") : vocab_text(model->vocab, choice.id);
    size_t at = alert->expected_count++;
    alert->expected[at] = (struct expected){name_of(model, symbol, &texts[at]), .p = choice.p};
    return &alert->expected[at];
}

static void expect_likeliest(const struct model *model, const struct context *context,
                             struct alert *alert, byte_array *texts)
{
    struct ranking ranking = {.k = MOST_EXPECTED};
    ngram_estimator.predict(model->counts,
                            &(struct query){context, model->vocab, .prefix = {"", 0}}, &ranking);
    ranking_offer(&ranking, SYMBOL_END, ranking.end);
    ranking_sort(&ranking);
    ARRAY_EACH (choice, ranking.best)
        add_expected(model, alert, *choice, texts);
    ARRAY_FREE(ranking.best);
}

static void expect_usual_count(const struct model *model, const struct finding *finding,
                               struct alert *alert, byte_array *texts)
{
    struct expected *expected =
        add_expected(model, alert, (struct ranked){finding->id, finding->usual_share}, texts);
    expected->counted = true;
    expected->usual = finding->usual;
    expected->found = finding->found;
}

void alert_raise(struct ingest *ingest, const struct subject *subject,
                 const struct finding *finding, struct alert alert)
{
    struct model *model = ingest->model;
    byte_array texts[MOST_EXPECTED + 1] = {0};
    alert.signature = finding->signature;
    alert.severity = subject->event && subject->event->trouble ? SEVERITY_HIGH : SEVERITY_LOW;
    alert.time = subject->event ? subject->event->time : ingest->now;
    alert.reason = finding->reason;
    alert.bits = finding->bits;
    alert.sequence = subject->event ? subject->event->sequence : span_of("");
    alert.name = name_of(model, token_text(subject->token), &texts[MOST_EXPECTED]);
    if (finding->counted)
        expect_usual_count(model, finding, &alert, texts);
    else
        expect_likeliest(model, subject->context, &alert, texts);
    byte_array summary = {0};
    bytes_printf(&summary, "%s: %.*s", alert.reason, SPAN_ARGS(span_slice(alert.text, 0, 200)));
    alert.summary = bytes_span(&summary);
    outlet_send(ingest, alert);
    ARRAY_FREE(summary);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        ARRAY_FREE(texts[i]);
}

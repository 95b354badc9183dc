#include "daemon/model/detector/alert.h"

#include "daemon/model/detector/policy_state.h"
#include "daemon/model/detector/wording.h"
#include "daemon/model/keyed.h"

struct symbol_name alert_name(const struct model *model, struct span symbol, byte_array *text)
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
    alert->expected[at] = (struct expected){alert_name(model, symbol, &texts[at]), .p = choice.p};
    return &alert->expected[at];
}

// All programs share the n-grams, so those may offer a line of another.
static bool could_come(const struct ingest *ingest, const struct subject *subject, symbol_id id)
{
    if (!subject->event || subject->event->job)
        return true;
    const struct track *line = ingest->stream->keyed->monitor.current;
    if (id == SYMBOL_END || !line)
        return false;
    const struct series_table *profiles = ingest->model->policy->profiles;
    return series_find(profiles, line_key(line->series.source, id));
}

static void expect_likeliest(const struct ingest *ingest, const struct subject *subject,
                             struct alert *alert, byte_array *texts)
{
    const struct model *model = ingest->model;
    struct ranking ranking = {.k = MOST_EXPECTED};
    ngram_estimator.predict(model->counts,
                            &(struct query){subject->context, model->vocab, .prefix = {"", 0}},
                            &ranking);
    ranking_offer(&ranking, SYMBOL_END, ranking.end);
    ranking_sort(&ranking);
    ARRAY_EACH (choice, ranking.best)
        if (could_come(ingest, subject, choice->id))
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

static struct span shown_name(struct symbol_name name)
{
    return name.template.size ? name.template : name.symbol;
}

void alert_draft_finding(struct alert_draft *draft, const struct ingest *ingest,
                         const struct subject *subject, const struct finding *finding)
{
    const struct model *model = ingest->model;
    const struct event *event = subject->event;
    struct alert *alert = &draft->alert;
    alert->signature = finding->signature;
    alert->offset = (int16_t)(event ? event->when.offset : 0);
    alert->reason = finding->reason;
    alert->bits = finding->bits;
    alert->sequence = event ? event->sequence : ingest->key;
    alert->name = alert_name(model, token_text(subject->token), &draft->template);
    if (finding->counted)
        expect_usual_count(model, finding, alert, draft->expected);
    else
        expect_likeliest(ingest, subject, alert, draft->expected);
    const struct context *context = subject->context;
    if (!context->length || !vocab_has(model->vocab, context->ids[context->length - 1]))
        return;
    struct span previous = vocab_text(model->vocab, context->ids[context->length - 1]);
    if (!alert_name(model, previous, &draft->previous).template.size)
        bytes_append(&draft->previous, previous);
}

static void summarise_new(struct alert_draft *draft, const struct subject *subject,
                          enum priority priority, enum novelty novelty)
{
    static const char *const nouns[PRIORITIES] = {"line", "warning", "sign of trouble", "error",
                                                  "fatal error"};
    static const char *const forms[] = {"New", "Recurring", "First"};
    byte_array *text = &draft->summary;
    bytes_printf(text, "%s %s", forms[novelty], subject->templated ? nouns[priority] : "symbol");
    say_source(text, subject->job ? "in" : "from", draft->alert.sequence);
    bytes_append(text, span_of(novelty == NOVELTY_EARLY ? ", during the warm-up: " : ": "));
    say_quoted(text, shown_name(draft->alert.name));
}

static void summarise_count(struct alert_draft *draft)
{
    const struct expected *expected = draft->alert.expected;
    say_quoted(&draft->summary, shown_name(expected->name));
    bytes_append(&draft->summary, span_of(" came "));
    say_count(&draft->summary, expected->found, "time");
    if (draft->alert.sequence.size)
        say_source(&draft->summary, "in", draft->alert.sequence);
    else
        bytes_append(&draft->summary, span_of(" in one sequence"));
    bytes_printf(&draft->summary, "; usually %u", expected->usual);
}

static void summarise_order(struct alert_draft *draft, const struct subject *subject)
{
    const struct alert *alert = &draft->alert;
    byte_array *text = &draft->summary;
    if (subject->id == SYMBOL_END) {
        bytes_append(text, span_of(alert->sequence.size ? "Sequence " : "A sequence"));
        say_text(text, alert->sequence);
        bytes_append(text, span_of(" ended"));
    } else {
        say_quoted(text, shown_name(alert->name));
        bytes_append(text, span_of(subject->context->length ? " came" : " came first"));
        say_source(text, subject->job ? "in" : "from", alert->sequence);
    }
    if (draft->previous.count) {
        bytes_append(text, span_of(" after "));
        say_quoted(text, bytes_span(&draft->previous));
    }
    if (!alert->expected_count)
        return;
    bytes_append(text, span_of(", where "));
    say_quoted(text, shown_name(alert->expected[0].name));
    bytes_printf(text, " comes %.0f%% of the time", floor(100 * alert->expected[0].p));
}

void alert_summarise(struct alert_draft *draft, const struct subject *subject,
                     const struct finding *finding, enum priority priority, enum novelty novelty)
{
    if (finding->novel)
        summarise_new(draft, subject, priority, novelty);
    else if (finding->counted)
        summarise_count(draft);
    else
        summarise_order(draft, subject);
    draft->alert.summary = bytes_span(&draft->summary);
}

void alert_draft_free(struct alert_draft *draft)
{
    ARRAY_FREE(draft->template);
    ARRAY_FREE(draft->summary);
    ARRAY_FREE(draft->previous);
    for (size_t i = 0; i < MOST_EXPECTED; i++)
        ARRAY_FREE(draft->expected[i]);
}

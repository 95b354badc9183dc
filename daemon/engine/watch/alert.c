#include "daemon/engine/watch/alert.h"

#include "daemon/engine/watch/templates.h"

enum { EXPECTED_SYMBOLS = 3 };

static const char *reason_name(enum reason reason, const struct model *model)
{
    static const char *const names[] = {"new_symbol", "transition", "mix", "early_end"};
    return reason == REASON_NEW && model->templates ? "new_template" : names[reason];
}

static void pack_name(const struct model *model, struct span symbol, struct map *map)
{
    pack_symbol(map_key(map, "symbol"), symbol);
    if (model->templates)
        templates_pack_text(model->templates, symbol, map_key(map, "template"));
}

static struct map pack_choice(const struct model *model, symbol_id id, double p,
                              struct packer *packer)
{
    struct map choice = map_begin(packer);
    pack_name(model, id == SYMBOL_END ? span_of("<end>") : vocab_text(model->vocab, id), &choice);
    pack_real(map_key(&choice, "p"), p);
    return choice;
}

static void pack_likeliest(const struct model *model, const struct context *context,
                           struct packer *packer)
{
    struct ranking ranking = {.k = EXPECTED_SYMBOLS};
    ngram_estimator.predict(model->counts,
                            &(struct query){context, model->vocab, .prefix = {"", 0}}, &ranking);
    ranking_offer(&ranking, SYMBOL_END, ranking.end);
    ranking_sort(&ranking);
    pack_array(packer, ranking.best.count);
    ARRAY_EACH (choice, ranking.best)
        pack_choice(model, choice->id, choice->p, packer);
    ARRAY_FREE(ranking.best);
}

static void pack_usual_count(const struct model *model, const struct mix_verdict *verdict,
                             struct packer *packer)
{
    pack_array(packer, 1);
    struct map choice =
        pack_choice(model, verdict->id,
                    mixes_share(model->watcher->mixes, verdict->id, verdict->usual), packer);
    pack_uint(map_key(&choice, "count"), verdict->usual);
    pack_uint(map_key(&choice, "found"), verdict->found);
}

void alert_raise(struct intake *intake, const struct alert *alert)
{
    const struct model *model = intake->model;
    struct packer packer = {0};
    struct map map = map_begin(&packer);
    pack_uint(map_key(&map, "line"), alert->line);
    pack_symbol(map_key(&map, "text"), alert->text);
    pack_string(map_key(&map, "reason"), reason_name(alert->reason, model));
    pack_real(map_key(&map, "bits"), alert->bits);
    if (alert->verdict)
        pack_usual_count(model, alert->verdict, map_key(&map, "expected"));
    else
        pack_likeliest(model, alert->context, map_key(&map, "expected"));
    if (alert->symbol.size)
        pack_name(model, alert->symbol, &map);
    if (alert->sequence.size)
        pack_symbol(map_key(&map, "sequence"), alert->sequence);
    pack_uint(map_key(&map, "repeats"), alert->repeats);
    pack_uint(map_key(&map, "number"), model->alerts + 1);
    if (packer.failed)
        abort();
    intake_alert(intake, packer_span(&packer));
    packer_free(&packer);
}

// Loose completion fills a ranking in up to three rounds: with the symbols that have the prefix,
// those that have it once both are folded, and those that are one slip away. A round's matches take
// in those of the round before, which were too few, and so are all in the ranking already.
#include "daemon/math/counts/estimator.h"
#include "daemon/math/counts/tables.h"

struct rounds {
    struct counts *counts;
    const struct estimator *estimator;
    const struct query *query;
    const struct ranking *all; // instead of the counts and the estimator
};

// Each start that the prefix may stand for is searched as an exact prefix is.
static void offer_from_counts(const struct rounds *rounds, const struct loose_prefix *prefix,
                              struct ranking *matches)
{
    struct query query = *rounds->query;
    start_list starts = {0};
    prefixes_find_loose(&rounds->counts->prefixes, prefix, &starts);
    ARRAY_EACH (start, starts) {
        query.prefix = *start;
        if (!span_equal(*start, rounds->query->prefix))
            rounds->estimator->predict(rounds->counts, &query, matches);
    }
    ARRAY_FREE(starts);
}

static void offer_from_all(const struct rounds *rounds, const struct loose_prefix *prefix,
                           struct ranking *matches)
{
    ARRAY_EACH (ranked, rounds->all->best)
        if (loose_matches(prefix, vocab_text(rounds->query->vocab, ranked->id)))
            ranking_offer(matches, ranked->id, ranked->p);
}

static void add_round(const struct rounds *rounds, const struct loose_prefix *prefix,
                      struct ranking *ranking)
{
    if (ranking->best.count == ranking->k)
        return;
    struct ranking matches = {.k = ranking->k};
    (rounds->all ? offer_from_all : offer_from_counts)(rounds, prefix, &matches);
    ranking_append(ranking, &matches);
    ARRAY_FREE(matches.best);
}

static void add_loose_rounds(const struct rounds *rounds, struct ranking *ranking)
{
    if (ranking->best.count == ranking->k || !rounds->query->prefix.size)
        return;
    struct loose_prefix prefix = loose_prefix_of(rounds->query->prefix);
    add_round(rounds, &prefix, ranking);
    prefix.slip = true;
    if (prefix.codes.count >= SHORTEST_WITH_SLIP)
        add_round(rounds, &prefix, ranking);
    ARRAY_FREE(prefix.codes);
}

void loose_predict(const struct estimator *estimator, struct counts *counts,
                   const struct query *query, struct ranking *ranking)
{
    estimator->predict(counts, query, ranking);
    add_loose_rounds(&(struct rounds){counts, estimator, query, NULL}, ranking);
}

void loose_select(const struct ranking *all, const struct vocab *vocab, struct span prefix,
                  struct ranking *ranking)
{
    ranking->end = all->end;
    ranking->unknown = all->unknown;
    ARRAY_EACH (ranked, all->best)
        if (span_starts_with(vocab_text(vocab, ranked->id), prefix))
            ranking_offer(ranking, ranked->id, ranked->p);
    struct query query = {.vocab = vocab, .prefix = prefix};
    add_loose_rounds(&(struct rounds){.query = &query, .all = all}, ranking);
}

#include "hmm/learner/search.h"

#include "hmm/learner/proposal.h"

void search_init(struct search *search, uint32_t states, uint64_t seed)
{
    *search = (struct search){.leader = candidate_new(states), .rng = {seed}};
}

void search_release(struct search *search)
{
    candidate_free(search->leader);
    candidate_free(search->rival);
}

static double trial_length(struct setting setting)
{
    return MIN(
        8 * setting_recent_memory((struct setting){setting.states, setting.symbols, UINT64_MAX, 0}),
        20 * (double)setting.evidence);
}

// The longer the leader stands, the less time goes to rivals.
static double rest_length(const struct search *search, struct setting setting)
{
    return trial_length(setting) *
           (double)MIN(search->failures / (4 * (uint64_t)setting.states), 7);
}

static void begin_trial(struct search *search, const struct batch *sample, struct setting setting)
{
    bool young = setting.evidence < 32768;
    bool restart = setting.states < 3 || rng_uniform(&search->rng) < (young ? .4 : .1);
    search->rival = restart ? propose_restart(search->leader, &search->rng)
                            : propose_split(search->leader, sample, &search->rng);
    search->clock = search->judged = 0;
    search->lead = 0;
}

static void dismiss_rival(struct search *search)
{
    candidate_free(search->rival);
    search->rival = NULL;
    search->clock = 0;
}

void search_promote(struct search *search, struct candidate *leader)
{
    dismiss_rival(search);
    candidate_free(search->leader);
    search->leader = leader;
    search->failures = 0;
    search->staleness = 0;
    search->epoch++;
}

static void end_trial(struct search *search, const struct batch *sample)
{
    struct candidate *rival = search->rival;
    if (search->lead > 0.002 * (double)search->judged + 1) {
        search->rival = NULL;
        proposal_take_names(rival, search->leader, sample);
        search_promote(search, rival);
    } else {
        dismiss_rival(search);
        search->failures++;
    }
}

// Page's cumulative sum test: the lasting sums should predict better than the recent ones. If they
// keep doing worse, the source has changed, and they start again.
static void watch_for_change(struct search *search, double shortfall)
{
    search->staleness = MAX(search->staleness + shortfall, 0);
    if (search->staleness < 100)
        return;
    search->leader->age = 0;
    search->staleness = 0;
    search->failures = 0;
    search->epoch++;
}

void search_study(struct search *search, const struct batch *batch, struct setting setting,
                  struct desk *desk)
{
    bool checks = rng_below(&search->rng, 8) == 0;
    double answer = checks ? candidate_judge(search->leader, batch, setting, desk) : 0;
    double leader = candidate_study(search->leader, batch, setting, desk);
    if (checks)
        watch_for_change(search, leader - answer - 0.01 * batch->length);

    search->clock += batch->length;
    if (!search->rival) {
        if (setting.states > 1 && (double)search->clock > rest_length(search, setting))
            begin_trial(search, batch, setting);
        return;
    }
    double rival = candidate_study(search->rival, batch, setting, desk);
    if ((double)search->clock > trial_length(setting) * .6) {
        search->lead += rival - leader;
        search->judged += batch->length;
    }
    if ((double)search->clock > trial_length(setting))
        end_trial(search, batch);
}

static void renumber_candidate(struct candidate *candidate, struct symbol_map map)
{
    sums_renumber(&candidate->recent, map);
    sums_renumber(&candidate->lasting, map);
}

void search_renumber(struct search *search, struct symbol_map map)
{
    renumber_candidate(search->leader, map);
    if (search->rival)
        renumber_candidate(search->rival, map);
}

size_t search_bytes(const struct search *search)
{
    return candidate_bytes(search->leader) + (search->rival ? candidate_bytes(search->rival) : 0);
}

void search_save(const struct search *search, struct writer *writer)
{
    candidate_save(search->leader, writer);
    write_uint(writer, search->rival != NULL);
    if (search->rival)
        candidate_save(search->rival, writer);
    write_uint(writer, search->rng.state);
    write_uint(writer, search->clock);
    write_uint(writer, search->failures);
    write_uint(writer, search->judged);
    write_double(writer, search->lead);
    write_double(writer, search->staleness);
    write_uint(writer, search->epoch);
}

void search_load(struct search *search, struct reader *reader, uint32_t states,
                 uint32_t symbol_limit)
{
    search->leader = candidate_load(reader, states, symbol_limit);
    if (read_bool(reader))
        search->rival = candidate_load(reader, states, symbol_limit);
    search->rng.state = read_uint(reader);
    search->clock = read_uint(reader);
    search->failures = read_uint(reader);
    search->judged = read_uint(reader);
    search->lead = read_double(reader);
    search->staleness = read_double(reader);
    search->epoch = read_uint(reader);
}

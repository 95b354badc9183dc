#include "daemon/math/hmm/learner/search.h"

#include "common/base/bounds.h"
#include "daemon/math/hmm/learner/likeness.h"

// A trial lasts so many recent memories, or so many passes over all there is, and the rival is
// judged on its last part.
static const double TRIAL_MEMORIES = 9, BRIEF_MEMORIES = 3, TRIAL_PASSES = 14, SETTLING_SHARE = 0.6;
// To win, a rival must lead by a nat, and by so many more for each symbol.
static const double MARGIN = 0.0007;
// The test for a change looks at one batch in so many, and overlooks so many nats a symbol.
enum { WATCH_ONE_IN = 8 };
static const double WATCH_SLACK = 0.01, ALARM_NATS = 100;

void search_init(struct search *search, uint32_t states, uint64_t seed)
{
    *search = (struct search){.leader = candidate_new(states), .rng = {seed}};
}

void search_release(struct search *search)
{
    candidate_free(search->leader);
    candidate_free(search->trial.rival);
}

static double trial_length(struct setting setting)
{
    return MIN(TRIAL_MEMORIES * setting_full_memory(setting),
               TRIAL_PASSES * (double)setting.evidence);
}

// The longer the leader stands, the less time goes to rivals. A round splits each state thrice.
// Building a rival visits the whole alphabet, so a huge one must first earn it.
static double rest_length(const struct search *search, struct setting setting)
{
    enum { CHEAP_SYMBOLS = 65536 };
    uint64_t rounds = search->failures / ((uint64_t)3 * MAX(setting.states, 4));
    return trial_length(setting) * (double)MIN(rounds * rounds, 15) +
           (setting.symbols - MIN(setting.symbols, CHEAP_SYMBOLS));
}

// Passes over the state that is being freed, and those that are idle.
static uint32_t next_to_split(const struct sums *sums, uint32_t last, uint32_t freed)
{
    double idle = 0.01 * sums_mass(sums) * sums->unit / sums->states;
    for (uint32_t step = 1; step <= sums->states; step++) {
        uint32_t state = (last + step) % sums->states;
        if (state != freed && sums_extra(sums, ROW_EMITTED)[state] > idle)
            return state;
    }
    return freed ? 0 : 1;
}

// Restarts suit a young leader. Otherwise each state is split in
// turn.
static struct proposal propose(struct search *search, const struct batch *sample,
                               struct setting setting)
{
    bool young = MIN((double)setting.evidence / 4, (double)setting.leader_age / 12) <
                 setting_full_memory(setting);
    struct proposal proposal = {.restarts = setting.states < 3 ||
                                            rng_uniform(&search->rng) < (young ? 0.5 : 0.1)};
    // A settled leader's splits tend to share its habit. Otherwise the habits take turns.
    if (young || proposal.restarts)
        proposal.sticky = search->failures % 2;
    else
        proposal.sticky = rng_uniform(&search->rng) < 0.2 + 0.6 * setting.stay;
    if (proposal.restarts)
        return proposal;
    struct pair pair = likeness_choose_pair(&search->leader->lasting, sample, &search->rng);
    search->turn = next_to_split(&search->leader->lasting, search->turn, pair.second);
    proposal.kept = pair.first;
    proposal.freed = pair.second;
    proposal.split = search->turn;
    return proposal;
}

static void end_trial(struct search *search)
{
    candidate_free(search->trial.rival);
    search->trial = (struct trial){0};
}

// The states may mean something else now, and rivals have a new chance.
static void begin_epoch(struct search *search)
{
    search->failures = 0;
    search->staleness = 0;
    search->epoch++;
}

void search_promote(struct search *search, struct candidate *leader)
{
    end_trial(search);
    candidate_free(search->leader);
    search->leader = leader;
    begin_epoch(search);
}

static void pass_verdict(struct search *search, const struct batch *sample)
{
    struct trial *trial = &search->trial;
    if (trial->lead < 1 + MARGIN * (double)trial->judged) {
        end_trial(search);
        search->failures++;
        return;
    }
    struct candidate *winner = trial->rival;
    uint32_t sources[MAX_LEARNED_STATES];
    likeness_match(&search->leader->lasting, &winner->lasting, sample, sources);
    sums_permute(&winner->recent, sources);
    sums_permute(&winner->lasting, sources);
    trial->rival = NULL;
    search_promote(search, winner);
}

// `to_beat` is the log probability that the leader gave the batch.
static void try_rival(struct search *search, const struct batch *batch, double to_beat,
                      struct setting setting, struct desk *desk)
{
    struct trial *trial = &search->trial;
    double lead = candidate_study(trial->rival, batch, setting, desk) - to_beat;
    trial->clock += batch->length;
    // After a change of source there is much to gain, and brief trials find it sooner.
    double length = MIN(trial->length, MAX(BRIEF_MEMORIES * setting_full_memory(setting),
                                           (double)setting.leader_age / 2));
    if ((double)trial->clock > SETTLING_SHARE * length) {
        trial->judged += batch->length;
        trial->lead += lead;
    }
    if ((double)trial->clock > length)
        pass_verdict(search, batch);
}

static void prepare_rival(struct search *search, const struct batch *batch, struct setting setting)
{
    struct trial *trial = &search->trial;
    trial->clock += batch->length;
    if (!trial->rival) {
        if ((double)trial->clock <= rest_length(search, setting))
            return;
        trial->rival = candidate_new(setting.states);
        trial->proposal = propose(search, batch, setting);
    }
    trial->built = proposal_build(&trial->proposal, trial->rival, search->leader, &search->rng);
    if (!trial->built)
        return;
    trial->clock = 0;
    trial->length = trial_length(setting);
}

// Page's cumulative sum test: the lasting sums should predict better
// than the recent ones. If they keep doing worse, the source has changed, and they start again.
static double study_and_watch(struct search *search, const struct batch *batch,
                              struct setting setting, struct desk *desk)
{
    if (rng_below(&search->rng, WATCH_ONE_IN))
        return candidate_study(search->leader, batch, setting, desk);
    struct estimate answer = candidate_answer(search->leader, setting);
    double lasting = desk_score(desk, &answer, batch);
    double recent = candidate_study(search->leader, batch, setting, desk);
    search->staleness = MAX(search->staleness + recent - lasting - WATCH_SLACK * batch->length, 0);
    if (search->staleness > ALARM_NATS) {
        search->leader->age = 0;
        begin_epoch(search);
    }
    return recent;
}

void search_study(struct search *search, const struct batch *batch, struct setting setting,
                  struct desk *desk)
{
    double log_prob = study_and_watch(search, batch, setting, desk);
    if (search->trial.built)
        try_rival(search, batch, log_prob, setting, desk);
    else if (setting.states > 1)
        prepare_rival(search, batch, setting);
}

void search_renumber(struct search *search, struct symbol_map map)
{
    candidate_renumber(search->leader, map);
    if (search->trial.built)
        candidate_renumber(search->trial.rival, map);
    else if (search->trial.rival)
        end_trial(search);
}

size_t search_bytes(const struct search *search)
{
    const struct candidate *rival = search->trial.rival;
    return candidate_bytes(search->leader) + (rival ? candidate_bytes(rival) : 0);
}

static void trial_save(const struct trial *trial, struct writer *writer)
{
    write_uint(writer, trial->clock);
    write_uint(writer, trial->rival != NULL);
    if (!trial->rival)
        return;
    candidate_save(trial->rival, writer);
    proposal_save(&trial->proposal, writer);
    write_uint(writer, trial->built);
    write_double(writer, trial->length);
    write_uint(writer, trial->judged);
    write_double(writer, trial->lead);
}

static void trial_load(struct trial *trial, struct reader *reader, uint32_t states,
                       uint32_t symbol_limit)
{
    trial->clock = read_uint(reader);
    if (!read_bool(reader))
        return;
    trial->rival = candidate_load(reader, states, symbol_limit);
    trial->proposal = proposal_load(reader, states);
    trial->built = read_bool(reader);
    trial->length = read_double(reader);
    trial->judged = read_uint(reader);
    trial->lead = read_double(reader);
}

void search_save(const struct search *search, struct writer *writer)
{
    candidate_save(search->leader, writer);
    trial_save(&search->trial, writer);
    write_uint(writer, search->rng.state);
    write_uint(writer, search->turn);
    write_uint(writer, search->failures);
    write_double(writer, search->staleness);
    write_uint(writer, search->epoch);
}

void search_load(struct search *search, struct reader *reader, uint32_t states,
                 uint32_t symbol_limit)
{
    search->leader = candidate_load(reader, states, symbol_limit);
    trial_load(&search->trial, reader, states, symbol_limit);
    search->rng.state = read_uint(reader);
    search->turn = read_below(reader, states);
    search->failures = read_uint(reader);
    search->staleness = read_double(reader);
    search->epoch = read_uint(reader);
}

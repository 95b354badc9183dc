#include "daemon/math/hmm/learner/selection.h"

#include "common/base/bounds.h"
#include "daemon/math/hmm/learner/similarity.h"

// A trial lasts so many recent memories, or so many passes over all there is, and the rival is
// judged on its last part.
static const double TRIAL_MEMORIES = 9, BRIEF_MEMORIES = 3, TRIAL_PASSES = 14, SETTLING_SHARE = 0.6;
// To win, a rival must lead by a nat, and by so many more for each symbol.
static const double MARGIN = 0.0007;
// The test for a change looks at one batch in so many, and overlooks so many nats a symbol.
enum { CHANGE_ONE_IN = 8 };
static const double CHANGE_SLACK = 0.01, ALARM_NATS = 100;

void selection_init(struct selection *selection, uint32_t states, uint64_t seed)
{
    *selection = (struct selection){.leader = candidate_new(states), .rng = {seed}};
}

void selection_release(struct selection *selection)
{
    candidate_free(selection->leader);
    candidate_free(selection->trial.rival);
}

static double trial_length(struct pace pace)
{
    return MIN(TRIAL_MEMORIES * pace_full_memory(pace), TRIAL_PASSES * (double)pace.evidence);
}

// The longer the leader stands, the less time goes to rivals. A round splits each state thrice.
// Building a rival visits the whole alphabet, so with a huge one it waits for more symbols.
static double rest_length(const struct selection *selection, struct pace pace)
{
    enum { CHEAP_SYMBOLS = 65536 };
    uint64_t rounds = selection->failures / ((uint64_t)3 * MAX(pace.states, 4));
    return trial_length(pace) * (double)MIN(rounds * rounds, 15) +
           (pace.symbols - MIN(pace.symbols, CHEAP_SYMBOLS));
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

// Restarts suit a young leader. Otherwise each state is split in turn.
static struct proposal propose(struct selection *selection, const struct minibatch *sample,
                               struct pace pace)
{
    bool young =
        MIN((double)pace.evidence / 4, (double)pace.leader_age / 12) < pace_full_memory(pace);
    struct proposal proposal = {.restarts = pace.states < 3 ||
                                            rng_uniform(&selection->rng) < (young ? 0.5 : 0.1)};
    // A settled leader's splits tend to be as sticky as it is. Otherwise sticky and cycling splits
    // alternate.
    if (young || proposal.restarts)
        proposal.sticky = selection->failures % 2;
    else
        proposal.sticky = rng_uniform(&selection->rng) < 0.2 + 0.6 * pace.stay;
    if (proposal.restarts)
        return proposal;
    struct pair pair =
        similarity_choose_pair(pace.emitter, &selection->leader->lasting, sample, &selection->rng);
    selection->turn = next_to_split(&selection->leader->lasting, selection->turn, pair.second);
    proposal.kept = pair.first;
    proposal.freed = pair.second;
    proposal.split = selection->turn;
    return proposal;
}

static void end_trial(struct selection *selection)
{
    candidate_free(selection->trial.rival);
    selection->trial = (struct trial){0};
}

// The states may mean something else now, and rivals have a new chance.
static void begin_epoch(struct selection *selection)
{
    selection->failures = 0;
    selection->staleness = 0;
    selection->epoch++;
}

void selection_promote(struct selection *selection, struct candidate *leader)
{
    end_trial(selection);
    candidate_free(selection->leader);
    selection->leader = leader;
    begin_epoch(selection);
}

static void finish_trial(struct selection *selection, const struct minibatch *sample,
                         struct pace pace)
{
    struct trial *trial = &selection->trial;
    if (trial->lead < 1 + MARGIN * (double)trial->judged) {
        end_trial(selection);
        selection->failures++;
        return;
    }
    struct candidate *winner = trial->rival;
    uint32_t sources[MAX_LEARNED_STATES];
    similarity_match(pace.emitter, &selection->leader->lasting, &winner->lasting, sample, sources);
    sums_permute(&winner->recent, sources);
    sums_permute(&winner->lasting, sources);
    trial->rival = NULL;
    selection_promote(selection, winner);
}

// `to_beat` is the log probability that the leader gave the batch.
static void try_rival(struct selection *selection, const struct minibatch *batch, double to_beat,
                      struct pace pace, struct workspace *workspace)
{
    struct trial *trial = &selection->trial;
    double lead = candidate_learn(trial->rival, batch, pace, workspace) - to_beat;
    trial->clock += batch->length;
    // After a change of source there is much to gain, and brief trials find it sooner.
    double length = MIN(trial->length,
                        MAX(BRIEF_MEMORIES * pace_full_memory(pace), (double)pace.leader_age / 2));
    if ((double)trial->clock > SETTLING_SHARE * length) {
        trial->judged += batch->length;
        trial->lead += lead;
    }
    if ((double)trial->clock > length)
        finish_trial(selection, batch, pace);
}

static void prepare_rival(struct selection *selection, const struct minibatch *batch,
                          struct pace pace)
{
    struct trial *trial = &selection->trial;
    trial->clock += batch->length;
    if (!trial->rival) {
        if ((double)trial->clock <= rest_length(selection, pace))
            return;
        trial->rival = candidate_new(pace.states);
        trial->proposal = propose(selection, batch, pace);
    }
    trial->built = proposal_build(&trial->proposal, trial->rival, selection->leader, pace.emitter,
                                  batch, &selection->rng);
    if (!trial->built)
        return;
    trial->clock = 0;
    trial->length = trial_length(pace);
}

// Page's cumulative sum test: the lasting sums should predict better
// than the recent ones. If they keep doing worse, the source has changed, and they start again.
static double learn_and_test_for_change(struct selection *selection, const struct minibatch *batch,
                                        struct pace pace, struct workspace *workspace)
{
    if (rng_below(&selection->rng, CHANGE_ONE_IN))
        return candidate_learn(selection->leader, batch, pace, workspace);
    struct estimate answer = candidate_answer(selection->leader, pace);
    double lasting = workspace_score(workspace, &answer, batch);
    double recent = candidate_learn(selection->leader, batch, pace, workspace);
    selection->staleness =
        MAX(selection->staleness + recent - lasting - CHANGE_SLACK * batch->length, 0);
    if (selection->staleness > ALARM_NATS) {
        selection->leader->age = 0;
        begin_epoch(selection);
    }
    return recent;
}

void selection_learn(struct selection *selection, const struct minibatch *batch, struct pace pace,
                     struct workspace *workspace)
{
    double log_prob = learn_and_test_for_change(selection, batch, pace, workspace);
    if (selection->trial.built)
        try_rival(selection, batch, log_prob, pace, workspace);
    else if (pace.states > 1)
        prepare_rival(selection, batch, pace);
}

void selection_renumber(struct selection *selection, struct symbol_map map)
{
    candidate_renumber(selection->leader, map);
    if (selection->trial.built)
        candidate_renumber(selection->trial.rival, map);
    else if (selection->trial.rival)
        end_trial(selection);
}

size_t selection_bytes(const struct selection *selection)
{
    const struct candidate *rival = selection->trial.rival;
    return candidate_bytes(selection->leader) + (rival ? candidate_bytes(rival) : 0);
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

void selection_save(const struct selection *selection, struct writer *writer)
{
    candidate_save(selection->leader, writer);
    trial_save(&selection->trial, writer);
    write_uint(writer, selection->rng.state);
    write_uint(writer, selection->turn);
    write_uint(writer, selection->failures);
    write_double(writer, selection->staleness);
    write_uint(writer, selection->epoch);
}

void selection_load(struct selection *selection, struct reader *reader, uint32_t states,
                    uint32_t symbol_limit)
{
    selection->leader = candidate_load(reader, states, symbol_limit);
    trial_load(&selection->trial, reader, states, symbol_limit);
    selection->rng.state = read_uint(reader);
    selection->turn = read_below(reader, states);
    selection->failures = read_uint(reader);
    selection->staleness = read_double(reader);
    selection->epoch = read_uint(reader);
}

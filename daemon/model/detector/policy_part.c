#include "daemon/model/detector/policy_part.h"

#include "daemon/model/detector/metrics.h"
#include "daemon/model/detector/policy_state.h"
#include "daemon/model/detector/series/profiles.h"

bool policy_warm(const struct policy *policy)
{
    return policy->lines >= WARM_UP_LINES;
}

void policy_add_lines(struct policy *policy, uint64_t lines)
{
    policy->lines = MIN(policy->lines + lines, WARM_UP_LINES);
}

void policy_accept(struct policy *policy, uint64_t signature)
{
    if (!profiles_accept(policy->profiles, signature))
        recurrences_make_lasting(policy->recurrences, signature);
}

static void free_state(void *state)
{
    struct policy *policy = state;
    recurrences_free(policy->recurrences);
    recurrences_free(policy->unsaved);
}

// Signatures are made from the numbers of symbols, which may now be given out again.
static void prune(void *state, struct symbol_map map)
{
    (void)map;
    struct policy *policy = state;
    recurrences_clear(policy->recurrences);
    recurrences_clear(policy->unsaved);
}

static void merge(void *state, const void *other, struct symbol_map map)
{
    (void)map;
    policy_add_lines(state, ((const struct policy *)other)->lines);
}

static size_t bytes(const void *state)
{
    const struct policy *policy = state;
    return sizeof *policy + recurrences_bytes(policy->recurrences) +
           recurrences_bytes(policy->unsaved);
}

static void save(const void *state, struct writer *writer)
{
    const struct policy *policy = state;
    write_uint(writer, policy->lines);
    recurrences_save(policy->recurrences, writer);
}

static void load(void *state, struct reader *reader)
{
    struct policy *policy = state;
    if (reader->version > 1) // format 1 has the lines elsewhere
        policy->lines = read_below(reader, WARM_UP_LINES + 1);
    recurrences_free(policy->recurrences);
    policy->recurrences = recurrences_load(reader, reader->version);
}

struct policy *policy_new(struct model *model)
{
    static const struct part_ops ops = {"policy",           2,
                                        .free = free_state, .prune = prune,
                                        .merge = merge,     .bytes = bytes,
                                        .save = save,       .load = load};
    struct policy *policy = NEW(struct policy);
    for (size_t i = 0; i < DETECTOR_COUNT; i++) {
        policy->detectors[i] = detector_kinds[i]->create(&model->settings, model->vocab);
        ARRAY_PUSH(model->parts, (struct part){&detector_kinds[i]->part, policy->detectors[i]});
    }
    policy->profiles = NEW(struct series_table);
    ARRAY_PUSH(model->parts, (struct part){&profiles_part, policy->profiles});
    policy->metrics = NEW(struct metrics);
    ARRAY_PUSH(model->parts, (struct part){&metrics_part, policy->metrics});
    policy->recurrences = recurrences_new();
    policy->unsaved = recurrences_new();
    ARRAY_PUSH(model->parts, (struct part){&ops, policy});
    return policy;
}

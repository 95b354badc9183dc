#include "daemon/model/hmm/hidden_kinds.h"

#define KINDS(X) X(learned) X(labelled) X(given)

#define X(name) extern const struct hidden_kind name##_hmm;
KINDS(X)
#undef X

static struct hidden *create_none(const struct settings *settings, struct vocab *vocab)
{
    (void)settings, (void)vocab;
    return NEW(struct hidden);
}

static const struct hidden_kind no_hmm = {
    .part = {.tag = "none", .version = 1},
    .no_states = "the model has no HMM: create one with `states`, `labelled` or `hmm`",
    .create = create_none,
};

const struct hidden_kind *hidden_kind_for(const struct settings *settings)
{
#define X(name) &name##_hmm,
    static const struct hidden_kind *const kinds[] = {KINDS(X)};
#undef X
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i]->wanted(settings))
            return kinds[i];
    return &no_hmm;
}

#include "daemon/model/assembly.h"

#include "daemon/model/alerts/alert_history.h"
#include "daemon/model/alerts/mutes.h"
#include "daemon/model/detector/policy_part.h"
#include "daemon/model/hmm/hidden_kinds.h"
#include "daemon/model/predictor/counts_part.h"
#include "daemon/model/shell/line_history.h"
#include "daemon/model/stream.h"

static bool add_hidden(struct model *model, struct status *status)
{
    const struct hidden_kind *kind = hidden_kind_for(&model->settings);
    model->hidden = kind->create(&model->settings, model->vocab);
    if (!model->hidden)
        return FAIL(status, BAD_REQUEST, "the given HMM is damaged");
    model->hidden->kind = kind;
    ARRAY_PUSH(model->parts, (struct part){&kind->part, model->hidden});
    return true;
}

static bool add_source(struct model *model, struct status *status)
{
    struct source *source = &model->source;
    source->state = source->ops->create(&model->settings, model->vocab, status);
    if (source->state)
        ARRAY_PUSH(model->parts, (struct part){&source->ops->part, source->state});
    return source->state;
}

static void add_alerting(struct model *model)
{
    model->policy = policy_new(model);
    struct part history = alert_history_part_new(model->vocab);
    model->history = history.state;
    model->mutes = NEW(struct mutes);
    ARRAY_PUSH(model->parts, history);
    ARRAY_PUSH(model->parts, (struct part){&mutes_part, model->mutes});
}

// A given HMM sets the width of the numbers.
static void share_format(struct model *model)
{
    struct hidden *hidden = model->hidden;
    hidden->format = model->source.state;
    if (hidden_state_count(hidden))
        hidden->format->width = hidden_table(hidden)->width;
}

static void add_line_history(struct model *model)
{
    struct part part = line_history_new(model->vocab);
    model->line_history = part.state;
    ARRAY_PUSH(model->parts, part);
}

struct model *model_new(const struct settings *settings, struct vocab *vocab, struct status *status)
{
    struct model *model = NEW(struct model);
    model->settings = *settings;
    model->settings_text = settings_own(&model->settings);
    model->vocab = vocab;
    model->rng.state = (uint64_t)settings->seed;
    model->source.kind = source_kind_for(model_tokens(model));
    model->source.ops = model->source.kind->ops;
    ARRAY_PUSH(model->parts, counts_part_new(model));
    if (!add_hidden(model, status) || !add_source(model, status)) {
        model_free(model);
        return NULL;
    }
    if (model->source.ops->numeric)
        share_format(model);
    if (model->source.kind->whole_lines)
        add_line_history(model);
    if (settings->watch)
        add_alerting(model);
    return model;
}

void model_free(struct model *model)
{
    if (!model)
        return;
    for (struct stream *stream = LIST_FIRST(&model->all_streams), *next; stream; stream = next) {
        next = LIST_NEXT(stream, link);
        stream_free(stream);
    }
    registry_free(&model->streams);
    ARRAY_FREE(model->timers);
    ARRAY_EACH (part, model->parts) {
        if (part->ops->free)
            part->ops->free(part->state);
        free(part->state);
    }
    ARRAY_FREE(model->parts);
    vocab_free(model->vocab);
    free(model->settings_text);
    free(model);
}

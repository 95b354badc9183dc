#include "tests/unit/logs/log_rig.h"

#include "tests/unit/check.h"

struct rig rig_new(void)
{
    struct miner *miner = miner_new();
    return (struct rig){miner, log_parser_new(miner, span_of("req.id")), log_splitter_new()};
}

void rig_free(struct rig rig)
{
    log_splitter_free(rig.splitter);
    log_parser_free(rig.parser);
    miner_free(rig.miner);
}

struct log_record rig_read(struct rig rig, const char *text, bool learn)
{
    struct log_record record = {0};
    struct log_event event;
    while (log_splitter_finish(rig.splitter, &event))
        continue;
    for (struct span rest = span_of(text); log_splitter_next(rig.splitter, &rest, &event);)
        log_parser_read(rig.parser, &event, learn, &record);
    for (struct span end = span_of("\n"); log_splitter_next(rig.splitter, &end, &event) ||
                                          log_splitter_release(rig.splitter, &event);)
        log_parser_read(rig.parser, &event, learn, &record);
    return record;
}

void assert_span(struct span found, const char *expected)
{
    if (!span_equal(found, span_of(expected)))
        fail_msg("\"%.*s\" is not \"%s\"", SPAN_ARGS(found), expected);
}

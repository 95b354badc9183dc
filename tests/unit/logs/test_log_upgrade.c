// Templates that were stored under other rules go on, and hide nothing new.
#include "common/logs/parser.h"
#include "tests/unit/check.h"

enum { OTHER_RULES = 1, EVENTS_BEFORE = 3 };

// Other rules than the product's: the first field is the header, a word with a digit, dot or dash
// is masked with its punctuation, and only six words count.
static void other_shape(const char *line, byte_array *shape)
{
    const char *at = strchr(line, ' ');
    for (int words = 0; *at && words < 6; words++) {
        struct span word = {at + 1, strcspn(at + 1, " ")};
        bool masked = strcspn(word.data, "0123456789.-") < word.size;
        bytes_append(shape, span_of(words ? " " : ""));
        bytes_append(shape, masked ? span_of("<*>") : word);
        at = word.data + word.size;
    }
}

static const char *const known[] = {
    "08:00:00 INFO [main] basket 17 saved",
    "08:00:00 INFO [main] basket 17 saved for good",
    "08:00:00 INFO [main] switched to read-only mode for the nightly backup",
    "08:00:00 INFO [main] worker left with code 0",
    "08:00:00 link to db-main restored",
    "08:00:00 queue drained",
};

static struct miner *reloaded(struct miner *miner)
{
    struct writer writer = {0};
    miner_save(miner, &writer);
    miner_free(miner);
    struct reader reader = {.rest = bytes_span(&writer.bytes)};
    miner_load(miner = miner_new(), &reader);
    assert_true(!reader.failed && !reader.rest.size);
    ARRAY_FREE(writer.bytes);
    return miner;
}

// Template n is that of `known[n]`.
static struct miner *miner_stored_under(struct miner *miner)
{
    for (uint32_t i = 0; i < COUNT_OF(known); i++) {
        byte_array shape = {0};
        other_shape(known[i], &shape);
        assert_int_equal(miner_learn(miner, bytes_span(&shape)), i);
        template_add_count(miner, i, EVENTS_BEFORE);
        ARRAY_FREE(shape);
    }
    return reloaded(miner);
}

static struct miner *upgraded(void)
{
    return miner_stored_under(miner_new_under(OTHER_RULES));
}

static uint32_t template_of(struct miner *miner, const char *line, bool learn)
{
    struct log_parser *parser = log_parser_new(miner, span_of(""));
    struct log_event event = {.text = span_of(line), .head = span_of(line)};
    struct log_record record;
    log_parser_read(parser, &event, learn, &record);
    log_parser_free(parser);
    return record.template;
}

static void known_lines_keep_their_templates(void **state)
{
    (void)state;
    struct miner *miner = upgraded();
    for (int round = 0; round < 3 * EVENTS_BEFORE; round++) {
        for (uint32_t i = 0; i < COUNT_OF(known); i++)
            assert_int_equal(template_of(miner, known[i], round > 0), i);
        miner = reloaded(miner);
    }
    assert_int_equal(miner_size(miner), COUNT_OF(known));
    miner_free(miner);
}

static void a_fatal_line_keeps_the_template_that_called_it_an_error(void **state)
{
    (void)state;
    struct miner *miner = miner_new_under(OTHER_RULES);
    miner_learn(miner, span_of("ERROR the till is gone"));
    miner = reloaded(miner);
    assert_int_equal(template_of(miner, "08:00:00 FATAL the till is gone", false), 0);
    miner_free(miner);
}

static void under_the_same_rules_nothing_is_matched_by_words(void **state)
{
    (void)state;
    struct miner *miner = miner_stored_under(miner_new());
    assert_int_equal(template_of(miner, known[0], false), TEMPLATE_NONE);
    miner_free(miner);
}

static void new_lines_are_still_new(void **state)
{
    (void)state;
    static const char *const lines[] = {
        "08:00:00 INFO [main] basket 17 lost",
        "08:00:00 INFO [main] basket 17 saved, backup failed",
        "08:00:00 INFO [main] worker left with code 137",
        "08:00:00 ERROR queue drained",
        "08:00:00 queue drained by an unknown client",
    };
    struct miner *miner = upgraded();
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_int_equal(template_of(miner, lines[i], false), TEMPLATE_NONE);
    miner_free(miner);
}

static void a_template_that_is_met_again_takes_no_more_words(void **state)
{
    (void)state;
    struct miner *miner = upgraded();
    assert_int_equal(template_of(miner, "08:00:00 queue drained early", false), 5);
    template_of(miner, known[5], true);
    assert_int_equal(template_of(miner, "08:00:00 queue drained early", false), TEMPLATE_NONE);
    miner_free(miner);
}

static void a_template_is_older_only_for_as_many_events_as_it_had(void **state)
{
    (void)state;
    struct miner *miner = upgraded();
    for (int events = 0; events <= EVENTS_BEFORE; events++) {
        assert_int_equal(template_of(miner, "08:00:00 INFO [main] basket blue saved", false),
                         events < EVENTS_BEFORE ? 0 : TEMPLATE_NONE);
        template_add_count(miner, 0, 1);
    }
    miner_free(miner);
}

static void a_template_that_never_comes_again_is_not_older_for_ever(void **state)
{
    (void)state;
    struct miner *miner = upgraded();
    template_add_count(miner, 0, 100000);
    miner = reloaded(miner);
    assert_int_equal(template_of(miner, "08:00:00 queue drained early", false), 5);
    template_add_count(miner, 0, 100);
    assert_int_equal(template_of(miner, "08:00:00 queue drained early", false), TEMPLATE_NONE);
    miner_free(miner);
}

static void aliases_follow_their_templates(void **state)
{
    (void)state;
    struct miner *miner = upgraded(), *merged = miner_new();
    struct span alias = span_of("switched to read-only mode for the nightly backup");
    template_of(miner, known[0], true);
    template_of(miner, known[2], true);
    miner_keep(miner, (bool[COUNT_OF(known)]){[1] = true, [2] = true});
    assert_int_equal(miner_find(miner, span_of("basket <*> saved")), TEMPLATE_NONE);
    miner_merge(merged, miner, (uint32_t[COUNT_OF(known)]){0});
    assert_int_equal(miner_find(merged, alias), 1);
    struct secret *secret = secret_new(&(struct span){"nightly", 7}, 1, false);
    miner_forget(merged, secret);
    secret_free(secret);
    assert_int_equal(miner_find(merged, alias), TEMPLATE_NONE);
    assert_int_equal(template_count(merged, 1), EVENTS_BEFORE + 1);
    miner_free(miner);
    miner_free(merged);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_lines_keep_their_templates),
        cmocka_unit_test(a_fatal_line_keeps_the_template_that_called_it_an_error),
        cmocka_unit_test(under_the_same_rules_nothing_is_matched_by_words),
        cmocka_unit_test(new_lines_are_still_new),
        cmocka_unit_test(a_template_that_is_met_again_takes_no_more_words),
        cmocka_unit_test(a_template_is_older_only_for_as_many_events_as_it_had),
        cmocka_unit_test(a_template_that_never_comes_again_is_not_older_for_ever),
        cmocka_unit_test(aliases_follow_their_templates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

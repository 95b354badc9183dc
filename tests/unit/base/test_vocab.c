// The vocabulary against a plain list of its strings.
#include "common/base/rng.h"
#include "common/base/vocab.h"
#include "tests/unit/check.h"

enum { STRINGS = 3000, LONGEST = 14 };

struct strings {
    char bytes[STRINGS][LONGEST];
    struct span texts[STRINGS];
    symbol_id ids[STRINGS]; // SYMBOL_UNKNOWN while not in the vocabulary
};

// Distinct strings of every size around that of a key, many of which differ in one byte only.
static struct strings *strings_new(void)
{
    struct strings *strings = NEW(struct strings);
    size_t count = 0;
    for (unsigned byte = 0; count < STRINGS; byte++) {
        for (size_t size = byte > 0; size <= LONGEST; size++) {
            for (size_t at = 0; at < (byte ? size : 1) && count < STRINGS; at++, count++) {
                strings->bytes[count][at] = (char)(byte * 7);
                strings->texts[count] = (struct span){strings->bytes[count], size};
                strings->ids[count] = SYMBOL_UNKNOWN;
            }
        }
    }
    return strings;
}

static void assert_holds(struct vocab *vocab, const struct strings *strings)
{
    symbol_id ids[STRINGS];
    vocab_number(vocab, strings->texts, STRINGS, false, ids);
    uint32_t count = 0;
    for (size_t i = 0; i < STRINGS; i++) {
        assert_int_equal(ids[i], strings->ids[i]);
        assert_int_equal(vocab_find(vocab, strings->texts[i]), ids[i]);
        count += ids[i] != SYMBOL_UNKNOWN;
        assert_true(ids[i] == SYMBOL_UNKNOWN ||
                    span_equal(vocab_text(vocab, ids[i]), strings->texts[i]));
    }
    assert_int_equal(vocab_count(vocab), count);
}

static struct vocab *reloaded(const struct vocab *vocab)
{
    struct writer writer = {0};
    vocab_save(vocab, &writer);
    struct reader reader = {.rest = bytes_span(&writer.bytes)};
    struct vocab *loaded = vocab_load(&reader);
    assert_false(reader.failed);
    ARRAY_FREE(writer.bytes);
    return loaded;
}

static void strings_keep_their_numbers(void **state)
{
    (void)state;
    struct strings *strings = strings_new();
    struct vocab *vocab = vocab_new();
    struct rng rng = {1};
    for (int step = 0; step < 8000; step++) {
        uint32_t i = rng_below(&rng, STRINGS);
        if (rng_below(&rng, step < 4000 ? 50 : 2) == 0) {
            vocab_remove(vocab, strings->ids[i]);
            strings->ids[i] = SYMBOL_UNKNOWN;
        } else {
            size_t bound = vocab_bytes(vocab) + vocab_growth(vocab, 1, strings->texts[i].size);
            symbol_id id = vocab_add(vocab, strings->texts[i]);
            assert_true(strings->ids[i] == SYMBOL_UNKNOWN || strings->ids[i] == id);
            assert_true(vocab_bytes(vocab) <= bound);
            strings->ids[i] = id;
        }
        if (step % 37 == 0) {
            struct vocab *other = step % 10 ? vocab_copy(vocab) : reloaded(vocab);
            vocab_free(vocab);
            vocab = other;
            assert_holds(vocab, strings);
        }
    }
    vocab_free(vocab);
    free(strings);
}

static void a_batch_is_numbered_in_order(void **state)
{
    (void)state;
    const struct span texts[] = {span_of("to"), span_of("a"),  {NULL, 0},
                                 span_of(""),   span_of("to"), span_of("a")};
    const symbol_id expected[] = {0, 1, SYMBOL_END, 2, 0, 1};
    symbol_id ids[COUNT_OF(texts)];
    struct vocab *vocab = vocab_new();
    vocab_number(vocab, texts, COUNT_OF(texts), true, ids);
    assert_memory_equal(ids, expected, sizeof ids);
    vocab_free(vocab);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_keep_their_numbers),
        cmocka_unit_test(a_batch_is_numbered_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

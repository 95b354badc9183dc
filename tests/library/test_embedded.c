// The embedded engine, through the shared library, as users' programs reach it.
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "nextsym.h"
#include "tests/unit/check.h"

static const char *best_after(nextsym *client, const char *context)
{
    const nextsym_value *best = nextsym_at(nextsym_predict(client, "m", context, 1), 0);
    return nextsym_text(nextsym_get(best, "symbol"));
}

static nextsym *taught(const char *endpoint, const char *text)
{
    nextsym *client = nextsym_open(endpoint);
    assert_true(nextsym_create(client, "m", NULL) && nextsym_learn(client, "m", text));
    return client;
}

static void engines_are_independent(void **state)
{
    (void)state;
    nextsym *first = taught("embedded:", "a b"), *second = taught("embedded:", "a c");
    assert_string_equal(best_after(first, "a"), "b");
    assert_true(nextsym_close(first));
    assert_string_equal(best_after(second, "a"), "c");
    assert_true(nextsym_close(second));
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

static void a_folder_takes_one_engine_at_a_time(void **state)
{
    (void)state;
    char endpoint[] = "embedded:/tmp/nextsym-XXXXXX";
    const char *folder = mkdtemp(strchr(endpoint, '/'));
    nextsym *first = taught(endpoint, "a b"), *second = nextsym_open(endpoint);
    assert_false(nextsym_learn(second, "m", "a c"));
    assert_non_null(strstr(nextsym_error(second), "is in use"));
    nextsym_close(second);
    assert_true(nextsym_close(first));
    second = nextsym_open(endpoint);
    assert_string_equal(best_after(second, "a"), "b");
    assert_true(nextsym_close(second));
    assert_int_equal(nftw(folder, remove_entry, 4, FTW_DEPTH), 0);
}

static int64_t figure(nextsym *client, const char *name)
{
    nextsym_begin(client, "info", "m");
    return nextsym_int(nextsym_get(nextsym_call(client), name));
}

// A log's last event waits for more lines, until a timer takes it as whole.
static void a_timer_that_is_due_runs_before_a_request(void **state)
{
    (void)state;
    nextsym *client = nextsym_open("embedded:");
    assert_true(nextsym_create(client, "m", "log"));
    nextsym_begin(client, "observe", "m");
    nextsym_put_string(client, "stream", "s");
    nextsym_put_string(client, "text", "2024-01-02 03:04:05 ERROR the disk is full\n");
    const nextsym_value *reply = nextsym_call(client);
    assert_non_null(reply);
    assert_int_equal(nextsym_int(nextsym_get(reply, "accepted")), 0);
    for (int tries = 0; tries < 600 && !figure(client, "observed"); tries++)
        usleep(50000);
    assert_int_equal(figure(client, "observed"), 1);
    assert_true(nextsym_close(client));
}

static void a_long_fit_can_be_cancelled(void **state)
{
    (void)state;
    enum { BYTES = 400000 };
    char *text = calloc(BYTES + 1, 1);
    for (unsigned i = 0, seed = 1; i < BYTES; i++)
        text[i] = (char)(i % 2 ? ' ' : 'a' + rand_r(&seed) % 26);
    nextsym *client = taught("embedded:", "a b");
    nextsym_begin(client, "fit", "m");
    nextsym_put_string(client, "text", text);
    nextsym_put_int(client, "iterations", 10000);
    free(text);
    assert_true(nextsym_send(client));
    assert_false(nextsym_wait(client, -1, 20));
    nextsym_cancel(client);
    assert_int_equal(figure(client, "epoch"), 0);
    assert_string_equal(best_after(client, "a"), "b");
    assert_true(nextsym_close(client));
}

static void a_spoilt_request_is_not_sent(void **state)
{
    (void)state;
    nextsym *client = nextsym_open("embedded:");
    nextsym_begin(client, "ping", NULL);
    nextsym_put_int(client, "id", 1);
    assert_null(nextsym_call(client));
    assert_non_null(strstr(nextsym_error(client), "`id`"));
    nextsym_begin(client, "predict", "m");
    nextsym_put_packed(client, "context", "\x92\x01", 2);
    assert_null(nextsym_call(client));
    assert_non_null(strstr(nextsym_error(client), "nextsym_put_packed"));
    assert_true(nextsym_close(client));
}

static void packed_arrays_go_in_and_come_out(void **state)
{
    (void)state;
    nextsym *client = nextsym_open("embedded:");
    nextsym_begin(client, "create", "m");
    nextsym_put_string(client, "tokens", "numbers");
    nextsym_put_int(client, "states", 1);
    assert_non_null(nextsym_call(client));
    const double rows[] = {1, 10, 2, 20, 6, 60};
    const char *const ops[] = {"observe", "expect", "decode"};
    double numbers[3];
    uint32_t states[4] = {9, 9, 9, 9};
    for (size_t i = 0; i < 3; i++) {
        nextsym_begin(client, ops[i], "m");
        nextsym_put_reals(client, "values", rows, 3, 2);
        nextsym_put_uints(client, "lengths", (const uint32_t[]){2, 1}, 2);
        if (i > 0)
            nextsym_put_bool(client, "packed", true);
        const nextsym_value *reply = nextsym_call(client), *means = nextsym_get(reply, "means");
        assert_non_null(reply);
        nextsym_uints(nextsym_get(reply, "states"), states, 4);
        if (i != 1)
            continue;
        assert_true(nextsym_type_of(means) == NEXTSYM_PACKED && nextsym_size(means) == 2);
        assert_true(!nextsym_at(means, 0) && nextsym_uints(means, states, 4) == 0);
        assert_int_equal(nextsym_reals(means, numbers, 3), 2);
        assert_near(numbers[0], 3, 1e-12);
        assert_near(numbers[1], 30, 1e-12);
    }
    assert_memory_equal(states, ((uint32_t[]){0, 0, 0, 9}), sizeof states);
    assert_true(nextsym_close(client));
}

// As the protocol has it. Otherwise such a request could be applied twice.
static void a_nil_producer_is_none(void **state)
{
    (void)state;
    nextsym *client = taught("embedded:", "a b");
    assert_non_null(nextsym_resume(client, "m", "p"));
    nextsym_begin(client, "observe", "m");
    nextsym_put_string(client, "text", "a b");
    nextsym_put_packed(client, "producer", "\xc0", 1);
    nextsym_put_packed(client, "learn", "\xc0", 1);
    assert_non_null(nextsym_call(client));
    assert_int_equal(nextsym_int(nextsym_get(nextsym_resume(client, "m", "p"), "seq")), 1);
    assert_true(nextsym_close(client));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(engines_are_independent),
        cmocka_unit_test(a_folder_takes_one_engine_at_a_time),
        cmocka_unit_test(a_timer_that_is_due_runs_before_a_request),
        cmocka_unit_test(a_long_fit_can_be_cancelled),
        cmocka_unit_test(packed_arrays_go_in_and_come_out),
        cmocka_unit_test(a_nil_producer_is_none),
        cmocka_unit_test(a_spoilt_request_is_not_sent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

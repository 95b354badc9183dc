// The library against a model of the daemon that fails in every way that the protocol allows.
#include "tests/unit/check.h"

#include "client/lib/client.h"
#include "proto/codec/unpack.h"

enum { REQUESTS = 60, MOST_REPLIES = 4096 };

struct daemon {
    struct transport transport;
    uint64_t random;
    unsigned loss_percent, disk_percent;
    char producer[256];
    int64_t seq;
    int64_t applied[REQUESTS + 1]; // the `erase` field numbers the requests
    size_t applied_count, releases;
    bool lost, silent;
    struct packer replies[MOST_REPLIES], given;
    size_t reply_count;
};

static unsigned draw(struct daemon *daemon, unsigned bound)
{
    daemon->random = daemon->random * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(daemon->random >> 33) % bound;
}

static bool is_bad(int64_t number)
{
    return number % 17 == 0;
}

// Gives the error's code, or NULL.
static const char *observe(struct daemon *daemon, const nextsym_value *request)
{
    const char *producer = nextsym_text(nextsym_get(request, "producer"));
    int64_t seq = nextsym_int(nextsym_get(request, "seq"));
    int64_t number = nextsym_int(nextsym_get(request, "erase"));
    bool known = strcmp(producer, daemon->producer) == 0;
    if (known && seq <= daemon->seq)
        return NULL;
    if (seq != (known ? daemon->seq + 1 : 1))
        return known ? "out_of_order" : "unknown_producer";
    if (is_bad(number))
        return "bad_request";
    bool disk_fails = draw(daemon, 100) < daemon->disk_percent;
    if (!disk_fails || draw(daemon, 2)) {
        assert_true(daemon->applied_count <= REQUESTS);
        daemon->applied[daemon->applied_count++] = number;
        snprintf(daemon->producer, sizeof daemon->producer, "%s", producer);
        daemon->seq = seq;
    }
    return disk_fails ? "io_error" : NULL;
}

static void daemon_send(struct transport *transport, struct span frame)
{
    struct daemon *daemon = (struct daemon *)transport;
    daemon->lost |= draw(daemon, 100) < daemon->loss_percent;
    if (daemon->lost || daemon->silent)
        return;
    char copy[1024];
    msgpack_zone *zone = msgpack_zone_new(1024);
    msgpack_object object;
    frame.data = memcpy(copy, frame.data, frame.size);
    assert_true(unpack_map(frame, zone, &object, &(struct status){0}));
    const nextsym_value *request = object_value(&object);
    bool release = strcmp(nextsym_text(nextsym_get(request, "op")), "release") == 0;
    const char *error = release ? NULL : observe(daemon, request);
    daemon->releases += release;
    struct map reply = map_begin(&daemon->replies[daemon->reply_count++]);
    pack_object(map_key(&reply, "id"), object_get(&object, "id"));
    pack_bool(map_key(&reply, "ok"), !error);
    pack_int(map_key(&reply, "number"), nextsym_int(nextsym_get(request, "erase")));
    struct map details = map_begin(map_key(&reply, "error"));
    pack_string(map_key(&details, "code"), error ? error : "");
    msgpack_zone_free(zone);
}

static void drop_replies(struct daemon *daemon)
{
    while (daemon->reply_count)
        packer_free(&daemon->replies[--daemon->reply_count]);
    packer_free(&daemon->given);
}

// Replies overtake each other at random.
static enum transport_event daemon_receive(struct transport *transport, int fd, int milliseconds,
                                           struct span *frame, struct status *status)
{
    (void)fd, (void)milliseconds;
    struct daemon *daemon = (struct daemon *)transport;
    if (daemon->lost && (!daemon->reply_count || !draw(daemon, 4))) {
        drop_replies(daemon);
        daemon->lost = false;
        status_set(status, STATUS_UNAVAILABLE, "lost");
        return TRANSPORT_LOST;
    }
    if (!daemon->reply_count)
        return TRANSPORT_QUIET;
    struct packer *chosen = &daemon->replies[draw(daemon, (unsigned)daemon->reply_count)];
    packer_free(&daemon->given);
    daemon->given = *chosen;
    *chosen = daemon->replies[--daemon->reply_count];
    daemon->replies[daemon->reply_count] = (struct packer){0};
    *frame = packer_span(&daemon->given);
    return TRANSPORT_REPLY;
}

static bool daemon_close(struct transport *transport, struct status *status)
{
    (void)status;
    drop_replies((struct daemon *)transport);
    return true;
}

static nextsym *connect_to(struct daemon *daemon)
{
    daemon->transport =
        (struct transport){daemon_send, daemon_receive, daemon_close, .name = "the model"};
    return client_new(&daemon->transport);
}

static void begin(nextsym *client, int64_t number)
{
    nextsym_begin(client, "observe", "m");
    nextsym_put_int(client, "erase", number);
}

static void check_run(uint64_t seed, unsigned loss_percent, unsigned disk_percent)
{
    struct daemon daemon = {
        .random = seed, .loss_percent = loss_percent, .disk_percent = disk_percent};
    nextsym *client = connect_to(&daemon);
    nextsym_set_window(client, 1 + (int)(seed % 20));
    for (int64_t number = 0; number < REQUESTS; number++) {
        begin(client, number);
        assert_true(nextsym_send(client));
    }
    size_t applied = 0;
    for (int64_t number = 0; number < REQUESTS; number++) {
        const nextsym_value *reply = nextsym_receive(client);
        if (is_bad(number)) {
            assert_null(reply);
            assert_string_equal(nextsym_error_code(client), "bad_request");
        } else {
            assert_int_equal(nextsym_int(nextsym_get(reply, "number")), number);
            assert_int_equal(daemon.applied[applied++], number);
        }
    }
    assert_int_equal(daemon.applied_count, applied);
    assert_true(nextsym_close(client));
    assert_true(daemon.releases >= 1);
}

static void refusals_wedge_nothing(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 200; seed++)
        check_run(seed, 0, 0);
}

static void faults_lose_and_double_nothing(void **state)
{
    (void)state;
    for (uint64_t seed = 5; seed < 10; seed++)
        check_run(seed, 3, 1);
}

static void cancelling_stops_at_a_refusal(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    nextsym *client = connect_to(&daemon);
    for (int64_t number = 16; number < 20; number++) {
        begin(client, number);
        nextsym_send(client);
    }
    assert_non_null(nextsym_receive(client));
    assert_null(nextsym_receive(client));
    nextsym_cancel(client);
    begin(client, 20);
    assert_non_null(nextsym_call(client));
    assert_int_equal(daemon.applied_count, 2);
    assert_int_equal(daemon.applied[1], 20);
    assert_true(nextsym_close(client));
}

static void an_expired_producer_starts_again(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    nextsym *client = connect_to(&daemon);
    for (int64_t number = 1; number <= 3; number++) {
        begin(client, number);
        assert_non_null(nextsym_call(client));
        daemon.producer[0] = '\0';
    }
    assert_int_equal(daemon.applied_count, 3);
    nextsym_close(client);
}

static void silence_ends_at_the_deadline(void **state)
{
    (void)state;
    struct daemon daemon = {.silent = true};
    nextsym *client = connect_to(&daemon);
    nextsym_set_timeout(client, 0);
    begin(client, 1);
    assert_null(nextsym_call(client));
    assert_string_equal(nextsym_error_code(client), "unavailable");
    assert_non_null(strstr(nextsym_error(client), "the model"));
    daemon.silent = false;
    begin(client, 2);
    assert_non_null(nextsym_call(client));
    nextsym_close(client);
}

static void each_model_keeps_one_producer(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    nextsym *client = connect_to(&daemon);
    for (int number = 0; number < 60; number++) {
        nextsym_begin(client, "observe", (char[]){(char)('a' + number / 2 % 15), 0});
        nextsym_put_int(client, "erase", 1);
        assert_non_null(nextsym_call(client));
    }
    assert_true(nextsym_close(client));
    assert_int_equal(daemon.releases, 15);
}

static void misuse_is_an_error(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    nextsym *client = connect_to(&daemon);
    assert_null(nextsym_receive(client));
    nextsym_put_int(client, "k", 1);
    assert_null(nextsym_call(client));
    char *huge = calloc(9 << 20, 1);
    begin(client, 1);
    nextsym_put_bytes(client, "text", huge, 9 << 20);
    free(huge);
    assert_false(nextsym_send(client));
    assert_string_equal(nextsym_error_code(client), "too_large");
    assert_int_equal(daemon.applied_count, 0);
    nextsym_close(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refusals_wedge_nothing),
        cmocka_unit_test(faults_lose_and_double_nothing),
        cmocka_unit_test(cancelling_stops_at_a_refusal),
        cmocka_unit_test(an_expired_producer_starts_again),
        cmocka_unit_test(silence_ends_at_the_deadline),
        cmocka_unit_test(each_model_keeps_one_producer),
        cmocka_unit_test(misuse_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// libnextsym: a client of nextsymd. See libnextsym(3), and nextsym-protocol(7) for the ops.
//
// A connection serves one thread at a time. A function that fails returns false or NULL, and
// `nextsym_error` then says why.
#ifndef NEXTSYM_H
#define NEXTSYM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct nextsym nextsym;
// A reply, or a part of one. It lasts until its connection gives out another reply.
typedef struct nextsym_value nextsym_value;

// ---- Connections

// NULL stands for $NEXTSYM_ENDPOINT, or else the user's socket. The daemon is first contacted by
// the first request, so this fails only if memory runs out. "embedded:" is an engine in this
// process instead, and "embedded:DIR" one on a state folder.
nextsym *nextsym_open(const char *endpoint);
// Waits for the requests that are pending, releases the connection's own stream and producers,
// and frees it. False if any of that failed. Accepts NULL.
bool nextsym_close(nextsym *client);

// How long to go without a reply, as while the daemon restarts: 60 s at first; negative for ever.
// A daemon that was never there is given up after a second.
void nextsym_set_timeout(nextsym *client, int milliseconds);
// How many requests may await their replies: 32 at first, and 1 to 1000.
void nextsym_set_window(nextsym *client, int requests);
// For CURVE, before the first request: the paths of the client's secret certificate, and of the
// daemon's public one. Otherwise tcp takes $NEXTSYM_CERTIFICATE and $NEXTSYM_SERVER_KEY.
bool nextsym_set_keys(nextsym *client, const char *secret_file, const char *server_file);

// The latest failure: its message, and its code, such as "not_found" or "unavailable".
const char *nextsym_error(const nextsym *client);
const char *nextsym_error_code(const nextsym *client);

// ---- The main job

// Succeeds if the model exists with the same settings. `tokens` may be NULL, for "symbols".
bool nextsym_create(nextsym *client, const char *model, const char *tokens);
// Learns text as whole sequences, exactly once. When it returns true, they are on disk.
bool nextsym_learn(nextsym *client, const char *model, const char *text);
// The `k` likeliest symbols after the text `context`: an array of maps with `symbol` and `p`.
const nextsym_value *nextsym_predict(nextsym *client, const char *model, const char *context,
                                     int k);

// ---- Any request: begin it, put its fields, then call or send it

// `model` is NULL for the ops that take none.
void nextsym_begin(nextsym *client, const char *op, const char *model);
void nextsym_put_bool(nextsym *client, const char *field, bool value);
void nextsym_put_int(nextsym *client, const char *field, int64_t value);
void nextsym_put_real(nextsym *client, const char *field, double value);
void nextsym_put_string(nextsym *client, const char *field, const char *text);
void nextsym_put_bytes(nextsym *client, const char *field, const void *bytes, size_t size);
void nextsym_put_strings(nextsym *client, const char *field, const char *const *texts,
                         size_t count);
// Packed arrays, for long input: integers, and `rows` rows of `width` numbers.
void nextsym_put_uints(nextsym *client, const char *field, const uint32_t *items, size_t count);
void nextsym_put_reals(nextsym *client, const char *field, const double *items, size_t rows,
                       uint32_t width);
// One value of any shape, already in msgpack.
void nextsym_put_packed(nextsym *client, const char *field, const void *packed, size_t size);
// Puts a `stream` that no other connection uses, and that `nextsym_close` releases.
void nextsym_put_own_stream(nextsym *client);

// Sends the request and waits for its reply. NULL if it is refused or no reply comes.
const nextsym_value *nextsym_call(nextsym *client);

// ---- Pipelining

// Sends the request, and waits only if the window is full.
bool nextsym_send(nextsym *client);
// The reply to the oldest request that was sent and not yet received. NULL as for `nextsym_call`.
const nextsym_value *nextsym_receive(nextsym *client);
// Requests sent and not yet received.
size_t nextsym_pending(const nextsym *client);
// Whether `nextsym_receive` would return at once. Waits until it would, or `fd` (unless negative)
// is readable, or a signal is handled, or the time (unless negative) is up.
bool nextsym_wait(nextsym *client, int fd, int milliseconds);
// Forgets the pending requests. Straight after a refused `observe` or `merge`, this keeps the
// later ones to that model from being applied; otherwise they may be or not. If all are queries or
// fits, their work is given up.
void nextsym_cancel(nextsym *client);

// ---- Resuming from a checkpoint

// Numbers later requests to `model` as those of a lasting `producer`, carrying on where it left
// off. Returns its `seq` and `checkpoint`. Nothing may be pending. Call it again after any failure.
const nextsym_value *nextsym_resume(nextsym *client, const char *model, const char *producer);

// ---- Reading replies. All accept NULL, which is like nil.

enum nextsym_type {
    NEXTSYM_NIL,
    NEXTSYM_BOOL,
    NEXTSYM_INT,
    NEXTSYM_REAL,
    NEXTSYM_TEXT,
    NEXTSYM_ARRAY,
    NEXTSYM_MAP,
    NEXTSYM_PACKED // an array of numbers, in the reply to a request with `packed`
};

enum nextsym_type nextsym_type_of(const nextsym_value *value);
// A map's value; NULL if it is absent.
const nextsym_value *nextsym_get(const nextsym_value *map, const char *key);
// Items in an array, entries in a map, bytes of text or packed numbers; otherwise 0.
size_t nextsym_size(const nextsym_value *value);
// An array's item or a map's value, and a map's key; NULL past the end.
const nextsym_value *nextsym_at(const nextsym_value *value, size_t index);
const nextsym_value *nextsym_key_at(const nextsym_value *map, size_t index);

// For a value of another type, these give false, 0, NaN and "".
bool nextsym_bool(const nextsym_value *value);
int64_t nextsym_int(const nextsym_value *value);
double nextsym_real(const nextsym_value *value);
// It ends in a NUL, and may hold others: see `nextsym_size`.
const char *nextsym_text(const nextsym_value *value);
// These copy at most `room` numbers from an array, packed or not, and return how many. They stop at
// an item that does not fit the type. Packed rows come end to end.
size_t nextsym_uints(const nextsym_value *array, uint32_t *items, size_t room);
size_t nextsym_reals(const nextsym_value *array, double *items, size_t room);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif

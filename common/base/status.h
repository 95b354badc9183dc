// The one error type: a code that programs test, and a message that names the cause and the mend.
#pragma once

#include <stdbool.h>

#define STATUS_CODES(X)                                                                            \
    X(OK, "ok", "Success.")                                                                        \
    X(BAD_REQUEST, "bad_request", "The request is malformed, or makes no sense for this model.")   \
    X(NOT_FOUND, "not_found", "No such model or transfer.")                                        \
    X(EXISTS, "exists", "A model of that name exists, with other settings.")                       \
    X(IMPOSSIBLE, "impossible", "No path of the HMM gives this input.")                            \
    X(OUT_OF_ORDER, "out_of_order", "`seq` leaves a gap; `expected` is the number due.")           \
    X(UNKNOWN_PRODUCER, "unknown_producer", "`seq` is past 1 for a producer that is not known.")   \
    X(TOO_LARGE, "too_large", "The request is past a limit.")                                      \
    X(NO_MEMORY, "no_memory", "The request would take the daemon past `--max-memory`.")            \
    X(IO_ERROR, "io_error", "The disk failed. The outcome is unknown: send the same `seq` again.") \
    X(STILL_STORED, "still_stored",                                                                \
      "`forget` erased what it could, but a file still holds the text.")                           \
    X(UNAVAILABLE, "unavailable", "From the library only: no reply came before the deadline.")

enum status_code {
#define X(name, text, help) STATUS_##name,
    STATUS_CODES(X)
#undef X
};

struct status {
    enum status_code code;
    char message[512];
};

const char *status_code_name(enum status_code code);

void status_set(struct status *status, enum status_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Sets the status and is false, so that a failing function can `return FAIL(...)`.
#define FAIL(status, code, ...) (status_set(status, STATUS_##code, __VA_ARGS__), false)

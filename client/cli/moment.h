// Times and durations as users type them in options.
#pragma once

#include <stdint.h>

#include "common/base/status.h"

#define MOMENT_FORMS "2027-01-02T14:05:00Z, '2027-01-02 14:05', 'Jan 2 14:05', 14:05 or -2h"

struct moment {
    int64_t milliseconds; // since 1970: in UTC if `zoned`, and otherwise as a clock reads
    bool zoned;
    enum { MOMENT_WHOLE, MOMENT_LACKS_YEAR, MOMENT_LACKS_DATE } gap;
};

// `option` is its name, for the message. What the text leaves out is taken from the present.
bool moment_parse(const char *option, const char *text, struct moment *moment,
                  struct status *status);
// Fills the gap anew, to give the latest moment that is not after `limit`, a clock's reading.
void moment_complete(struct moment *moment, int64_t limit);
// In milliseconds since 1970, UTC. Without a zone, it is local time.
int64_t moment_instant(struct moment moment);
// The present, in the same unit.
int64_t moment_now(void);

// As 90s, 30m, 2h or 1d.
bool duration_parse(const char *option, const char *text, int64_t *milliseconds,
                    struct status *status);

// Regular expressions for the events that raise no alert.
#pragma once

#include "common/base/status.h"
#include "daemon/model/part.h"

enum { MOST_MUTES = 256 };

struct mute {
    byte_array source;
    struct pattern *pattern;
};

// Zeroed, there are none.
struct mutes {
    ARRAY(struct mute) list; // oldest first
};

// Its state is a `struct mutes`.
extern const struct part_ops mutes_part;

// Whether it is a regular expression. `field` names it in the message.
bool mute_check(struct span source, const char *field, struct status *status);
// About how much memory it would take.
size_t mute_bytes(struct span source);
bool mutes_have(const struct mutes *mutes, struct span source);
// False if it is malformed. One that is there already is not added again.
bool mutes_add(struct mutes *mutes, struct span source);
void mutes_remove(struct mutes *mutes, struct span source);
// Leaves only this one, or none if it is empty.
void mutes_set(struct mutes *mutes, struct span source);
bool mutes_match(const struct mutes *mutes, struct span text);

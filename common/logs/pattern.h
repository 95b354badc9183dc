// A user's regular expression (PCRE2) over Unicode text, with a bound on the work of each match.
#pragma once

#include "common/base/span.h"
#include "common/base/status.h"

struct pattern;

// NULL if it is malformed. `setting` names it in the message.
struct pattern *pattern_new(struct span source, const char *setting, struct status *status);
void pattern_free(struct pattern *pattern);
// `group` gets the first group that took part, or else the whole match. A match that would take
// too long counts as none.
bool pattern_match(struct pattern *pattern, struct span text, struct span *group);

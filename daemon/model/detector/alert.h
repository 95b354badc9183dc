// Turns a finding into an alert.
#pragma once

#include "daemon/model/detector/detector.h"
#include "daemon/model/detector/priority.h"
#include "daemon/model/ingest.h"

// An alert, with the texts that it points to. It starts zeroed.
struct alert_draft {
    struct alert alert;
    byte_array template, summary, previous, expected[MOST_EXPECTED];
};

// When a symbol that has not been learned comes.
enum novelty { NOVELTY_FIRST, NOVELTY_AGAIN, NOVELTY_EARLY /* in the warm-up */ };

// `text` gets the template.
struct symbol_name alert_name(const struct model *model, struct span symbol, byte_array *text);

// Sets all but `line`, `text`, `time`, `repeats`, `severity` and `summary`.
void alert_draft_finding(struct alert_draft *draft, const struct ingest *ingest,
                         const struct subject *subject, const struct finding *finding);
void alert_summarise(struct alert_draft *draft, const struct subject *subject,
                     const struct finding *finding, enum priority priority, enum novelty novelty);
void alert_draft_free(struct alert_draft *draft);

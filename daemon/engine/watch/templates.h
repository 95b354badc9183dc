// What a `log` model holds: its templates, each with its symbol, and its compiled patterns.
#pragma once

#include "common/logs/parser.h"
#include "common/logs/pattern.h"
#include "daemon/engine/watch/log_source.h"

struct templates {
    struct miner *miner;
    struct log_parser *parser;
    id_array ids;              // of each template, in the model's vocabulary
    struct pattern *key, *end; // NULL unless they are set
};

// Parses an event, and returns its symbol.
symbol_id templates_read(struct model *model, const struct log_event *event, bool learn,
                         struct log_record *record);
// Packs a symbol as its template now reads.
void templates_pack_text(const struct templates *templates, struct span symbol,
                         struct packer *packer);

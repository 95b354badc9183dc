// A stream's recent symbols, as a distribution that fades with age and favours what followed the
// latest of them before. Its size is bounded.
#pragma once

#include "common/base/archive.h"
#include "common/base/symbol.h"

struct recency;

struct recency *recency_new(void);
void recency_free(struct recency *recency);
// Skips SYMBOL_END.
void recency_push(struct recency *recency, const symbol_id *ids, size_t count);
// Wipes the symbols that the map drops. The others keep their numbers.
void recency_prune(struct recency *recency, struct symbol_map map);
size_t recency_bytes(const struct recency *recency);
void recency_save(const struct recency *recency, struct writer *writer);
struct recency *recency_load(struct reader *reader, uint32_t symbol_limit);

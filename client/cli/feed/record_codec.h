// Records as the items of requests and replies.
#pragma once

#include "client/cli/feed/feed_options.h"

// Its symbol or its values; nil if it is missing.
void record_pack(const struct record *record, struct packer *packer);
// The reverse, for an item that is not a missing symbol. Values go into `room`.
struct record record_unpack(const msgpack_object *item, double room[MAX_WIDTH]);
// Adds a batch's records to an `observe`, with the sequences that they belong to.
void records_put(struct map *request, const struct batch *batch);
void records_put_labels(struct map *request, const struct batch *batch);
void records_put_lines(struct map *request, const struct batch *batch);
// Unless some record has none.
void records_put_times(struct map *request, const struct batch *batch);

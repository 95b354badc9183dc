// A request's arrays of symbols, checked and turned into tokens. Safe on any thread.
#pragma once

#include "daemon/model/corpus.h"
#include "proto/codec/packed.h"
#include "proto/codec/unpack.h"

struct array_rules {
    enum tokens kind;
    const char *field; // for messages
    bool missing;      // whether nil is allowed
    bool accepted; // the symbols were accepted once, so the kind's rules must not refuse them now
    struct value_format format; // with a family, the items are values
};

// How many items it has; or how many numbers, if it is packed.
static inline size_t array_size(const msgpack_object *array)
{
    return array->type == MSGPACK_OBJECT_ARRAY ? array->via.array.size : object_items(array).count;
}

// How many it has that are packed, and so got no memory set aside when the request was unpacked.
static inline size_t array_packed_size(const msgpack_object *array)
{
    return array && array->type == MSGPACK_OBJECT_EXT ? array_size(array) : 0;
}

// Appends the items.
bool array_to_tokens(struct array_rules rules, const msgpack_object *array, struct token_list *out,
                     struct status *status);
// Fills an empty list with one of the array's labels for each of the symbols, and an end for each
// end among them.
bool array_to_labels(const msgpack_object *array, const struct token_list *symbols,
                     struct token_list *out, struct status *status);

// The numbers that one corpus has given to short items. Zeroed, it is empty.
struct array_cache {
    struct array_slot *slots;
};

// Takes constant memory beside the corpus.
bool array_to_corpus(struct array_rules rules, const msgpack_object *array,
                     struct array_cache *cache, struct corpus *corpus, struct status *status);
void array_cache_free(struct array_cache *cache);

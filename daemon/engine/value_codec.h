// Numbers in requests and replies. Safe on any thread.
#pragma once

#include "daemon/model/corpus.h"
#include "proto/codec/pack.h"

// An item is a number, nil, a row of those, or a line of text. The array may be packed.
// `field` is for messages.
bool values_to_tokens(struct value_format format, const char *field, const msgpack_object *array,
                      struct token_list *out, struct status *status);
bool values_to_corpus(struct value_format format, const char *field, const msgpack_object *array,
                      struct corpus *corpus, struct status *status);

// One number as itself, several as a row, and a missing one as nil.
void pack_vector(struct packer *packer, const struct vector *vector);

// The n-gram counts as a part of a model. Both `bigram` and `ngram` predict from them.
#pragma once

#include "daemon/model/model.h"

// Sets `model->counts`.
struct part counts_part_new(struct model *model);

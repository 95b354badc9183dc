// FASTA: each record is a sequence of upper-cased letters, whose key is its header's first word.
#pragma once

#include "client/cli/reader/reader.h"

// N, or in a protein X, is a missing observation if `takes_missing`. Otherwise it is left out, and
// the stretches on either side of it are sent as two sequences. Free it with `format_free`.
struct input_format *fasta_format_new(bool takes_missing);

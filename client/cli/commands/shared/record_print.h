// The cells that say what was observed, and in which sequence.
#pragma once

#include "client/cli/cli.h"
#include "client/cli/reader/reader.h"

// Starts a row with its sequence's key, if it has one. In a pipe, only a table's rows get it.
void print_key(struct cli *cli, struct span key);
// For a row that stands for a whole sequence: adds a key that `print_key` left out of a pipe.
void print_key_last(struct cli *cli, struct span key);
// Its symbol or its values.
void print_record(struct output *out, const struct record *record);
// The empty line after a sequence, unless its rows show their key.
void print_sequence_end(struct cli *cli, struct span key);

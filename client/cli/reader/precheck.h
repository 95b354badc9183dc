// A first pass over a file that a lasting model is about to learn. A fault is then found while
// nothing has been learned, and the command can simply be run again once the file is corrected.
#pragma once

#include "client/cli/reader/reader.h"

// Parses the file, if the format has records; or else, with `needs_utf8`, checks that it is UTF-8.
// A compressed file is read to its end. Input that cannot be read twice passes unchecked.
bool precheck_file(const struct input_format *format, const char *path, const char *encoding,
                   bool needs_utf8, struct status *status);

// Taking text apart by lines, which may end in LF, CRLF or CR.
#pragma once

#include "common/base/span.h"

// Takes a line from `rest`, and its end too. False if it may not be all there.
bool text_take_line(struct span *rest, struct span *line);
// Without white space of any kind at either end.
struct span text_trim(struct span text);

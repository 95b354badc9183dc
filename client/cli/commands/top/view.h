// The screen of `nextsym top`.
#pragma once

#include "client/cli/commands/top/daemon_stats.h"
#include "client/cli/terminal/canvas.h"

// Unless the daemon is `answering`, the figures are shown as out of date.
void view_draw(struct canvas *canvas, const struct daemon_stats *daemon, bool answering);

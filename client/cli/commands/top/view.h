// The screen of `nextsym top`.
#pragma once

#include "client/cli/commands/top/board.h"
#include "client/cli/terminal/canvas.h"

// Unless the daemon is `answering`, the board is shown as out of date.
void view_draw(struct canvas *canvas, const struct board *board, bool answering);

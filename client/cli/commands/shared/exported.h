// Sending a file that `export` wrote.
#pragma once

#include "client/cli/cli.h"

// `op` is `import` or `merge`; a path of "-" is standard input. A failure names the file.
const nextsym_value *exported_send(struct cli *cli, enum op op, const char *path);

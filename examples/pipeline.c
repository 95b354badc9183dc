// Learns standard input exactly once, however often this program or the daemon is restarted: each
// line is committed with its number, and a new run skips the lines that are in already.
//
//     ./pipeline MODEL < events.txt
#include <nextsym.h>
#include <stdio.h>
#include <stdlib.h>

static bool feed(nextsym *client, const char *model, long done)
{
    char *line = NULL, checkpoint[32];
    size_t capacity = 0;
    bool ok = true;
    for (long number = 1; ok && getline(&line, &capacity, stdin) > 0; number++) {
        if (number <= done)
            continue;
        snprintf(checkpoint, sizeof checkpoint, "%ld", number);
        nextsym_begin(client, "observe", model);
        nextsym_put_string(client, "text", line);
        nextsym_put_string(client, "checkpoint", checkpoint);
        ok = nextsym_send(client) && (nextsym_pending(client) < 32 || nextsym_receive(client));
    }
    free(line);
    while (ok && nextsym_pending(client))
        ok = nextsym_receive(client);
    return ok;
}

int main(int argc, char **argv)
{
    nextsym *client = argc == 2 ? nextsym_open(NULL) : NULL;
    if (!client)
        return 1;
    const nextsym_value *place =
        nextsym_create(client, argv[1], NULL) ? nextsym_resume(client, argv[1], "example") : NULL;
    long done = strtol(nextsym_text(nextsym_get(place, "checkpoint")), NULL, 10);
    bool ok = place && feed(client, argv[1], done);
    if (!ok) {
        fprintf(stderr, "%s\n", nextsym_error(client));
        nextsym_cancel(client); // so that nothing after the refused line is learned
    }
    return nextsym_close(client) && ok ? 0 : 1;
}

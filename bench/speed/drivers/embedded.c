// embedded TEXT CONTEXTS: learns bigrams from the text in the library's embedded engine, then asks
// for the top 5 after each line of the other file, one request at a time.
#include <nextsym.h>

#include "bench/speed/drivers/driver.h"

static void call(nextsym *client)
{
    if (!nextsym_call(client))
        errx(2, "refused: %s", nextsym_error(client));
}

static void learn(nextsym *client, struct span text)
{
    nextsym_begin(client, "create", "m");
    nextsym_put_int(client, "order", 1);
    nextsym_put_int(client, "states", 0);
    call(client);
    nextsym_begin(client, "observe", "m");
    nextsym_put_bytes(client, "text", text.data, text.size);
    call(client);
}

static void predict(nextsym *client, const char *context)
{
    nextsym_begin(client, "predict", "m");
    nextsym_put_strings(client, "context", &context, 1);
    nextsym_put_int(client, "k", 5);
    nextsym_put_string(client, "using", "bigram");
    call(client);
}

int main(int count, char **arguments)
{
    if (count != 3)
        errx(2, "arguments: TEXT CONTEXTS");
    nextsym *client = nextsym_open("embedded:");
    learn(client, file_map(arguments[1]));
    struct span file = file_map(arguments[2]);
    char *contexts = strndup(file.data, file.size), *rest = contexts;
    double began = clock_seconds(CLOCK_MONOTONIC);
    for (const char *context; (context = strsep(&rest, "\n"));)
        predict(client, context);
    printf("{\"seconds\": %g}\n", clock_seconds(CLOCK_MONOTONIC) - began);
    free(contexts);
    return !nextsym_close(client);
}

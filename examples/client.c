// cc client.c $(pkg-config --cflags --libs nextsym) && ./a.out [ENDPOINT]
#include <nextsym.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    nextsym *client = nextsym_open(argc > 1 ? argv[1] : NULL);
    if (!client)
        return 1;
    const nextsym_value *ranking = NULL;
    if (nextsym_create(client, "pets", "words") &&
        nextsym_learn(client, "pets", "The cat sat. The cat ran. The dog sat."))
        ranking = nextsym_predict(client, "pets", "The", 2);
    if (!ranking)
        fprintf(stderr, "%s\n", nextsym_error(client));
    for (size_t i = 0; i < nextsym_size(ranking); i++)
        printf("%s\t%.2f\n", nextsym_text(nextsym_get(nextsym_at(ranking, i), "symbol")),
               nextsym_real(nextsym_get(nextsym_at(ranking, i), "p")));
    return nextsym_close(client) && ranking ? 0 : 1;
}

#include "common/text/token_list.h"

void token_list_clear(struct token_list *list)
{
    ARRAY_EACH (block, list->storage)
        free(*block);
    list->storage.count = 0;
    list->tokens.count = 0;
}

void token_list_free(struct token_list *list)
{
    token_list_clear(list);
    ARRAY_FREE(list->storage);
    ARRAY_FREE(list->tokens);
}

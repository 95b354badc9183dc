// Linked into a copy of the daemon, these replace a default and some rules, as a later version may.
#include "common/logs/pattern.h"
#include "common/text/tokenizer.h"
#include "proto/codec/request.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap asks for these names
__typeof__(request_parse) __real_request_parse, __wrap_request_parse;
__typeof__(tokenizer_feed) __real_tokenizer_feed, __wrap_tokenizer_feed;
__typeof__(symbol_check) __real_symbol_check, __wrap_symbol_check;
__typeof__(pattern_new) __wrap_pattern_new;

// A model has 4 states by default.
bool __wrap_request_parse(const msgpack_object *map, bool trusted, struct request *request,
                          struct status *status)
{
    bool valid = __real_request_parse(map, trusted, request, status);
    if (valid && request->op == OP_create && !GIVEN(request, states))
        request->states = 4;
    return valid;
}

// An underscore separates symbols.
void __wrap_tokenizer_feed(struct tokenizer *tokenizer, struct span text, struct token_list *out)
{
    char *copy = mem_copy(text.data, text.size, 1);
    for (char *mark; (mark = memchr(copy, '_', text.size));)
        *mark = ' ';
    ARRAY_PUSH(out->storage, copy);
    __real_tokenizer_feed(tokenizer, (struct span){copy, text.size}, out);
}

// No word has one.
bool __wrap_symbol_check(enum tokens kind, struct span symbol, struct status *status)
{
    if (kind == TOKENS_WORDS && memchr(symbol.data, '_', symbol.size))
        return FAIL(status, BAD_REQUEST, "a word has no underscore");
    return __real_symbol_check(kind, symbol, status);
}

// No pattern compiles, so a model that has one cannot be loaded.
struct pattern *__wrap_pattern_new(struct span source, const char *setting, struct status *status)
{
    (void)source;
    status_set(status, STATUS_BAD_REQUEST, "`%s` is no pattern", setting);
    return NULL;
}
// NOLINTEND(bugprone-reserved-identifier)

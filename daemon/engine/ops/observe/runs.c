#include "daemon/engine/ops/observe/runs.h"

#include "daemon/engine/arrays.h"

static bool is_count(msgpack_object item)
{
    return item.type == MSGPACK_OBJECT_POSITIVE_INTEGER && item.via.u64 <= UINT32_MAX;
}

static bool read_lines(struct items lines, struct token_list *list, struct status *status)
{
    bool valid = lines.count == list->tokens.count;
    for (size_t i = 0; valid && i < lines.count; i++) {
        valid = is_count(items_at(&lines, i));
        list->tokens.items[i].line = (uint32_t)items_at(&lines, i).via.u64;
    }
    return valid || FAIL(status, BAD_REQUEST, "`lines` must hold a line number for each symbol");
}

static size_t run_count(const struct request *request)
{
    return array_size(request->lengths ? request->lengths : request->keys);
}

// SIZE_MAX if the item is no count.
static size_t run_length(const struct request *request, size_t run)
{
    if (!request->lengths)
        return 1;
    struct items lengths = object_items(request->lengths);
    return is_count(items_at(&lengths, run)) ? items_at(&lengths, run).via.u64 : SIZE_MAX;
}

// The end of an empty sequence would have no place among the labels.
static bool check_lengths(const struct request *request, size_t symbols, struct status *status)
{
    size_t sum = 0, least = request->labels && !request->keys;
    for (size_t run = 0; run < run_count(request); run++) {
        if (run_length(request, run) == SIZE_MAX || run_length(request, run) < least)
            return FAIL(status, BAD_REQUEST, "`lengths`, item %zu: not a count of symbols", run);
        sum += run_length(request, run);
    }
    return sum == symbols ||
           FAIL(status, BAD_REQUEST, "there are %zu symbols, but `%s` accounts for %zu", symbols,
                request->lengths ? "lengths" : "keys", sum);
}

static bool read_keys(const struct request *request, run_array *runs, struct status *status)
{
    const msgpack_object_array *keys = &request->keys->via.array;
    if (keys->size != run_count(request))
        return FAIL(status, BAD_REQUEST, "`keys` must hold one key for each of the `lengths`");
    for (size_t i = 0; i < keys->size; i++) {
        struct keyed_run run = {.size = run_length(request, i) + request->end};
        if (!object_span(&keys->ptr[i], &run.key) || !run.key.size ||
            run.key.size > MAX_SYMBOL_BYTES)
            return FAIL(status, BAD_REQUEST, "`keys`, item %zu: a key is a string of 1 to %d bytes",
                        i, MAX_SYMBOL_BYTES);
        ARRAY_PUSH(*runs, run);
    }
    return true;
}

// After each of the first `count` runs.
static void insert_ends(const struct request *request, size_t count, struct token_list *list)
{
    size_t stop = 0;
    for (size_t run = 0; run < count; run++)
        stop += run_length(request, run);
    ARRAY_RESERVE(list->tokens, count);
    struct token *tokens = list->tokens.items;
    mem_move(tokens + stop + count, tokens + stop, (list->tokens.count - stop) * sizeof *tokens);
    list->tokens.count += count;
    for (size_t run = count; run--;) {
        size_t length = run_length(request, run);
        tokens[stop + run] = (struct token){0};
        stop -= length;
        mem_move(tokens + stop + run, tokens + stop, length * sizeof *tokens);
    }
}

bool runs_read(const struct request *request, struct token_list *tokens, run_array *runs,
               struct status *status)
{
    if (request->lines && !read_lines(object_items(request->lines), tokens, status))
        return false;
    if (!request->lengths && !request->keys)
        return true;
    if (!check_lengths(request, tokens->tokens.count, status) ||
        (request->keys && !read_keys(request, runs, status)))
        return false;
    size_t count = run_count(request);
    insert_ends(request, request->keys ? count * request->end : count - (count > 0), tokens);
    return true;
}

#include "daemon/model/open_keys.h"

struct open_keys *open_keys_new(void)
{
    struct open_keys *open = NEW(struct open_keys);
    TAILQ_INIT(&open->all);
    return open;
}

struct open_key *open_keys_add(struct open_keys *open, struct span key)
{
    struct open_key *entry = registry_find(&open->keys, key);
    if (entry)
        return entry;
    entry = NEW(struct open_key);
    entry->sequence.by_client_key = true;
    entry->number = registry_add(&open->keys, key, entry);
    TAILQ_INSERT_TAIL(&open->all, entry, link);
    return entry;
}

void open_keys_account(struct open_keys *open, struct open_key *entry)
{
    open->sequence_bytes -= entry->bytes;
    entry->bytes = sizeof *entry + sequence_bytes(&entry->sequence);
    open->sequence_bytes += entry->bytes;
}

void open_keys_remove(struct open_keys *open, struct open_key *entry)
{
    open->sequence_bytes -= entry->bytes;
    TAILQ_REMOVE(&open->all, entry, link);
    registry_remove(&open->keys, entry->number);
    sequence_clear(&entry->sequence);
    free(entry);
}

static struct open_key *first(const struct open_keys *open)
{
    return open ? TAILQ_FIRST(&open->all) : NULL;
}

void open_keys_free(struct open_keys *open)
{
    for (struct open_key *entry = first(open), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        sequence_clear(&entry->sequence);
        free(entry);
    }
    if (open)
        registry_free(&open->keys);
    free(open);
}

const struct sequence *open_keys_find(const struct open_keys *open, struct span key)
{
    const struct open_key *entry = open ? registry_find(&open->keys, key) : NULL;
    return entry ? &entry->sequence : NULL;
}

void open_keys_prune(struct open_keys *open, struct symbol_map map)
{
    for (struct open_key *entry = first(open); entry; entry = TAILQ_NEXT(entry, link)) {
        sequence_prune(&entry->sequence, map);
        open_keys_account(open, entry);
    }
}

void open_keys_forget(struct open_keys *open, struct span secret)
{
    for (struct open_key *entry = first(open), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        struct span key = registry_name(&open->keys, entry->number);
        if (span_contains(key, secret))
            open_keys_remove(open, entry);
    }
}

size_t open_keys_bytes(const struct open_keys *open)
{
    return open ? sizeof *open + registry_bytes(&open->keys) + open->sequence_bytes : 0;
}

void open_keys_save(const struct open_keys *open, struct writer *writer)
{
    write_uint(writer, open ? registry_count(&open->keys) : 0);
    for (const struct open_key *entry = first(open); entry; entry = TAILQ_NEXT(entry, link)) {
        write_span(writer, registry_name(&open->keys, entry->number));
        sequence_save(&entry->sequence, writer);
    }
}

struct open_keys *open_keys_load(struct reader *reader, const struct model *model)
{
    size_t count = read_count(reader, 1);
    struct open_keys *open = count ? open_keys_new() : NULL;
    for (; count && !reader->failed; count--) {
        struct span key = read_span(reader);
        if (!reader_require(reader, key.size && !open_keys_find(open, key)))
            break;
        struct open_key *entry = open_keys_add(open, key);
        entry->sequence = sequence_load_by_key(reader, model);
        open_keys_account(open, entry);
    }
    return open;
}

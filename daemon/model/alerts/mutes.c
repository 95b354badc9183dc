#include "daemon/model/alerts/mutes.h"

#include "common/logs/pattern.h"

// Estimates of a compiled pattern's size, with its machine code.
enum { PATTERN_BYTES = 4096, BYTES_PER_CHARACTER = 64 };

bool mute_check(struct span source, const char *field, struct status *status)
{
    struct pattern *pattern = pattern_new(source, field, status);
    bool valid = pattern;
    pattern_free(pattern);
    return valid;
}

bool mutes_have(const struct mutes *mutes, struct span source)
{
    ARRAY_EACH (mute, mutes->list)
        if (span_equal(bytes_span(&mute->source), source))
            return true;
    return false;
}

bool mutes_add(struct mutes *mutes, struct span source)
{
    if (mutes_have(mutes, source))
        return true;
    struct mute mute = {.pattern = pattern_new(source, "mute", &(struct status){0})};
    if (!mute.pattern)
        return false;
    bytes_append(&mute.source, source);
    ARRAY_PUSH(mutes->list, mute);
    return true;
}

static void free_mute(struct mute *mute)
{
    ARRAY_FREE(mute->source);
    pattern_free(mute->pattern);
}

static void remove_at(struct mutes *mutes, size_t at)
{
    struct mute *mute = &mutes->list.items[at];
    free_mute(mute);
    mem_move(mute, mute + 1, (--mutes->list.count - at) * sizeof *mute);
}

void mutes_remove(struct mutes *mutes, struct span source)
{
    for (size_t at = mutes->list.count; at--;)
        if (span_equal(bytes_span(&mutes->list.items[at].source), source))
            remove_at(mutes, at);
}

static void clear(void *state)
{
    struct mutes *mutes = state;
    ARRAY_EACH (mute, mutes->list)
        free_mute(mute);
    ARRAY_FREE(mutes->list);
}

void mutes_set(struct mutes *mutes, struct span source)
{
    if (!mutes_have(mutes, source))
        clear(mutes);
    if (source.size)
        mutes_add(mutes, source);
}

bool mutes_match(const struct mutes *mutes, struct span text)
{
    struct span matched;
    ARRAY_EACH (mute, mutes->list)
        if (pattern_match(mute->pattern, text, &matched))
            return true;
    return false;
}

static void forget(void *state, const struct secret *secret)
{
    struct mutes *mutes = state;
    for (size_t at = mutes->list.count; at--;)
        if (secret_in(secret, bytes_span(&mutes->list.items[at].source)))
            remove_at(mutes, at);
}

size_t mute_bytes(struct span source)
{
    return PATTERN_BYTES + BYTES_PER_CHARACTER * source.size;
}

static size_t bytes(const void *state)
{
    const struct mutes *mutes = state;
    size_t total = ARRAY_BYTES(mutes->list);
    ARRAY_EACH (mute, mutes->list) // at most MOST_MUTES
        total += mute_bytes(bytes_span(&mute->source));
    return total;
}

static void save(const void *state, struct writer *writer)
{
    const struct mutes *mutes = state;
    write_uint(writer, mutes->list.count);
    ARRAY_EACH (mute, mutes->list)
        write_span(writer, bytes_span(&mute->source));
}

static void load(void *state, struct reader *reader)
{
    for (size_t left = read_below(reader, MOST_MUTES + 1); left && !reader->failed; left--) {
        struct span source = read_span(reader);
        reader_require(reader, source.size && mutes_add(state, source));
    }
}

const struct part_ops mutes_part = {.tag = "mutes",
                                    .version = 1,
                                    .free = clear,
                                    .forget = forget,
                                    .bytes = bytes,
                                    .save = save,
                                    .load = load};

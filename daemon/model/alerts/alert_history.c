#include "daemon/model/alerts/alert_history.h"

#include "daemon/model/alerts/alert_record.h"

enum { USUAL_ALERT_BYTES = 1024 };

struct kept_alert {
    uint64_t number;
    char *record;
    size_t size;
};

struct alert_queue {
    ARRAY(struct kept_alert) alerts; // oldest first
    size_t bytes;                    // of their records
    uint64_t dropped;
};

struct alert_history {
    const struct vocab *vocab;
    struct alert_queue stored, unstored;
    uint64_t latest;
};

static struct alert decoded(const struct kept_alert *kept)
{
    return alert_load(&(struct reader){.rest = {kept->record, kept->size}});
}

static struct kept_alert encoded(const struct alert *alert)
{
    struct writer writer = {0};
    alert_save(alert, &writer);
    size_t size = writer.bytes.count;
    return (struct kept_alert){alert->number, mem_resize(writer.bytes.items, size, 1), size};
}

static void release(struct alert_queue *queue, const struct kept_alert *kept)
{
    queue->bytes -= kept->size;
    free(kept->record);
}

static void push(struct alert_queue *queue, const struct alert *alert)
{
    struct kept_alert kept = encoded(alert);
    size_t gone = 0, count = queue->alerts.count;
    queue->bytes += kept.size;
    for (; gone < count && (count - gone >= HISTORY_ALERTS || queue->bytes > HISTORY_BYTES);
         gone++) {
        queue->dropped = queue->alerts.items[gone].number;
        release(queue, &queue->alerts.items[gone]);
    }
    ARRAY_DROP(queue->alerts, gone);
    ARRAY_PUSH(queue->alerts, kept);
}

void alert_history_add(struct alert_history *history, struct alert *alert)
{
    alert->number = ++history->latest;
    push(alert->unstored ? &history->unstored : &history->stored, alert);
}

void alert_history_skip(struct alert_history *history, uint64_t number)
{
    history->latest = MAX(history->latest, number);
}

uint64_t alert_history_latest(const struct alert_history *history)
{
    return history->latest;
}

uint64_t alert_history_dropped(const struct alert_history *history)
{
    return MAX(history->stored.dropped, history->unstored.dropped);
}

static const struct kept_alert *first_after(const struct alert_queue *queue, uint64_t number)
{
    size_t low = 0, high = queue->alerts.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (queue->alerts.items[middle].number > number)
            high = middle;
        else
            low = middle + 1;
    }
    return low < queue->alerts.count ? &queue->alerts.items[low] : NULL;
}

bool alert_history_after(const struct alert_history *history, uint64_t number, struct alert *alert)
{
    const struct kept_alert *first = first_after(&history->stored, number);
    const struct kept_alert *other = first_after(&history->unstored, number);
    if (!first || (other && other->number < first->number))
        first = other;
    if (first)
        *alert = decoded(first);
    return first;
}

// ---- The part

static void free_queue(struct alert_queue *queue)
{
    ARRAY_EACH (kept, queue->alerts)
        release(queue, kept);
    ARRAY_FREE(queue->alerts);
}

static void free_state(void *state)
{
    struct alert_history *history = state;
    free_queue(&history->stored);
    free_queue(&history->unstored);
}

// A signature is made from its symbol's number, which may now go to another symbol.
static void prune_queue(struct alert_queue *queue, const struct vocab *vocab, struct symbol_map map)
{
    ARRAY_EACH (kept, queue->alerts) {
        struct alert alert = decoded(kept);
        symbol_id id = vocab_find(vocab, alert.name.symbol);
        if (id >= map.count || map.to[id] != SYMBOL_UNKNOWN)
            continue;
        alert.signature = 0;
        struct kept_alert replacement = encoded(&alert);
        release(queue, kept);
        queue->bytes += replacement.size;
        *kept = replacement;
    }
}

static void prune(void *state, struct symbol_map map)
{
    struct alert_history *history = state;
    prune_queue(&history->stored, history->vocab, map);
    prune_queue(&history->unstored, history->vocab, map);
}

static void forget_in(struct alert_queue *queue, const struct secret *secret)
{
    size_t count = 0;
    ARRAY_EACH (kept, queue->alerts) {
        struct alert alert = decoded(kept);
        if (alert_holds(&alert, secret))
            release(queue, kept);
        else
            queue->alerts.items[count++] = *kept;
    }
    queue->alerts.count = count;
}

static void forget(void *state, const struct secret *secret)
{
    struct alert_history *history = state;
    forget_in(&history->stored, secret);
    forget_in(&history->unstored, secret);
}

static size_t bytes(const void *state)
{
    const struct alert_history *history = state;
    return sizeof *history + history->stored.bytes + ARRAY_BYTES(history->stored.alerts) +
           history->unstored.bytes + ARRAY_BYTES(history->unstored.alerts);
}

// An alert has its event's text, and parts of it again in its summary, symbol and template.
static size_t growth(const void *state, struct amount amount)
{
    const struct alert_history *history = state;
    size_t room = HISTORY_BYTES - MIN(history->stored.bytes, HISTORY_BYTES);
    return MIN(room, amount.symbols * USUAL_ALERT_BYTES + 4 * amount.text_bytes);
}

static void save(const void *state, struct writer *writer)
{
    const struct alert_history *history = state;
    write_uint(writer, history->latest);
    write_uint(writer, history->stored.dropped);
    write_uint(writer, history->stored.alerts.count);
    ARRAY_EACH (kept, history->stored.alerts) {
        struct alert alert = decoded(kept);
        alert_save(&alert, writer);
    }
}

static void load(void *state, struct reader *reader)
{
    struct alert_history *history = state;
    history->latest = (uint64_t)read_number(reader);
    uint64_t previous = history->stored.dropped = (uint64_t)read_number(reader);
    for (size_t left = read_below(reader, HISTORY_ALERTS + 1); left; left--) {
        struct alert alert = alert_load(reader);
        if (!reader_require(reader, alert.number > previous && alert.number <= history->latest))
            return;
        push(&history->stored, &alert);
        previous = alert.number;
    }
}

struct part alert_history_part_new(const struct vocab *vocab)
{
    static const struct part_ops ops = {.tag = "history",
                                        .version = 1,
                                        .free = free_state,
                                        .prune = prune,
                                        .forget = forget,
                                        .bytes = bytes,
                                        .growth = growth,
                                        .save = save,
                                        .load = load};
    struct alert_history *history = NEW(struct alert_history);
    history->vocab = vocab;
    return (struct part){&ops, history};
}

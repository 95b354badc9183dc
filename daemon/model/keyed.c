#include "daemon/model/keyed.h"

#include "daemon/model/detector/window.h"

enum { VERSION = 2, DEFAULT_IDLE_SECONDS = 300, TRACE_WAIT_MILLISECONDS = 250 };

// A sequence's name starts with one of these, so that a key cannot be taken for a program.
enum { BY_KEY = 'k', BY_PROGRAM = 'p' };

struct name {
    size_t size;
    char bytes[1 + MAX_NAME_BYTES];
};

struct keyed *keyed_new(void)
{
    struct keyed *keyed = NEW(struct keyed);
    TAILQ_INIT(&keyed->open);
    return keyed;
}

static struct keyed_sequence *add(struct keyed *keyed, struct span name)
{
    struct keyed_sequence *entry = NEW(struct keyed_sequence);
    entry->number = registry_add(&keyed->names, name, entry);
    TAILQ_INSERT_TAIL(&keyed->open, entry, link);
    return entry;
}

void keyed_remove(struct keyed *keyed, struct keyed_sequence *entry)
{
    keyed->latest_closed |= !TAILQ_NEXT(entry, link);
    keyed->sequence_bytes -= entry->bytes;
    TAILQ_REMOVE(&keyed->open, entry, link);
    registry_remove(&keyed->names, entry->number);
    sequence_clear(&entry->sequence);
    free(entry);
}

void keyed_free(struct keyed *keyed)
{
    if (!keyed)
        return;
    for (struct keyed_sequence *entry = TAILQ_FIRST(&keyed->open), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        keyed_remove(keyed, entry);
    }
    registry_free(&keyed->names);
    monitor_clear(&keyed->monitor);
    free(keyed);
}

static void name_append(struct name *name, struct span part)
{
    size_t size = MIN(part.size, sizeof name->bytes - name->size);
    mem_move(name->bytes + name->size, part.data, size);
    name->size += size;
}

static struct span name_sequence(struct name *name, const struct event *event)
{
    name->bytes[0] = event->key.size ? BY_KEY : BY_PROGRAM;
    name->size = 1;
    if (event->key.size) {
        name_append(name, event->key);
    } else {
        name_append(name, event->host);
        if (event->host.size && event->program.size)
            name_append(name, span_of(" "));
        name_append(name, event->program);
        if (event->process.size) {
            name_append(name, span_of("["));
            name_append(name, event->process);
            name_append(name, span_of("]"));
        }
    }
    return (struct span){name->bytes, name->size};
}

static struct keyed_sequence *move_to_back(struct keyed *keyed, struct span name)
{
    struct keyed_sequence *entry = TAILQ_LAST(&keyed->open, keyed_list);
    if (entry && span_equal(name, registry_name(&keyed->names, entry->number)))
        return entry;
    entry = registry_find(&keyed->names, name);
    if (!entry)
        return add(keyed, name);
    TAILQ_REMOVE(&keyed->open, entry, link);
    TAILQ_INSERT_TAIL(&keyed->open, entry, link);
    return entry;
}

struct keyed_sequence *keyed_find(struct keyed *keyed, const struct event *event, int64_t time)
{
    struct name name;
    struct keyed_sequence *entry = move_to_back(keyed, name_sequence(&name, event));
    entry->time = time;
    entry->counted = keyed->latest_closed = false;
    return entry;
}

void keyed_describe(const struct keyed *keyed, const struct keyed_sequence *entry,
                    const struct settings *settings, struct event *event)
{
    struct span name = registry_name(&keyed->names, entry->number);
    event->sequence = span_slice(name, 1, name.size);
    event->time = entry->time;
    event->options = keyed->options;
    event->job = *name.data == BY_KEY || settings->end_pattern.size;
    event->timed = !event->job && keyed->clock.last.stamped;
}

const struct sequence *keyed_latest(const struct keyed *keyed)
{
    const struct keyed_sequence *entry = TAILQ_LAST(&keyed->open, keyed_list);
    return entry && !keyed->latest_closed ? &entry->sequence : NULL;
}

int64_t keyed_idle_milliseconds(const struct settings *settings)
{
    return (int64_t)(1000 * (settings->idle > 0 ? settings->idle : DEFAULT_IDLE_SECONDS));
}

int64_t keyed_idle_deadline(const struct keyed *keyed, const struct settings *settings)
{
    const struct keyed_sequence *oldest = TAILQ_FIRST(&keyed->open);
    return oldest ? log_clock_wall(&keyed->clock, oldest->time + keyed_idle_milliseconds(settings))
                  : INT64_MAX;
}

int64_t keyed_check_deadline(const struct keyed *keyed)
{
    int64_t due = monitor_deadline(&keyed->monitor);
    return due < INT64_MAX ? log_clock_wall(&keyed->clock, due) : due;
}

int64_t keyed_release_time(const struct keyed *keyed)
{
    return keyed->fed + TRACE_WAIT_MILLISECONDS;
}

void keyed_prune(struct keyed *keyed, struct symbol_map map)
{
    struct keyed_sequence *entry;
    TAILQ_FOREACH (entry, &keyed->open, link)
        sequence_prune(&entry->sequence, map);
    monitor_prune(&keyed->monitor, map);
}

void keyed_forget(struct keyed *keyed, struct span secret)
{
    monitor_forget(&keyed->monitor, secret);
    for (struct keyed_sequence *entry = TAILQ_FIRST(&keyed->open), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        struct span name = registry_name(&keyed->names, entry->number);
        if (span_contains(name, secret))
            keyed_remove(keyed, entry);
        else if (entry->sequence.window)
            window_drop_text(entry->sequence.window);
    }
}

// Those that have had events since the last count are all at the back.
size_t keyed_count_bytes(struct keyed *keyed)
{
    for (struct keyed_sequence *entry = TAILQ_LAST(&keyed->open, keyed_list);
         entry && !entry->counted; entry = TAILQ_PREV(entry, keyed_list, link)) {
        keyed->sequence_bytes -= entry->bytes;
        entry->bytes = sizeof *entry + sequence_bytes(&entry->sequence);
        keyed->sequence_bytes += entry->bytes;
        entry->counted = true;
    }
    return sizeof *keyed + registry_bytes(&keyed->names) + keyed->sequence_bytes +
           monitor_bytes(&keyed->monitor);
}

void keyed_save(const struct keyed *keyed, struct writer *writer)
{
    write_section(writer, "keyed", VERSION);
    log_clock_save(&keyed->clock, writer);
    write_uint(writer, (uint64_t)keyed->fed);
    write_uint(writer, keyed->options.accept);
    write_uint(writer, keyed->options.all);
    write_uint(writer, keyed->latest_closed);
    write_uint(writer, registry_count(&keyed->names));
    const struct keyed_sequence *entry;
    TAILQ_FOREACH (entry, &keyed->open, link) {
        write_span(writer, registry_name(&keyed->names, entry->number));
        write_uint(writer, (uint64_t)entry->time);
        sequence_save(&entry->sequence, writer);
    }
    write_uint(writer, keyed->options.train);
    monitor_save(&keyed->monitor, writer);
}

void keyed_load(struct keyed *keyed, const struct model *model, struct reader *reader)
{
    unsigned version = read_section(reader, "keyed", VERSION);
    keyed->clock = log_clock_load(reader);
    keyed->fed = read_number(reader);
    keyed->options.accept = read_bool(reader);
    keyed->options.all = read_bool(reader);
    keyed->latest_closed = read_bool(reader);
    for (uint32_t left = read_below(reader, MOST_KEYED_SEQUENCES + 1); left; left--) {
        struct span name = read_span(reader);
        if (!reader_require(reader, name.size && name.size <= 1 + MAX_NAME_BYTES &&
                                        !registry_find(&keyed->names, name)))
            break;
        struct keyed_sequence *entry = add(keyed, name);
        entry->time = read_number(reader);
        entry->sequence = sequence_load(reader, model);
    }
    if (version < 2)
        return;
    keyed->options.train = read_bool(reader);
    monitor_load(&keyed->monitor, model->vocab, reader);
}

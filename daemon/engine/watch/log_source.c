#include "daemon/engine/watch/log_source.h"

#include "daemon/engine/watch/templates.h"
#include "daemon/engine/watch/watcher.h"

enum {
    MOST_SEQUENCES = 50000, // in one stream; past it, the one that is longest idle is cut off
    DEFAULT_IDLE_SECONDS = 300,
    TRACE_WAIT_MILLISECONDS = 250,
    // A timer that is this late means that we were not listening, not that the log was silent.
    LATE_MILLISECONDS = 60 * 1000,
    MOST_UNSENT_BYTES = 1 << 20,
};

// A sequence's name starts with one of these, so that a key cannot be taken for a program.
enum { BY_KEY = 'k', BY_PROGRAM = 'p' };

struct name {
    size_t size;
    char bytes[1 + MAX_NAME_BYTES];
};

struct strand {
    TAILQ_ENTRY(strand) link;
    struct sequence sequence;
    uint32_t number; // in the registry
    int64_t time;    // of its last event, by the log's clock
    size_t bytes;    // as counted in the source's
    bool counted;
};

struct log_source {
    struct log_splitter *splitter;
    struct log_clock clock;
    int64_t fed;        // when text last came
    struct terms terms; // on which it came
    struct registry names;
    TAILQ_HEAD(strands, strand) strands; // the one that is longest idle first
    bool latest_closed;
    size_t strand_bytes;
    struct list unsent; // alerts that timers raised, for the stream's next reply
};

struct log_source *log_source_new(void)
{
    struct log_source *source = NEW(struct log_source);
    source->splitter = log_splitter_new();
    TAILQ_INIT(&source->strands);
    return source;
}

static struct strand *strand_new(struct log_source *source, struct span name)
{
    struct strand *strand = NEW(struct strand);
    strand->number = registry_add(&source->names, name, strand);
    TAILQ_INSERT_TAIL(&source->strands, strand, link);
    return strand;
}

static void strand_free(struct log_source *source, struct strand *strand)
{
    source->latest_closed |= !TAILQ_NEXT(strand, link);
    source->strand_bytes -= strand->bytes;
    TAILQ_REMOVE(&source->strands, strand, link);
    registry_remove(&source->names, strand->number);
    sequence_clear(&strand->sequence);
    free(strand);
}

void log_source_free(struct log_source *source)
{
    if (!source)
        return;
    for (struct strand *strand = TAILQ_FIRST(&source->strands), *next; strand; strand = next) {
        next = TAILQ_NEXT(strand, link);
        strand_free(source, strand);
    }
    registry_free(&source->names);
    log_splitter_free(source->splitter);
    packer_free(&source->unsent.items);
    free(source);
}

// Those that have had events since the last count are all at the back.
static void count_bytes(struct log_source *source)
{
    for (struct strand *strand = TAILQ_LAST(&source->strands, strands); strand && !strand->counted;
         strand = TAILQ_PREV(strand, strands, link)) {
        source->strand_bytes -= strand->bytes;
        strand->bytes = sizeof *strand + sequence_bytes(&strand->sequence);
        source->strand_bytes += strand->bytes;
        strand->counted = true;
    }
}

static int64_t idle_milliseconds(const struct model *model)
{
    return (int64_t)(1000 *
                     (model->settings.idle > 0 ? model->settings.idle : DEFAULT_IDLE_SECONDS));
}

static struct sighting sighting_of(const struct intake *intake, const struct strand *strand)
{
    struct span name = registry_name(&intake->stream->log->names, strand->number);
    return (struct sighting){.sequence = span_slice(name, 1, name.size),
                             .time = strand->time,
                             .terms = intake->stream->log->terms,
                             .whole = *name.data == BY_KEY || intake->model->templates->end};
}

enum closing { CLOSE_CUT, CLOSE_BY_LOG, CLOSE_BY_CLIENT };

static void strand_close(struct intake *intake, struct strand *strand, enum closing closing)
{
    if (closing != CLOSE_CUT && strand->sequence.length) {
        struct sighting sighting = sighting_of(intake, strand);
        sighting.unjudged = closing == CLOSE_BY_CLIENT && !sighting.whole;
        intake_batch(intake, &strand->sequence,
                     &(struct batch){&(struct token){0}, &(symbol_id){SYMBOL_END}, 1,
                                     .sighting = &sighting});
    }
    intake_cut(intake, &strand->sequence);
    strand_free(intake->stream->log, strand);
}

// Closes the sequences whose last event was no later than `time`.
static void close_until(struct intake *intake, int64_t time, enum closing closing)
{
    for (struct strand *strand = TAILQ_FIRST(&intake->stream->log->strands), *next;
         strand && strand->time <= time; strand = next) {
        next = TAILQ_NEXT(strand, link);
        strand_close(intake, strand, closing);
    }
}

static void name_append(struct name *name, struct span part)
{
    size_t size = MIN(part.size, sizeof name->bytes - name->size);
    mem_move(name->bytes + name->size, part.data, size);
    name->size += size;
}

// Lines without the key fall back on their host and program.
static void name_sequence(struct name *name, struct pattern *pattern, const struct log_event *event,
                          const struct log_record *record)
{
    struct span key = record->key;
    if (pattern && !key.size)
        pattern_match(pattern, event->head, &key);
    name->bytes[0] = key.size ? BY_KEY : BY_PROGRAM;
    name->size = 1;
    if (key.size) {
        name_append(name, key);
        return;
    }
    name_append(name, record->host);
    if (record->host.size && record->program.size)
        name_append(name, span_of(" "));
    name_append(name, record->program);
}

// Finds or opens it, and moves it to the back.
static struct strand *strand_named(struct intake *intake, struct span name)
{
    struct log_source *source = intake->stream->log;
    struct strand *strand = TAILQ_LAST(&source->strands, strands);
    if (strand && span_equal(name, registry_name(&source->names, strand->number)))
        return strand;
    strand = registry_find(&source->names, name);
    if (strand) {
        TAILQ_REMOVE(&source->strands, strand, link);
        TAILQ_INSERT_TAIL(&source->strands, strand, link);
        return strand;
    }
    if (registry_count(&source->names) >= MOST_SEQUENCES)
        strand_close(intake, TAILQ_FIRST(&source->strands), CLOSE_CUT);
    return strand_new(source, name);
}

static void take_event(struct intake *intake, const struct log_event *event)
{
    struct log_source *source = intake->stream->log;
    const struct templates *templates = intake->model->templates;
    struct log_record record;
    symbol_id id = templates_read(intake->model, event, intake->learn, &record);
    log_clock_advance(&source->clock, record.stamp, intake->now);
    int64_t time = log_clock_read(&source->clock, intake->now);
    close_until(intake, time - idle_milliseconds(intake->model), CLOSE_BY_LOG);

    struct name name;
    name_sequence(&name, templates->key, event, &record);
    struct strand *strand = strand_named(intake, (struct span){name.bytes, name.size});
    strand->time = time;
    strand->counted = source->latest_closed = false;
    struct sighting sighting = sighting_of(intake, strand);
    sighting.event = event;
    sighting.trouble = record.trouble;
    struct token token = {record.name.data, (uint32_t)record.name.size, event->line};
    intake_batch(intake, &strand->sequence, &(struct batch){&token, &id, 1, .sighting = &sighting});
    if (templates->end && pattern_match(templates->end, event->head, &(struct span){0}))
        strand_close(intake, strand, CLOSE_BY_LOG);
}

static void list_append(struct list *list, const struct list *more)
{
    pack_raw(&list->items, packer_span(&more->items));
    list->count += more->count;
}

static void drop_unsent(struct log_source *source)
{
    packer_free(&source->unsent.items);
    source->unsent = (struct list){0};
}

static void send_unsent(struct intake *intake)
{
    if (intake->stream->log->unsent.count)
        list_append(&intake->report.alerts, &intake->stream->log->unsent);
    drop_unsent(intake->stream->log);
}

void log_source_feed(struct intake *intake, struct span text)
{
    struct log_source *source = intake->stream->log;
    send_unsent(intake);
    if (!text.size)
        return;
    source->fed = intake->now;
    // An event that waits keeps the terms on which it came.
    struct log_event event;
    if (log_splitter_waits(source->splitter) && log_splitter_next(source->splitter, &text, &event))
        take_event(intake, &event);
    source->terms = terms_of(intake->request);
    while (log_splitter_next(source->splitter, &text, &event))
        take_event(intake, &event);
    count_bytes(source);
}

void log_source_flush(struct intake *intake)
{
    struct log_source *source = intake->stream->log;
    send_unsent(intake);
    for (struct log_event event; log_splitter_finish(source->splitter, &event);)
        take_event(intake, &event);
    count_bytes(source);
}

void log_source_close(struct intake *intake, bool ended)
{
    close_until(intake, INT64_MAX, ended ? CLOSE_BY_CLIENT : CLOSE_CUT);
    intake->stream->log->clock = (struct log_clock){0};
}

static int64_t trace_deadline(const struct log_source *source)
{
    return log_splitter_waits(source->splitter) ? source->fed + TRACE_WAIT_MILLISECONDS : INT64_MAX;
}

static int64_t idle_deadline(const struct log_source *source, const struct model *model)
{
    const struct strand *oldest = TAILQ_FIRST(&source->strands);
    return oldest ? log_clock_wall(&source->clock, oldest->time + idle_milliseconds(model))
                  : INT64_MAX;
}

int64_t log_source_deadline(const struct log_source *source, const struct model *model)
{
    return MIN(trace_deadline(source), idle_deadline(source, model));
}

void log_source_tick(struct intake *intake)
{
    struct log_source *source = intake->stream->log;
    int64_t idle_since =
        log_clock_read(&source->clock, intake->now) - idle_milliseconds(intake->model);
    close_until(intake, idle_since - LATE_MILLISECONDS, CLOSE_CUT);
    struct log_event event;
    if (trace_deadline(source) <= intake->now && log_splitter_release(source->splitter, &event))
        take_event(intake, &event);
    close_until(intake, idle_since, CLOSE_BY_LOG);
    if (intake->report.alerts.count && source->unsent.items.buffer.size < MOST_UNSENT_BYTES)
        list_append(&source->unsent, &intake->report.alerts);
    count_bytes(source);
}

const struct sequence *log_source_latest(const struct log_source *source)
{
    const struct strand *strand = TAILQ_LAST(&source->strands, strands);
    return strand && !source->latest_closed ? &strand->sequence : NULL;
}

void log_source_prune(struct log_source *source, struct symbol_map map)
{
    struct strand *strand;
    TAILQ_FOREACH (strand, &source->strands, link)
        sequence_prune(&strand->sequence, map);
}

void log_source_forget(struct log_source *source, struct span secret)
{
    if (!secret.size)
        return;
    drop_unsent(source);
    log_splitter_forget(source->splitter, secret);
    for (struct strand *strand = TAILQ_FIRST(&source->strands), *next; strand; strand = next) {
        next = TAILQ_NEXT(strand, link);
        struct span name = registry_name(&source->names, strand->number);
        if (memmem(name.data, name.size, secret.data, secret.size))
            strand_free(source, strand);
        else if (strand->sequence.watched)
            watched_forget(strand->sequence.watched);
    }
}

size_t log_source_bytes(const struct log_source *source)
{
    return sizeof *source + log_splitter_bytes(source->splitter) + registry_bytes(&source->names) +
           source->strand_bytes + source->unsent.items.buffer.alloc;
}

void log_source_save(const struct log_source *source, struct writer *writer)
{
    log_splitter_save(source->splitter, writer);
    log_clock_save(&source->clock, writer);
    write_uint(writer, (uint64_t)source->fed);
    write_uint(writer, source->terms.accept);
    write_uint(writer, source->terms.all);
    write_uint(writer, source->latest_closed);
    write_uint(writer, registry_count(&source->names));
    const struct strand *strand;
    TAILQ_FOREACH (strand, &source->strands, link) {
        write_span(writer, registry_name(&source->names, strand->number));
        write_uint(writer, (uint64_t)strand->time);
        sequence_save(&strand->sequence, writer);
    }
}

struct log_source *log_source_load(struct reader *reader, const struct model *model)
{
    struct log_source *source = log_source_new();
    log_splitter_free(source->splitter);
    source->splitter = log_splitter_load(reader);
    source->clock = log_clock_load(reader);
    source->fed = read_number(reader);
    source->terms.accept = read_bool(reader);
    source->terms.all = read_bool(reader);
    source->latest_closed = read_bool(reader);
    for (uint32_t left = read_below(reader, MOST_SEQUENCES + 1); left; left--) {
        struct span name = read_span(reader);
        if (!reader_require(reader, name.size && name.size <= 1 + MAX_NAME_BYTES &&
                                        !registry_find(&source->names, name)))
            break;
        struct strand *strand = strand_new(source, name);
        strand->time = read_number(reader);
        strand->sequence = sequence_load(reader, model);
    }
    count_bytes(source);
    return source;
}

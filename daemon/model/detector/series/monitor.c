#include "daemon/model/detector/series/monitor.h"

#include "common/base/heap.h"
#include "common/text/characters.h"

enum { VERSION = 1 };

// ---- Timers

// Of those that are due together, the widest comes first. The order must survive a restart.
static bool is_sooner(const void *a, const void *b)
{
    const struct track *first = *(struct track *const *)a, *second = *(struct track *const *)b;
    if (first->due != second->due)
        return first->due < second->due;
    return first->kind != second->kind ? first->kind < second->kind
                                       : first->series.key < second->series.key;
}

static void note_place(void *item, size_t at)
{
    (*(struct track **)item)->place = at;
}

static const struct heap_type timer_order = {sizeof(struct track *), is_sooner, note_place};

static void add_timer(struct monitor *monitor, struct track *track)
{
    if (track->kind == SERIES_LOG) {
        monitor->log = track;
        return;
    }
    ARRAY_PUSH(monitor->timers, track);
    heap_sift_up(timer_order, monitor->timers.items, monitor->timers.count - 1, &track);
}

void monitor_set_due(struct monitor *monitor, struct track *track, double due)
{
    bool sooner = due < track->due;
    track->due = due;
    if (track->kind != SERIES_LOG && sooner)
        heap_sift_up(timer_order, monitor->timers.items, track->place, &track);
    else if (track->kind != SERIES_LOG)
        heap_sift_down(timer_order, monitor->timers.items, monitor->timers.count, track->place,
                       &track);
}

bool monitor_is_silent(const struct monitor *monitor)
{
    return monitor->log && track_has_stopped(monitor->log);
}

bool monitor_in_incident(const struct monitor *monitor)
{
    return monitor->current && track_has_condition(monitor->current);
}

int64_t monitor_deadline(const struct monitor *monitor)
{
    double due = monitor->log ? monitor->log->due : INFINITY;
    if (monitor->timers.count && !monitor_is_silent(monitor))
        due = MIN(due, monitor->timers.items[0]->due);
    due = ceil(1000 * (due + monitor->start)) + 1;
    return due < 0x1p60 ? (int64_t)MAX(due, 0) : INT64_MAX;
}

// ---- Tracks

static struct track *add(struct monitor *monitor, struct track track)
{
    for (size_t i = 0; i < SERIES_DETECTOR_COUNT; i++)
        state_extend(&track.series.states[i], series_detectors[i]->recent_size);
    struct track *added = mem_copy(&track, 1, sizeof track);
    series_add(&monitor->tracks, &added->series, sizeof track + ARRAY_BYTES(track.text));
    add_timer(monitor, added);
    return added;
}

// Drops the tracks with no more than that weight, and the lines that the map drops.
static void drop_tracks(struct monitor *monitor, int64_t weight, const struct symbol_map *map)
{
    monitor->timers.count = 0;
    monitor->log = monitor->current = NULL;
    memset(monitor->by_id, 0, sizeof monitor->by_id);
    struct track *track;
    for (size_t at = 0; (track = registry_next(&monitor->tracks.entries, &at));) {
        symbol_id id = track->series.id;
        track->parent = NULL;
        if ((int64_t)track->series.weight > weight &&
            (!map || id == SYMBOL_UNKNOWN || symbol_mapped(*map, id) != SYMBOL_UNKNOWN)) {
            add_timer(monitor, track);
            continue;
        }
        series_remove(&monitor->tracks, &track->series, sizeof *track + ARRAY_BYTES(track->text));
        ARRAY_FREE(track->text);
        profile_free(track->blank);
        free(track);
    }
}

void monitor_clear(struct monitor *monitor)
{
    drop_tracks(monitor, INT64_MAX, NULL);
    registry_free(&monitor->tracks.entries);
    ARRAY_FREE(monitor->timers);
    incidents_free(&monitor->incidents);
    *monitor = (struct monitor){0};
}

void monitor_keep_text(struct monitor *monitor, struct track *track, struct span text)
{
    size_t size = utf8_cut(text, MOST_TRACK_TEXT).size;
    track->text.count = 0;
    if (size > track->text.capacity) {
        monitor->tracks.bytes -= ARRAY_BYTES(track->text);
        ARRAY_RESERVE(track->text, size);
        monitor->tracks.bytes += ARRAY_BYTES(track->text);
    }
    mem_move(track->text.items, text.data, track->text.count = size);
}

static struct track *find_or_add(struct monitor *monitor, struct track like, struct track *parent)
{
    struct track *track = series_find(&monitor->tracks, like.series.key);
    like.last = monitor->now;
    like.judged = NEVER_JUDGED;
    like.due = INFINITY;
    track = track ? track : add(monitor, like);
    track->parent = parent;
    return track;
}

static struct track *source_track(struct monitor *monitor, const struct event *event,
                                  struct location place)
{
    struct series series = {series_key(0, span_of("")) ^ 1 << KEY_SPARE_BITS, .id = SYMBOL_UNKNOWN};
    struct track *track = find_or_add(monitor, (struct track){series, .kind = SERIES_LOG}, NULL);
    if (event->host.size) {
        series.key = place.host;
        track =
            find_or_add(monitor, (struct track){series, SERIES_HOST, .host = place.host}, track);
        monitor_keep_text(monitor, track, event->host);
    }
    series.key = series.source = place.program;
    track = find_or_add(monitor, (struct track){series, SERIES_PROGRAM, .host = place.host}, track);
    byte_array name = {0};
    bytes_append(&name, event->host);
    bytes_append(&name, span_of(event->host.size && event->program.size ? " " : ""));
    bytes_append(&name, event->program);
    monitor_keep_text(monitor, track, bytes_span(&name));
    ARRAY_FREE(name);
    return track;
}

static struct track *line_track(struct monitor *monitor, const struct event *event,
                                struct span template)
{
    struct location place = {.host = series_key(0, event->host)};
    place.program = series_key(place.host, event->program);
    uint64_t key =
        line_key(place.program, event->id == SYMBOL_UNKNOWN ? series_key(0, template) : event->id);
    struct track *track = series_find(&monitor->tracks, key);
    if (track && track->parent)
        return track;
    if (!track && registry_count(&monitor->tracks.entries) + SERIES_KINDS > MOST_SERIES)
        drop_tracks(monitor, (int64_t)series_halve_weights(&monitor->tracks), NULL);
    struct track line = {{key, place.program, event->id, .weight = 0},
                         SERIES_LINE,
                         priority_of(event, template),
                         .host = place.host};
    return find_or_add(monitor, line, source_track(monitor, event, place));
}

// A program's track has its name: the host, a space and the program.
static bool is_from(const struct track *program, const struct event *event)
{
    struct span name = bytes_span(&program->text), host = event->host, own = event->program;
    return name.size == host.size + (host.size && own.size) + own.size && program->parent &&
           (program->parent->kind == SERIES_HOST ? program->parent->text.count : 0) == host.size &&
           span_starts_with(name, host) &&
           span_equal(span_slice(name, name.size - own.size, own.size), own);
}

struct track *monitor_track(struct monitor *monitor, const struct event *event,
                            struct span template)
{
    struct track **cached = &monitor->by_id[event->id % CACHED_LINES], *track = *cached;
    if (track && event->id != SYMBOL_UNKNOWN && track->series.id == event->id && track->parent &&
        is_from(track->parent, event))
        return track;
    return *cached = line_track(monitor, event, template);
}

void monitor_prune(struct monitor *monitor, struct symbol_map map)
{
    drop_tracks(monitor, -1, &map);
}

// A track without a parent gets its names again with its next event.
void monitor_forget(struct monitor *monitor, struct span secret)
{
    struct track *track;
    for (size_t at = 0; (track = registry_next(&monitor->tracks.entries, &at));) {
        struct span text = bytes_span(&track->text);
        if (track->kind != SERIES_LINE && !span_contains(text, secret))
            continue;
        monitor->tracks.bytes -= ARRAY_BYTES(track->text);
        ARRAY_FREE(track->text);
        track->parent = NULL;
    }
    incidents_drop_text(&monitor->incidents);
}

size_t monitor_bytes(const struct monitor *monitor)
{
    return series_table_bytes(&monitor->tracks) + ARRAY_BYTES(monitor->timers) +
           incidents_bytes(&monitor->incidents);
}

// ---- Storage

static void save_track(const struct track *track, struct writer *writer)
{
    series_save(&track->series, writer);
    const uint64_t numbers[] = {track->kind,  track->priority,  track->host,
                                track->line,  track->uncounted, track->uncounted_troubled,
                                track->latest};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        write_uint(writer, numbers[i]);
    write_doubles(writer, (double[]){track->last, track->judged, track->due}, 3);
    write_span(writer, bytes_span(&track->text));
    write_uint(writer, SERIES_DETECTOR_COUNT);
    for (const struct condition *condition = track->conditions;
         condition < track->conditions + SERIES_DETECTOR_COUNT; condition++) {
        write_uint(writer, condition->kind);
        if (!condition->kind)
            continue;
        write_uint(writer, condition->severity);
        write_uint(writer, condition->incident);
        write_double(writer, condition->opened);
        write_uint(writer, condition->harmless);
        write_uint(writer, condition->suppressed);
    }
}

void monitor_save(const struct monitor *monitor, struct writer *writer)
{
    write_section(writer, "monitor", VERSION);
    write_doubles(writer, (double[]){monitor->now, monitor->start, monitor->stamp_shift}, 3);
    write_uint(writer, (uint16_t)monitor->offset);
    incidents_save(&monitor->incidents, writer);
    size_t count = registry_count(&monitor->tracks.entries);
    struct track **sorted = (struct track **)registry_sorted(&monitor->tracks.entries);
    write_uint(writer, count);
    for (size_t i = 0; i < count; i++)
        save_track(sorted[i], writer);
    free(sorted);
}

static double read_time(struct reader *reader)
{
    double time = read_double(reader);
    return reader_require(reader, fabs(time) < 0x1p44) ? time : 0;
}

static struct condition load_condition(struct reader *reader)
{
    struct condition condition = {.kind = read_below(reader, FINDING_STOP + 1)};
    if (!condition.kind)
        return condition;
    condition.severity = read_bool(reader);
    condition.incident = read_uint(reader);
    condition.opened = read_time(reader);
    condition.harmless = read_bool(reader);
    condition.suppressed = read_bool(reader);
    return condition;
}

static void load_track(struct monitor *monitor, const struct vocab *vocab, struct reader *reader)
{
    struct track track = {0};
    series_load(&track.series, &monitor->tracks, reader);
    track.kind = read_below(reader, SERIES_KINDS);
    track.priority = read_below(reader, PRIORITIES);
    track.host = read_uint(reader);
    track.line = read_below(reader, UINT64_C(1) << 32);
    track.uncounted = (uint64_t)read_number(reader);
    track.uncounted_troubled = (uint64_t)read_number(reader);
    track.latest = read_uint(reader);
    track.last = read_time(reader);
    track.judged = read_time(reader);
    track.due = read_double(reader);
    struct span text = read_span(reader);
    for (size_t i = 0, stored = read_below(reader, SERIES_DETECTOR_COUNT + 1); i < stored; i++)
        track.conditions[i] = load_condition(reader);
    if (reader_require(reader,
                       (track.series.id == SYMBOL_UNKNOWN || vocab_has(vocab, track.series.id)) &&
                           track.due >= 0 && (track.kind != SERIES_LOG || !monitor->log))) {
        monitor_keep_text(monitor, add(monitor, track), text);
        return;
    }
    series_free_states(&track.series);
}

void monitor_load(struct monitor *monitor, const struct vocab *vocab, struct reader *reader)
{
    read_section(reader, "monitor", VERSION);
    monitor->now = read_time(reader);
    monitor->start = read_time(reader);
    monitor->stamp_shift = read_time(reader);
    monitor->offset = (int16_t)read_below(reader, UINT16_MAX + 1);
    incidents_load(&monitor->incidents, reader);
    for (size_t left = read_below(reader, MOST_SERIES + 1); left && !reader->failed; left--)
        load_track(monitor, vocab, reader);
}
